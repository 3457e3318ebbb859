/** Plans all of a batch's edits of one file, its creation included, and words the outcome. */
import { Failure } from '../../../protocol/failure';
import type { Habits } from '../repair/habits';
import { describeError, read, type Span } from '../syntax/reader';
import type { Splice } from '../syntax/splice';
import { type OutlinedText, sourceOf } from './address';
import { spliceBetween } from './arrange';
import { countNewlines, inEndingsOf } from './code-text';
import type { Edit, EditOf, Numbered } from './edit';
import { fileContext } from './listing';
import { type MadeRepair, Mender, type Offer, type Rulings } from './mending';
import { type FormEdit, type Placed, plan } from './plan';
import { verify } from './verify';

const MAX_REPAIRED = 256_000;

export interface FileTask {
  /** The file's path, as the agent is shown it. */
  name: string;
  edits: Numbered<Edit>[];
  /** How many lines off a target's line may be, and how many to show on each side of a miss. */
  padding: { target: number; context: number };
  rulings: Rulings;
}

export interface BadEdit extends Record<string, unknown> {
  index: number;
  error: string;
  remedy?: string;
  offers?: Offer[];
}

export interface FilePlan {
  bad?: undefined;
  splices: Splice[];
  placed: Placed[];
  notes: string[];
  repaired?: MadeRepair[];
  /** What a new file would have to be called for its namespace to be found. */
  rightName?: string;
  /** The outline of the new text. */
  outline?: () => OutlinedText;
}

export type FileOutcome = FilePlan | { bad: BadEdit[] };

/** Splices that were computed elsewhere, and what they may change. */
export interface SpliceTask {
  name: string;
  splices: Splice[];
  targets?: Span[];
}

export function badEdit(
  index: number,
  { message, remedy, details }: Failure,
  context?: (line: number) => string,
): BadEdit {
  const { nearLine, ...facts } = details;
  const lines = typeof nearLine === 'number' ? context?.(nearLine) : undefined;
  return { index, error: message, remedy, 'file-context': lines, ...facts };
}

/** Repairing is the one slow step. */
function requireFewRepairs(edits: Edit[]): void {
  const sizeOf = (texts: string[]): number => texts.reduce((size, text) => size + text.length, 0);
  const texts = edits.map((edit) => ('newForm' in edit ? edit.newForm : 'code' in edit ? edit.code : ''));
  if (sizeOf(texts) <= MAX_REPAIRED) return;
  if (sizeOf(texts.filter((text) => read(text).errors.length > 0)) <= MAX_REPAIRED) return;
  throw new Failure(
    "Over 256,000 characters of this file's new code do not read.",
    'Check it with clojure_balance_brackets.',
  );
}

/** For a file that has kept its namespace's dashes, the name by which Clojure would look for it. */
function rightName(name: string, { entries }: OutlinedText): string | undefined {
  const path = entries.find(({ head, parent }) => head === 'ns' && !parent)?.name?.replaceAll('.', '/');
  const ending = name.slice(name.lastIndexOf('.'));
  return path?.includes('-') && name.endsWith(path + ending) ? path.replaceAll('-', '_') + ending : undefined;
}

function planCreation(
  old: OutlinedText | undefined,
  [create, second]: Numbered<EditOf<'create'>>[],
  name: string,
  { mend }: Mender,
): { source: OutlinedText; placed: Placed } {
  if (second) throw new Failure(`The batch creates ${name} twice.`, 'Keep one create edit.');
  if (old && !create!.overwrite) {
    throw new Failure(`${name} already exists.`, 'Edit its forms, or set overwrite to replace all of it.');
  }
  const { text, repairs } = mend({ text: create!.content.replace(/^\uFEFF/, ''), what: 'content', old: old?.text });
  const ended = text === '' || text.endsWith('\n') ? text : text + inEndingsOf(text, 0, '\n');
  const content = old?.text.includes('\n') ? inEndingsOf(old.text, 0, ended) : ended;
  const source = verify(name, sourceOf(''), [{ start: 0, end: 0, text: content }]).source();
  return { source, placed: { index: create!.index, ranges: [], repairs } };
}

/** `old` is undefined only if an edit creates the file. Without `habits`, code that does not read throws HabitsWanted. */
export function* planFile(
  old: OutlinedText | undefined,
  task: FileTask,
  habits?: Habits,
): Generator<void, FileOutcome> {
  const { name, edits, padding } = task;
  const mender = new Mender(task.rulings, habits);
  const creates = edits.filter((edit) => edit.type === 'create');
  let creation: ReturnType<typeof planCreation> | undefined;
  try {
    requireFewRepairs(edits);
    if (creates.length > 0) creation = planCreation(old, creates, name, mender);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { bad: (creates.length > 0 ? creates : edits).map(({ index }) => badEdit(index, error)) };
  }
  const source = creation?.source ?? old!;
  const others = edits.filter((edit): edit is FormEdit => edit.type !== 'create');
  const planned = yield* plan({ name, source, padding: padding.target, mend: mender.mend }, others);
  if (planned.refused) {
    const context = (line: number): string => fileContext(source.lines, line, padding.context);
    return { bad: planned.refused.map(({ index, failure }) => badEdit(index, failure, context)) };
  }
  const { splices, placed, result } = planned;
  const error = result.after.find((form) => form.error)?.error;
  const notes = error ? [`The file still does not read. ${describeError(result.text, error)}.`] : [];
  if (!creation) return { splices, placed, notes, repaired: mender.made, outline: result.source };
  const ranges = [{ line: 1, endLine: 1 + countNewlines(result.text.trimEnd()) }];
  return {
    splices: [spliceBetween(old?.text ?? '', result.text)],
    placed: [{ ...creation.placed, ranges }, ...placed].sort((a, b) => a.index - b.index),
    notes,
    rightName: old ? undefined : rightName(name, source),
    repaired: mender.made,
    outline: result.source,
  };
}

export function checkSplices(old: OutlinedText, { name, splices, targets }: SpliceTask): FileOutcome {
  try {
    return { splices, placed: [], notes: [], outline: verify(name, old, splices, targets).source };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { bad: [badEdit(0, error)] };
  }
}
