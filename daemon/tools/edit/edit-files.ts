import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { EDIT_TYPES } from '../../clojure/edit/edit';
import { BatchFailure } from '../../edit/batch';
import { type Call, defineTool, plural, who } from '../tool';
import { afterEdit, batchInput, type BatchOptions, batchTool } from './after-edit';
import { type BatchRequest, folderOfPick, holding, recall, release } from './held';

const MAX_EDITS = 1000;
const text = z.string().optional();

/** A model that fills in every field sends '' or 0 for those that it does not mean, which their schemas would refuse. */
const emptyOr = <Schema extends z.ZodType>(schema: Schema): z.ZodOptional<z.ZodType<z.output<Schema> | undefined>> =>
  z.preprocess((value) => (value === '' || value === 0 ? undefined : value), schema.optional()).optional();

const edit = z.strictObject({
  type: z.enum(EDIT_TYPES),
  filePath: z.string().describe('Or a namespace'),
  name: text.describe('What the form defines, also inside (comment …)'),
  dispatch: text.describe('Of a defmethod'),
  line: emptyOr(z.int().min(1)),
  targetLineText: text,
  formHash: text.describe('Refuse if it changed since it was read'),
  newForm: text.describe('Empty removes'),
  position: emptyOr(z.enum(['before', 'after'])).describe('Default before'),
  oldText: text.describe('Must occur once, unless all'),
  newText: text,
  all: emptyOr(z.boolean()),
  path: text.describe('In EDN, project.clj or a def: [:deps my/lib]'),
  code: text,
  content: text,
  overwrite: emptyOr(z.boolean()),
});

export async function applyEdits(call: Call, request: BatchRequest): Promise<object> {
  const { edits, options, picked } = request;
  const { dryRun = false, diff = dryRun } = options;
  const applied = await call.edits.apply(edits, { dryRun, diff }, picked).catch((error: unknown) => {
    throw error instanceof BatchFailure ? holding(call.project.folder, request, error) : error;
  });
  const counts = `${plural(edits.length, 'edit')} ${dryRun ? 'would apply' : 'applied'} to ${plural(applied.texts.size, 'file')}`;
  return {
    summary: counts + (applied.wasRepaired ? ', with brackets repaired: check each repair' : ''),
    'edit-id': applied.editId,
    files: applied.reports,
    ...(await afterEdit(call, applied, options)),
  };
}

/** The held batch's options stand, unless this call gives others. */
async function applyPicks(call: Call, picks: string[], given: BatchOptions): Promise<object> {
  const request = recall(call.project.folder, picks);
  const mayRun = call.settings.enableMcpReplEvaluation;
  const options = { ...(mayRun ? request.options : { dryRun: request.options.dryRun }), ...given };
  if (!options.dryRun) release(picks);
  return applyEdits(call, { ...request, options });
}

export const editFiles = defineTool({
  ...batchTool,
  name: 'clojure_edit_files',
  title: 'Edit Clojure files',
  referenceName: 'clojure-edit-files',
  description:
    'Edit Clojure and EDN files. Prefer it to text edits: it keeps brackets balanced and reports new errors. ' +
    'Send all related edits in one call; all apply or none, each to the file as it was. ' +
    'Fields by type: patch: target?, oldText, newText. replace, insert: target, newForm. delete: target. ' +
    'require: code, a libspec. append: code. create: content. set: path, newForm. ' +
    'A target is a top-level form, by name or by line and targetLineText.',
  input: z.object({
    edits: z.array(edit).min(1).max(MAX_EDITS, `has more than the limit of ${MAX_EDITS} edits`).optional(),
    pick: z.array(z.string()).optional().describe('Instead of edits: a bracket repair that a refusal offered'),
    ...batchInput,
    who,
  }),
  aim: ({ edits, pick }) => ({ path: pick?.[0] ? folderOfPick(pick[0]) : edits?.[0]?.filePath }),
  whenCut: 'The summary covers the whole batch; clojure_read_forms shows the files.',
  returns:
    '`summary`, `edit-id`, `files: [{file, edits: [{index, lines, count, repair}], diff, saved, diagnostics}]`, `load` and `tests`. ' +
    'A failure has `edits: [{index, error, remedy, file-context, nearest, occurrences, candidates: [{pick, shows}]}]`.',
  run({ edits, pick, ...options }, call) {
    if (edits && !pick) return applyEdits(call, { edits, options, picked: new Map() });
    if (pick && !edits) return applyPicks(call, pick, options);
    throw new Failure(edits ? 'pick is not used with edits.' : 'edits is missing.', 'Give either edits or pick.');
  },
});
