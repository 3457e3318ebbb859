// Plans a batch of edits over many files, and commits it only if every edit can be made.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Failure, messageOf } from '../../protocol/failure';
import { withoutBom } from '../../protocol/platform/files';
import { type Source, sourceOf } from '../clojure/edit/address';
import { fileContext } from '../clojure/edit/listing';
import { type Change, type Edit, plan, required } from '../clojure/edit/plan';
import { mend } from '../clojure/repair/mend';
import { read } from '../clojure/syntax/reader';
import { MAX_FILE_BYTES, requireWritable, tooLarge } from '../project/disk';
import { type Document, requireText } from '../project/documents';
import type { EditContext } from './context';
import { withFiles } from './locks';
import { commit, type Write } from './transaction';

const MAX_REPAIRED = 256_000;

export interface FileEdit extends Edit {
  filePath: string;
}

export interface PlannedFile extends Write {
  text: string;
  /** The text that the changes apply to: the file's, or a create edit's. */
  source: Source;
  changes: Change[];
  creation?: { index: number; repairs: string[] };
  saved?: boolean;
}

export interface BadEdit extends Record<string, unknown> {
  index: number;
  error: string;
  remedy?: string;
}

export class BatchFailure extends Failure {
  constructor(readonly badEdits: BadEdit[]) {
    super(
      `No file was changed: ${badEdits.length === 1 ? 'one edit' : `${badEdits.length} edits`} cannot be made.`,
      'Correct those listed and send the whole batch again.',
      { edits: badEdits },
    );
  }
}

function badEdit(index: number, error: unknown, textAround?: (line: number) => string): BadEdit {
  const known = error instanceof Failure ? error : undefined;
  const remedy = known?.remedy ?? 'Check the path and its permissions.';
  const { nearLine, ...details } = known?.details ?? {};
  const shown = typeof nearLine === 'number' ? textAround?.(nearLine) : undefined;
  return { index, error: messageOf(error), remedy, 'file-context': shown, ...details };
}

function contentOf(
  context: EditContext,
  document: Document,
  [create, second]: FileEdit[],
): { text: string; repairs: string[] } {
  const name = context.project.display(document.path);
  if (second) throw new Failure(`The batch creates ${name} twice.`, 'Keep one create edit.');
  if (document.text !== undefined && !create!.overwrite) {
    throw new Failure(`${name} already exists.`, 'Edit its forms, or set overwrite to replace all of it.');
  }
  const { text, changes } = mend(withoutBom(required(create!, 'content')), 'content');
  if (!document.text?.includes('\n')) return { text, repairs: changes };
  return { text: text.replace(/\r?\n/g, document.text.includes('\r\n') ? '\r\n' : '\n'), repairs: changes };
}

/** A file's edits are planned in one go, and repairing is the one slow step. */
function requireFewRepairs(edits: FileEdit[]): void {
  const sizeOf = (texts: string[]): number => texts.reduce((size, text) => size + text.length, 0);
  const texts = edits.map(({ newForm, code }) => newForm ?? code ?? '');
  if (sizeOf(texts) <= MAX_REPAIRED) return;
  if (sizeOf(texts.filter((text) => read(text).errors.length > 0)) <= MAX_REPAIRED) return;
  throw new Failure(
    "Over 256,000 characters of this file's new code do not read.",
    'Check it with clojure_balance_brackets.',
  );
}

async function planFile(context: EditContext, path: string, edits: FileEdit[], bad: BadEdit[]): Promise<PlannedFile> {
  const document = await context.project.document(path);
  if (document.disk) requireWritable(path);
  requireFewRepairs(edits);
  const creates = edits.filter(({ type }) => type === 'create');
  const content = creates.length > 0 ? contentOf(context, document, creates) : undefined;
  const source = sourceOf(content?.text ?? requireText(document, context.project.folder));
  const others = edits.filter(({ type }) => type !== 'create');
  const { text, changes, refusals } = plan(source, others, context.settings['editor.fuzzyLineTargetingPadding']);
  const padding = context.settings['editor.lineContextResponsePadding'];
  for (const { index, refusal } of refusals)
    bad.push(badEdit(index, refusal, (line) => fileContext(source.lines, line, padding)));
  if (text.length > MAX_FILE_BYTES / 3 && Buffer.byteLength(text) > MAX_FILE_BYTES) throw tooLarge(path);
  if (!content) return { document, source, text, changes, splices: changes };
  const splices = [{ start: 0, end: document.text?.length ?? 0, text }];
  return { document, source, text, changes, splices, creation: { index: creates[0]!.index, repairs: content.repairs } };
}

/** By its splices, as comparing the whole texts would copy a large file. */
export const isChanged = ({ document, splices }: PlannedFile): boolean =>
  splices.some(({ start, end, text }) => text !== document.text?.slice(start, end));

export async function runBatch(
  context: EditContext,
  edits: FileEdit[],
  dryRun: boolean,
): Promise<{ files: PlannedFile[]; editId?: string }> {
  const bad: BadEdit[] = [];
  const byPath = new Map<string, FileEdit[]>();
  for (const edit of edits) {
    try {
      const path = context.project.resolve(edit.filePath);
      if (!byPath.get(path)?.push(edit)) byPath.set(path, [edit]);
    } catch (error) {
      bad.push(badEdit(edit.index, error));
    }
  }
  return withFiles([...byPath.keys()], async () => {
    const files: PlannedFile[] = [];
    for (const [path, ofFile] of byPath) {
      if (byPath.size > 1) await nextTurn();
      try {
        files.push(await planFile(context, path, ofFile, bad));
      } catch (error) {
        const creates = ofFile.filter(({ type }) => type === 'create');
        for (const { index } of creates.length > 0 ? creates : ofFile) bad.push(badEdit(index, error));
      }
    }
    if (bad.length > 0) throw new BatchFailure(bad.sort((a, b) => a.index - b.index));
    const writes = files.filter(isChanged);
    if (dryRun || writes.length === 0) return { files };
    if (context.signal.aborted) throw new Failure('The call was cancelled, so no file was changed.');
    const written = await commit(writes);
    writes.forEach((file, i) => (file.saved = written[i]!.saved));
    return { files, editId: context.journal.record(context.actor, writes, written) };
  });
}
