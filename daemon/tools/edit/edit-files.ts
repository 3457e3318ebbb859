import { extname } from 'node:path';
import { z } from 'zod';
import { explain } from '../../../protocol/failure';
import { inLoadOrder, namespaceOf } from '../../clojure/analysis/namespace';
import type { FileEdit, PlannedFile } from '../../edit/batch';
import { wasRepaired } from '../../edit/report';
import { load } from '../repl/load-file';
import { type Call, defineTool, plural, replSessionKey, who } from '../tool';

const MAX_EDITS = 1000;
const text = z.string().optional();

const edit = z.strictObject({
  type: z.enum(['replace', 'insert', 'delete', 'patch', 'append', 'create']),
  filePath: z.string(),
  name: text.describe('Target: what the form defines'),
  dispatch: text.describe("A defmethod's dispatch value"),
  line: z.int().min(1).optional().describe("Or target: the form's first line, with targetLineText"),
  targetLineText: text,
  formHash: text.describe('From clojure_read_forms: refuse if the form has changed'),
  newForm: text.describe('For replace and insert'),
  position: z.enum(['before', 'after']).optional().describe('For insert. Default before'),
  oldText: text.describe('For patch: text that occurs once in the form'),
  newText: text,
  code: text.describe('For append'),
  content: text.describe('For create'),
  overwrite: z.boolean().optional(),
});

async function loadEdited(call: Call, files: PlannedFile[], key: string | undefined): Promise<object> {
  if (files.some(wasRepaired)) {
    return { note: 'Nothing was loaded, as brackets were repaired. Check the repair, then use clojure_load_file.' };
  }
  const code = files.filter(({ document }) => extname(document.path) !== '.edn');
  const ordered = inLoadOrder(
    code.map(({ document, text }) => ({ path: document.path, text, namespace: namespaceOf(text) })),
  );
  const loads: object[] = [];
  for (const file of ordered) {
    const report = await load(call, file, { replSessionKey: key }).catch((error: unknown) => ({
      status: 'error',
      error: explain(error),
    }));
    loads.push({ file: call.project.display(file.path), ...report });
    if (report.status === 'ok') continue;
    const rest = loads.length < ordered.length ? ', and later files were not loaded' : '';
    return {
      load: loads,
      note: `The edits are kept, but the load ${report.status === 'running' ? 'still runs' : 'failed'}${rest}.`,
    };
  }
  return { load: loads };
}

export async function applyEdits(
  call: Call,
  edits: Omit<FileEdit, 'index'>[],
  options: { dryRun?: boolean; load?: boolean; replSessionKey?: string } = {},
): Promise<object> {
  const { dryRun = false } = options;
  const indexed = edits.map((one, index) => ({ ...one, index }));
  const { files, reports, editId } = await call.edits.apply(indexed, dryRun);
  const counts = `${plural(edits.length, 'edit')} ${dryRun ? 'would apply' : 'applied'} to ${plural(files.length, 'file')}`;
  return {
    summary: counts + (files.some(wasRepaired) ? ', with brackets repaired: check each repair' : ''),
    'edit-id': editId,
    files: reports,
    ...(options.load && !dryRun && (await loadEdited(call, files, options.replSessionKey))),
  };
}

export const editFiles = defineTool({
  name: 'clojure_edit_files',
  title: 'Edit Clojure files',
  referenceName: 'clojure-edit-files',
  description:
    'Edit top-level forms in Clojure files; use it instead of text edits, as it never unbalances a file. ' +
    'The batch applies whole or not at all, and every target refers to the file as it was before it. ' +
    'Forms inside (comment …) count as top level. Bracket slips are repaired and reported. ' +
    'patch changes part of a form without resending it.',
  effect: 'edits',
  input: z.object({
    edits: z.array(edit).min(1).max(MAX_EDITS, `has more than the limit of ${MAX_EDITS} edits`),
    dryRun: z.boolean().optional(),
    load: z.boolean().optional().describe('Then load the files into the REPL'),
    replSessionKey,
    who,
  }),
  runningOptions: ['load', 'replSessionKey'],
  runsCode: ({ load = false }) => load,
  aim: ({ edits }) => ({ path: edits[0]!.filePath }),
  whenCut: 'The summary covers the whole batch; clojure_read_forms shows the files.',
  returns:
    '`summary`, `edit-id`, `files: [{file, edits: [{index, lines, repair}], diff, saved, diagnostics}]` and `load`. ' +
    'A failure has `edits: [{index, error, remedy, file-context}]`.',
  run: ({ edits, ...options }, call) => applyEdits(call, edits, options),
});
