/** The edits that replace, delete and insert whole forms. */
import { Failure } from '../../../protocol/failure';
import { skipTrivia } from '../syntax/lexer';
import { type Entry, isOperand } from '../syntax/outline';
import { children, read } from '../syntax/reader';
import { describe, entryAcross, near, type OutlinedText, textOf } from './address';
import type { Change, Planning } from './change';
import { skipSpace } from './code-text';
import type { EditOf, Numbered } from './edit';
import { deletion, insertion, insertionAtLine, replacement, startsWithHint, withHints } from './layout';
import { refuseSwallowed } from './swallowed';
import { findForm, findGap } from './target';

/** An edit whose form has been found. */
export interface Aimed {
  index: number;
  entry: Entry;
}

const isBranch = ({ parent, discarded }: Entry): boolean => parent?.kind === 'conditional' && !discarded;
const liveForms = (code: string): number => read(code).forms.filter((form) => !form.discarded).length;

export function requireOneBranch(entry: Entry | undefined, code: string): void {
  if (!entry || !(isBranch(entry) || isOperand(entry)) || liveForms(code) === 1) return;
  const holder = isBranch(entry) ? 'a reader conditional' : entry.parent!.head;
  throw new Failure(`A branch of ${holder} is exactly one form.`, 'Wrap the forms in (do …).');
}

export function refuseOperand(source: OutlinedText, entry: Entry): void {
  if (!isOperand(entry)) return;
  throw new Failure(
    `${describe(source, entry)} is a branch of ${describe(source, entry.parent!)}, whose other branches would shift.`,
    'Replace the branch, or the form that holds it.',
    near(entry.line),
  );
}

/** What `newForm` takes the place of. A `#_` on a line above stays, and a hint that is sent again is not doubled. */
function replacedPart(source: OutlinedText, entry: Entry, newForm: string): Entry {
  if (startsWithHint(newForm)) return withHints(source, entry);
  if (newForm.startsWith('#_', skipTrivia(newForm, 0, newForm.length))) return entry;
  const line = source.lines.lineAt(entry.bodyStart);
  if (!entry.discarded || line === entry.line) return entry;
  const lineStart = skipSpace(source.text, source.lines.start(line));
  return { ...entry, line, start: source.text[lineStart] === '^' ? lineStart : entry.bodyStart };
}

export function replace(planning: Planning, { index, entry }: Aimed, newForm: string): Change {
  const { source } = planning;
  const part = replacedPart(source, entry, newForm);
  const { text, repairs } = planning.mend({ text: newForm, what: 'newForm', old: textOf(source, part) });
  refuseSwallowed(source, entry, text);
  requireOneBranch(entry, text);
  const staysDiscarded = part.start > entry.start;
  if (staysDiscarded && liveForms(text) !== 1) {
    throw new Failure('The form is under a #_, which hides exactly one form.', 'Wrap the forms in (do …).');
  }
  const claim = { start: Math.min(part.start, entry.start), end: entry.end };
  return { ...replacement(source, part, text), indexes: [index], claim, anchor: entry.start, repairs };
}

export function insert(planning: Planning, edit: Numbered<EditOf<'insert'>>): Change & { beside?: Entry } {
  const { source, padding } = planning;
  const line = findGap(source, edit.target, padding);
  const entry = line === undefined ? findForm(source, edit.target, padding) : entryAcross(source, line);
  if (entry?.parent?.kind === 'conditional' && line === undefined) {
    const remedy = `Insert beside the whole conditional, at line ${entry.parent.line}, or replace it.`;
    throw new Failure(`${describe(source, entry)} is a branch of a reader conditional.`, remedy, near(entry.line));
  }
  if (line === undefined) refuseOperand(source, entry!);
  const { text, repairs } = planning.mend({ text: edit.newForm, what: 'newForm' });
  const added =
    line === undefined
      ? insertion(source, edit.position === 'before' ? withHints(source, entry!) : entry!, text, edit.position)
      : insertionAtLine(source, line, text, edit.position === 'after', entry);
  const beside = line === undefined ? entry : undefined;
  return { ...added, indexes: [edit.index], claim: added, anchor: entry?.start ?? Infinity, repairs, beside };
}

/** A reader conditional that would lose all its branches goes in their place, as `#?()` says nothing. */
function withEmptiedConditionals(source: OutlinedText, deleted: Map<Entry, number[]>): Map<Entry, number[]> {
  const losses = new Map<Entry, Entry[]>();
  for (const entry of [...deleted.keys()].filter(isBranch)) {
    losses.set(entry.parent!, [...(losses.get(entry.parent!) ?? []), entry]);
  }
  for (const [conditional, branches] of losses) {
    const forms = children(source.text, conditional).filter((form) => !form.discarded);
    if (deleted.has(conditional) || forms.length > 2 * branches.length) continue;
    deleted.set(
      conditional,
      branches.flatMap((branch) => deleted.get(branch)!),
    );
    for (const branch of branches) deleted.delete(branch);
    return withEmptiedConditionals(source, deleted);
  }
  return deleted;
}

/** `insertions` and the deletions together. Code inserted beside a deleted form takes that form's place. */
export function withDeletions(
  source: OutlinedText,
  insertions: (Change & { beside?: Entry })[],
  aimed: Aimed[],
): Change[] {
  const deleted = new Map<Entry, number[]>();
  for (const { entry, index } of aimed) deleted.set(entry, [...(deleted.get(entry) ?? []), index]);
  const changes = new Set<Change>(insertions);
  for (const [entry, indexes] of withEmptiedConditionals(source, deleted)) {
    refuseOperand(source, entry);
    const whole = withHints(source, entry);
    const change = { indexes, claim: whole, anchor: entry.start, repairs: [] };
    const neighbours = insertions.filter(({ beside }) => beside === entry);
    const heir = neighbours.find(({ start }) => start >= entry.end) ?? neighbours.at(-1);
    if (!heir) {
      const splice = deletion(source, whole);
      // A branch takes its feature with it.
      changes.add({ ...change, ...splice, claim: isBranch(entry) ? splice : whole });
      continue;
    }
    changes.delete(heir);
    const splice = replacement(source, whole, heir.text);
    changes.add({ ...change, ...splice, indexes: [...indexes, ...heir.indexes], repairs: heir.repairs });
  }
  return [...changes];
}
