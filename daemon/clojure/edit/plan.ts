/** Turns one file's edits into splices. Every target refers to the text as it was before any of them. */
import { Failure } from '../../../protocol/failure';
import { mend } from '../repair/mend';
import type { BracketChange } from '../repair/repair';
import { Lines } from '../syntax/lines';
import type { Entry } from '../syntax/outline';
import { describeError, read, type Span } from '../syntax/reader';
import { applySplices, invert, type Splice } from '../syntax/splice';
import { describe, entryAcross, findForm, findGap, near, type Source, type Target, textOf } from './address';
import { appended, deletion, insertion, insertionAtLine, replacement, splice, trailOf } from './layout';
import { formHash } from './listing';

export interface Edit extends Target {
  /** Its place in the batch. */
  index: number;
  type: 'replace' | 'insert' | 'delete' | 'patch' | 'append' | 'create';
  formHash?: string;
  newForm?: string;
  position?: 'before' | 'after';
  oldText?: string;
  newText?: string;
  code?: string;
  content?: string;
  overwrite?: boolean;
}

export interface Change extends Splice {
  index: number;
  /** The form that it replaces, or beside which it inserts. */
  entry?: Entry;
  /** What no other edit may touch: the splice without the whitespace that it tidies. */
  claim: Span;
  repairs: string[];
}

export interface Plan {
  text: string;
  /** In order of position. */
  changes: Change[];
  refusals: { index: number; refusal: Failure }[];
}

export function required<Field extends keyof Edit>(edit: Edit, field: Field): NonNullable<Edit[Field]> {
  const value = edit[field];
  if (value === undefined) throw new Failure(`A ${edit.type} edit needs ${field}.`, `Add ${field}.`);
  return value;
}

function targetOf(source: Source, edit: Edit, padding: number): Entry {
  const entry = findForm(source, edit, padding);
  const current = textOf(source, entry);
  if (edit.formHash === undefined || edit.formHash === formHash(current)) return entry;
  throw new Failure(
    `${describe(source, entry)} has changed since it was read.`,
    'Base the edit on its present text, and use the new formHash.',
    {
      'current-form': current.length < 8000 ? current : 'Read it with clojure_read_forms.',
      formHash: formHash(current),
    },
  );
}

function rewrite(source: Source, index: number, entry: Entry, newCode: string): Change {
  if (newCode.trim() === '') return { ...deletion(source, entry), index, entry, claim: entry, repairs: [] };
  const { text, changes } = mend(newCode, 'newForm');
  if (entry.feature && read(text).forms.filter((form) => !form.discarded).length !== 1) {
    throw new Failure('A branch of a reader conditional is exactly one form.', 'Wrap the forms in (do …).');
  }
  return { ...replacement(source, entry, text), index, entry, claim: entry, repairs: changes };
}

function insert(source: Source, edit: Edit, padding: number): Change {
  const { index, position = 'before' } = edit;
  const line = findGap(source, edit, padding);
  const entry = line === undefined ? targetOf(source, edit, padding) : entryAcross(source, line);
  if (entry?.parent?.kind === 'conditional' && line === undefined) {
    const remedy = `Insert beside the whole conditional, at line ${entry.parent.line}, or replace it.`;
    throw new Failure(`${describe(source, entry)} is a branch of a reader conditional.`, remedy, near(entry.line));
  }
  const { text, changes } = mend(nonBlank(edit, 'newForm'), 'newForm');
  const added =
    line === undefined
      ? insertion(source, entry!, text, position)
      : insertionAtLine(source, line, text, position === 'after', entry);
  return { ...added, index, entry, claim: added, repairs: changes };
}

function nonBlank(edit: Edit, field: 'newForm' | 'code' | 'oldText'): string {
  const value = required(edit, field);
  if (value.trim() === '') throw new Failure(`${field} is empty.`, `Put the text in ${field}.`);
  return value;
}

/** Where the patch's one match is, within the form's text. */
function locatePatch(source: Source, entry: Entry, edit: Edit): Splice {
  const form = textOf(source, entry);
  const inFileEndings = (text: string): string => splice(source, entry.start, entry.start, text).text;
  const oldText = inFileEndings(nonBlank(edit, 'oldText'));
  const start = form.indexOf(oldText);
  if (start < 0 || form.includes(oldText, start + 1)) {
    throw new Failure(
      `oldText ${start < 0 ? 'does not occur' : 'occurs more than once'} in ${describe(source, entry)}.`,
      start < 0 ? 'Copy it exactly, indentation included.' : 'Include more of the text around it.',
      near(entry.line),
    );
  }
  return { start, end: start + oldText.length, text: inFileEndings(required(edit, 'newText')) };
}

/** The slip can only be in the new text, so a repair anywhere else, beyond the closers that follow it, is wrong. */
function liesIn(text: string, places: BracketChange[], added: Span[]): boolean {
  const lines = new Lines(text);
  const offsets = places.map(({ line, column }) => lines.start(line) + column - 1);
  return offsets.every((at) => added.some(({ start, end }) => at >= start && /^[)\]}]*$/.test(text.slice(end, at))));
}

/** All patches of one form are made together, and the result is then checked as a whole. */
function patchForm(source: Source, entry: Entry, patches: (Splice & { index: number })[]): Change {
  const sorted = patches.toSorted((a, b) => a.start - b.start);
  if (sorted.some((patch, i) => i > 0 && patch.start < sorted[i - 1]!.end)) {
    throw new Failure(`Two patches overlap in ${describe(source, entry)}.`, 'Merge them into one.');
  }
  const patched = applySplices(textOf(source, entry), sorted);
  const { text, changes, places } = mend(patched, 'The patched form');
  if (!liesIn(patched, places, invert(textOf(source, entry), sorted))) {
    throw new Failure('The patch unbalances the form.', 'Give newText as many open and close brackets as oldText has.');
  }
  const change = { index: patches[0]!.index, entry, claim: entry, repairs: changes };
  // The text keeps the indentation that it had in the file, so only a comment at its end needs room.
  const endsInComment = trailOf(text).includes(';');
  const room =
    endsInComment && source.lines.end(entry.endLine) > entry.end ? splice(source, entry.end, 0, '\n').text : '';
  return { ...change, start: entry.start, end: entry.end, text: text + room };
}

/** Orders the changes, refuses those that collide, and lets neighbours share the whitespace between them. */
function arrange(changes: Change[], refuse: (index: number, refusal: Failure) => void): Change[] {
  const sorted = changes.toSorted(
    (a, b) =>
      a.claim.start - b.claim.start ||
      a.claim.end - b.claim.end ||
      (a.entry?.start ?? Infinity) - (b.entry?.start ?? Infinity) ||
      a.index - b.index,
  );
  const arranged: Change[] = [];
  for (const change of sorted) {
    const previous = arranged.at(-1);
    if (previous && change.claim.start < previous.claim.end) {
      const overlap = `Edits ${previous.index} and ${change.index} touch the same form.`;
      refuse(change.index, new Failure(overlap, 'Merge them into one edit.'));
      continue;
    }
    const start = Math.max(change.start, previous?.end ?? 0);
    arranged.push({ ...change, start, end: Math.max(start, change.end) });
  }
  return arranged;
}

/** Each change was laid out alone. Together, one's trailing comment may have come to stand before code. */
function endComments(source: Source, changes: Change[]): Change[] {
  let following = '';
  const ended = changes.toReversed().map((change, i, reversed) => {
    const next = reversed[i - 1];
    const kept = source.text.slice(change.end, Math.min(next?.start ?? Infinity, source.text.length));
    following = (kept + following).split('\n', 1)[0]!;
    const swallows = following.trim() !== '' && /;[^\n]*$/.test(trailOf(change.text));
    const text = swallows ? change.text + splice(source, change.end, 0, '\n').text : change.text;
    following = text + following;
    return { ...change, text };
  });
  return ended.reverse();
}

/** The last guard: each run of top-level forms that was touched, and read before, must read afterwards. */
function verify(source: Source, changes: Change[], refuse: (index: number, refusal: Failure) => void): void {
  const regions: (Span & { changes: Change[]; wasBroken: boolean })[] = [];
  for (const change of changes) {
    let outermost = change.entry;
    while (outermost?.parent) outermost = outermost.parent;
    const start = Math.min(change.start, outermost?.start ?? Infinity);
    const end = Math.max(change.end, outermost?.end ?? 0);
    const wasBroken = outermost?.error !== undefined;
    const last = regions.at(-1);
    if (!last || start > last.end) regions.push({ start, end, changes: [change], wasBroken });
    else
      Object.assign(last, { end: Math.max(end, last.end), wasBroken: wasBroken || last.wasBroken }).changes.push(
        change,
      );
  }
  for (const { start, end, changes: inside } of regions.filter((region) => !region.wasBroken)) {
    const shifted = inside.map((change) => ({ ...change, start: change.start - start, end: change.end - start }));
    const text = applySplices(source.text.slice(start, end), shifted);
    const [error] = read(text).errors;
    if (!error) continue;
    const message = `The edited form would not read. ${describeError(text, error)}.`;
    refuse(inside[0]!.index, new Failure(message, 'Replace the whole enclosing form instead.'));
  }
}

export function plan(source: Source, edits: Edit[], padding: number): Plan {
  const refusals: Plan['refusals'] = [];
  const refuse = (index: number, refusal: Failure): void => void refusals.push({ index, refusal });
  const attempt = (index: number, work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      refuse(index, error);
    }
  };

  const found: Change[] = [];
  const patches = new Map<Entry, (Splice & { index: number })[]>();
  for (const edit of edits.filter(({ type }) => type !== 'append')) {
    const { index, type } = edit;
    attempt(index, () => {
      if (type === 'insert') return void found.push(insert(source, edit, padding));
      const entry = targetOf(source, edit, padding);
      if (type === 'patch') {
        return void patches.set(entry, [...(patches.get(entry) ?? []), { ...locatePatch(source, entry, edit), index }]);
      }
      found.push(rewrite(source, index, entry, type === 'delete' ? '' : required(edit, 'newForm')));
    });
  }
  for (const [entry, group] of patches)
    attempt(group[0]!.index, () => void found.push(patchForm(source, entry, group)));

  const changes = endComments(source, arrange(found, refuse));
  verify(source, changes, refuse);
  let text = applySplices(source.text, changes);
  for (const edit of edits.filter(({ type }) => type === 'append')) {
    attempt(edit.index, () => {
      const mended = mend(nonBlank(edit, 'code'), 'code');
      const end = { start: source.text.length, end: source.text.length };
      const added = appended(source, text, mended.text);
      changes.push({ ...end, text: added, index: edit.index, claim: end, repairs: mended.changes });
      text += added;
    });
  }
  return { text, changes, refusals };
}
