/** Finds the form that an edit means. In doubt it refuses: the wrong form is worse than none. */
import { Failure } from '../../../protocol/failure';
import { type Entry, isComment } from '../syntax/outline';
import {
  describe,
  describeAll,
  entryAcross,
  firstFrom,
  indexBy,
  named,
  near,
  type OutlinedText,
  textOf,
} from './address';
import { codeOnLine, squeeze } from './code-text';
import type { ByLine, ByName, Target } from './edit';
import { formHash } from './listing';
import { spellingOfText } from './spelling';

const MAX_SHOWN_FORM = 8000;

const firstLineOf = (text: string): string => text.trim().split('\n', 1)[0]!;

/** The code of the part of `entry` that is on `line`. */
function codeWithin({ text, lines }: OutlinedText, { start, end }: Entry, line: number): string {
  return codeOnLine(text.slice(Math.max(start, lines.start(line)), Math.min(end, lines.end(line))));
}

/** The entries that `wanted` names on this line: by their own first line, or else by the whole line. */
function matchesOn(source: OutlinedText, line: number, wanted: string): Entry[] {
  const { lines, entries } = source;
  const starting = entries.slice(firstFrom(entries, line), firstFrom(entries, line + 1));
  const across = entryAcross(source, line);
  // Metadata or a discard may stand on the line above.
  if (across && lines.lineAt(across.bodyStart) === line) starting.unshift(across);
  const own = starting.filter((entry) => codeWithin(source, entry, line) === wanted);
  if (own.length > 0 || codeOnLine(lines.text(line)) !== wanted) return own;
  return starting.filter(({ parent }) => !parent || parent.line < line || isComment(parent) || parent.kind !== 'list');
}

/** Whether the lines after `line` are the later lines of `targetLineText`. Its last may break off early. */
function continuesAs({ lines }: OutlinedText, line: number, targetLineText: string): boolean {
  const later = targetLineText.trim().split('\n').slice(1).map(codeOnLine);
  return later.every((wanted, i) => {
    const found = codeOnLine(lines.text(line + 1 + i));
    return i === later.length - 1 ? found.startsWith(wanted) : found === wanted;
  });
}

function around(source: OutlinedText, line: number, padding: number): number[] {
  const [first, last] = [Math.max(1, line - padding), Math.min(source.lines.count, line + padding)];
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => first + i);
}

function insideFailure(source: OutlinedText, line: number, entry: Entry): Failure {
  return new Failure(
    `Line ${line} is inside ${describe(source, entry)}.`,
    `Target the form's first line, ${entry.line}, or use a patch edit to change a part of it.`,
    near(line),
  );
}

const startingWith = indexBy((source, entry) => codeWithin(source, entry, entry.line));

function findByLine(source: OutlinedText, { line, targetLineText }: ByLine, padding: number): Entry {
  const wanted = codeOnLine(firstLineOf(targetLineText));
  const goesOn = (at: number): boolean => continuesAs(source, at, targetLineText);
  const matches = (at: number): Entry[] => (goesOn(at) ? matchesOn(source, at, wanted) : []);
  const holdsText = (at: number): boolean =>
    wanted !== '' && codeOnLine(source.lines.text(at)) === wanted && goesOn(at);
  const nearby = matches(line).length > 0 || holdsText(line) ? [line] : around(source, line, padding);
  const found = [...new Set(nearby.flatMap(matches))];
  if (found.some(({ tokens }) => tokens))
    throw new Failure(`Line ${line} is in a long run of bare tokens.`, 'Use a patch edit.');
  if (found.length === 1) return found[0]!;
  if (found.length > 1) {
    const remedy = "Give the exact line, and only that form's text as targetLineText.";
    throw new Failure(`The target text fits more than one form: ${describeAll(source, found)}.`, remedy, near(line));
  }
  for (const at of nearby.filter(holdsText)) {
    const enclosing = entryAcross(source, at);
    if (enclosing) throw insideFailure(source, at, enclosing);
  }
  const elsewhere = startingWith(source, wanted).filter((entry) => goesOn(entry.line));
  throw new Failure(
    `No top-level form starts with the target text within ${padding} lines of line ${line}.`,
    elsewhere.length > 0
      ? `That text starts ${describeAll(source, elsewhere)}. If that is the form, retry with its line.`
      : "Find the form in file-context and retry with its first line's number and text, or target it by name.",
    near(line),
  );
}

/** The forms that carry a name. `ns` also names the ns form, whatever the namespace is called. */
export function formsNamed(source: OutlinedText, name: string, dispatch?: string): Entry[] {
  const namesakes = named(source, name);
  const all =
    name === 'ns' && namesakes.length === 0 ? source.entries.filter((e) => e.head === 'ns' && e.name) : namesakes;
  if (dispatch === undefined) return all;
  const wanted = spellingOfText(dispatch);
  return all.filter((entry) => entry.dispatch !== undefined && spellingOfText(entry.dispatch) === wanted);
}

function startsAs(source: OutlinedText, entry: Entry, targetLineText: string): boolean {
  const wanted = codeOnLine(firstLineOf(targetLineText));
  return [entry.line, source.lines.lineAt(entry.bodyStart)].some(
    (line) =>
      [codeWithin(source, entry, line), codeOnLine(source.lines.text(line))].some((code) => code.startsWith(wanted)) &&
      continuesAs(source, line, targetLineText),
  );
}

function findByName(source: OutlinedText, { name, dispatch, line, targetLineText }: ByName): Entry[] {
  const namesakes = formsNamed(source, name, dispatch);
  const fitting = targetLineText ? namesakes.filter((entry) => startsAs(source, entry, targetLineText)) : namesakes;
  const onLine = fitting.filter((entry) => entry.line === line);
  if (fitting.length > 0) return onLine.length > 0 ? onLine : fitting;
  if (namesakes.length > 0) {
    const message = `targetLineText is not the start of ${describeAll(source, namesakes)}.`;
    throw new Failure(message, 'Give only one of name and targetLineText.', near(namesakes[0]!.line));
  }
  const bare = name.slice(name.lastIndexOf('/', name.length - 2) + 1);
  const others = named(source, name);
  const similar = others.length > 0 ? others : source.entries.filter((entry) => entry.name?.includes(bare));
  throw new Failure(
    `No form defines \`${[name, dispatch].filter(Boolean).join(' ')}\`.`,
    similar.length > 0 ? `The file has ${describeAll(source, similar)}.` : "clojure_read_forms lists the file's forms.",
  );
}

/** Every form that the target fits, and at least one. Only a name can fit several. */
export function findForms(source: OutlinedText, target: Target, padding: number): Entry[] {
  const found = 'name' in target ? findByName(source, target) : [findByLine(source, target, padding)];
  if (target.formHash === undefined) return found;
  const unchanged = found.filter((entry) => formHash(textOf(source, entry)) === target.formHash);
  if (unchanged.length > 0) return unchanged;
  const entry = theOne(source, found);
  const current = textOf(source, entry);
  throw new Failure(
    `${describe(source, entry)} has changed since it was read.`,
    'Base the edit on its present text, and use the new formHash.',
    {
      'current-form': current.length < MAX_SHOWN_FORM ? current : 'Read it with clojure_read_forms.',
      formHash: formHash(current),
    },
  );
}

const extendsOther = ({ head }: Entry): boolean => /(?:^|\/)(?:extend-protocol|extend-type|fdef)$/.test(head ?? '');

/** Of forms with one name, the one that defines it, where the others only extend or specify it. */
export function theOne(source: OutlinedText, found: Entry[]): Entry {
  const defining = found.length > 1 ? found.filter((entry) => !extendsOther(entry)) : found;
  if (defining.length === 1) return defining[0]!;
  throw new Failure(
    `\`${found[0]!.name}\` names more than one form: ${describeAll(source, found)}.`,
    'Add dispatch for a defmethod, or the line on which the form starts.',
  );
}

export const findForm = (source: OutlinedText, target: Target, padding: number): Entry =>
  theOne(source, findForms(source, target, padding));

/** For an insertion aimed at a blank or comment line: that line, if it lies between forms. */
export function findGap(source: OutlinedText, target: Target, padding: number): number | undefined {
  if ('name' in target) return undefined;
  const { line, targetLineText } = target;
  const wanted = squeeze(firstLineOf(targetLineText));
  if (codeOnLine(wanted) !== '') return undefined;
  if (target.formHash) throw new Failure('formHash is not used at a blank or comment line.', 'Leave it out.');
  const blocker = (at: number): Entry | undefined => {
    const entry = entryAcross(source, at);
    return entry && (entry.discarded || !isComment(entry)) ? entry : undefined;
  };
  const enclosing = blocker(line);
  if (enclosing) throw insideFailure(source, line, enclosing);
  const fits = (at: number): boolean =>
    !blocker(at) && squeeze(source.lines.text(at)) === wanted && continuesAs(source, at, targetLineText);
  const gaps = around(source, line, padding).filter(fits);
  if (gaps.includes(line)) return line;
  if (gaps.length === 1) return gaps[0];
  throw new Failure(
    `Line ${line} is not ${wanted ? 'that comment' : 'blank'}, and ${gaps.length ? 'several lines near it are' : 'no line near it is'}.`,
    'Pick the line from file-context, or insert before or after a named form.',
    near(line),
  );
}
