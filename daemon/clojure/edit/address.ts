/** Finds the form that an edit means. In doubt it refuses: the wrong form is worse than none. */
import { Failure } from '../../../protocol/failure';
import { type Entry, isComment, type Outline, outline } from '../syntax/outline';

export interface Source extends Outline {
  text: string;
}

export const sourceOf = (text: string): Source => ({ text, ...outline(text) });

export interface Target {
  line?: number;
  targetLineText?: string;
  name?: string;
  dispatch?: string;
}

/** For a failure's details: the line around which the file's text would help. */
export const near = (line: number | undefined): { nearLine?: number } => ({ nearLine: line });

const MAX_LISTED = 20;
const squeeze = (text: string): string => text.trim().replace(/\s+/g, ' ');

/** A line's code, without its comment and with its spacing evened out. */
function codeOf(line: string): string {
  for (const match of line.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|\\.|;/g)) {
    if (match[0] === ';') return squeeze(line.slice(0, match.index));
  }
  return squeeze(line);
}

export const textOf = ({ text }: Source, entry: Entry): string => text.slice(entry.start, entry.end);

export const linesOf = ({ line, endLine }: { line: number; endLine: number }): string =>
  line === endLine ? `${line}` : `${line}-${endLine}`;

export function labelOf(source: Source, entry: Entry): string {
  const { head, name, dispatch, feature, start } = entry;
  const opening = (): string => source.text.slice(start, Math.min(entry.end, source.lines.end(entry.line), start + 60));
  return [feature, ...(name ? [head, name, dispatch && squeeze(dispatch)] : [opening()])].filter(Boolean).join(' ');
}

export const describe = (source: Source, entry: Entry): string =>
  `\`${labelOf(source, entry)}\` (line${entry.line === entry.endLine ? '' : 's'} ${linesOf(entry)})`;

function list(source: Source, entries: Entry[]): string {
  const more = entries.length > MAX_LISTED ? ` and ${entries.length - MAX_LISTED} more` : '';
  const shown = entries.slice(0, MAX_LISTED).map((entry) => describe(source, entry));
  return shown.join(', ') + more;
}

/** The index of the first entry that starts on `line` or later. */
function firstFrom(entries: Entry[], line: number): number {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (entries[middle]!.line < line) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The innermost entry that starts before the line and reaches into it. */
export function entryAcross({ entries }: Source, line: number): Entry | undefined {
  let entry = entries[firstFrom(entries, line) - 1];
  while (entry && entry.endLine < line) entry = entry.parent;
  return entry;
}

/** The entries that `wanted` names on this line: by their own first line, or else by the whole line. */
function matchesOn(source: Source, line: number, wanted: string): Entry[] {
  const { text, lines, entries } = source;
  const starting = entries.slice(firstFrom(entries, line), firstFrom(entries, line + 1));
  const across = entryAcross(source, line);
  // Metadata or a discard may stand on the line above.
  if (across && lines.lineAt(across.bodyStart) === line) starting.unshift(across);
  const own = starting.filter(
    ({ start, end }) =>
      codeOf(text.slice(Math.max(start, lines.start(line)), Math.min(end, lines.end(line)))) === wanted,
  );
  return own.length > 0 || codeOf(lines.text(line)) !== wanted ? own : starting;
}

function around(source: Source, line: number, padding: number): number[] {
  const [first, last] = [Math.max(1, line - padding), Math.min(source.lines.count, line + padding)];
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => first + i);
}

function insideFailure(source: Source, line: number, entry: Entry): Failure {
  return new Failure(
    `Line ${line} is inside ${describe(source, entry)}.`,
    `Target the form's first line, ${entry.line}, or use a patch edit to change a part of it.`,
    near(line),
  );
}

const firstLineOf = (text: string): string => text.trim().split('\n', 1)[0]!;

/** Looks entries up by a key, indexing each source once, as a batch may ask a thousand times. */
function indexBy(
  keyOf: (source: Source, entry: Entry) => string | undefined,
): (source: Source, key: string) => Entry[] {
  const indexes = new WeakMap<Source, Map<string | undefined, Entry[]>>();
  return (source, wanted) => {
    if (!indexes.has(source)) {
      const index = new Map<string | undefined, Entry[]>();
      for (const entry of source.entries) {
        const key = keyOf(source, entry);
        if (!index.get(key)?.push(entry)) index.set(key, [entry]);
      }
      indexes.set(source, index);
    }
    return indexes.get(source)!.get(wanted) ?? [];
  };
}

export const named = indexBy((_, { name }) => name);
const startingWith = indexBy((source, entry) => codeOf(firstLineOf(textOf(source, entry))));

function findByLine(source: Source, line: number, targetLineText: string, padding: number): Entry {
  const wanted = codeOf(firstLineOf(targetLineText));
  const holdsText = (at: number): boolean => wanted !== '' && codeOf(source.lines.text(at)) === wanted;
  const exact = matchesOn(source, line, wanted);
  const nearby = exact.length > 0 || holdsText(line) ? [line] : around(source, line, padding);
  const found = [...new Set(nearby.flatMap((at) => matchesOn(source, at, wanted)))];
  if (found.length === 1) return found[0]!;
  if (found.length > 1) {
    const remedy = "Give the exact line, and only that form's text as targetLineText.";
    throw new Failure(`The target text fits more than one form: ${list(source, found)}.`, remedy, near(line));
  }
  for (const at of nearby.filter(holdsText)) {
    const enclosing = entryAcross(source, at);
    if (enclosing) throw insideFailure(source, at, enclosing);
  }
  const elsewhere = startingWith(source, wanted);
  throw new Failure(
    `No top-level form starts with the target text within ${padding} lines of line ${line}.`,
    elsewhere.length > 0
      ? `That text starts ${list(source, elsewhere)}. If that is the form, retry with its line.`
      : "Find the form in file-context and retry with its first line's number and text, or target it by name.",
    near(line),
  );
}

function findByName(source: Source, { name, dispatch, line }: Target): Entry {
  const all = named(source, name!);
  const fitting = dispatch === undefined ? all : all.filter((e) => squeeze(e.dispatch ?? '') === squeeze(dispatch));
  if (fitting.length === 1) return fitting[0]!;
  const onLine = fitting.filter((entry) => entry.line === line);
  if (onLine.length === 1) return onLine[0]!;
  if (fitting.length > 1) {
    const remedy = 'Add dispatch for a defmethod, or the line on which the form starts.';
    throw new Failure(`\`${name}\` names more than one form: ${list(source, fitting)}.`, remedy);
  }
  const bare = name!.replace(/^.+\//, '');
  const similar = all.length > 0 ? all : source.entries.filter((entry) => entry.name?.includes(bare));
  throw new Failure(
    `No form defines \`${[name, dispatch].filter(Boolean).join(' ')}\`.`,
    similar.length > 0 ? `The file has ${list(source, similar)}.` : "clojure_read_forms lists the file's forms.",
  );
}

export function findForm(source: Source, target: Target, padding: number): Entry {
  if (target.name !== undefined) return findByName(source, target);
  if (target.line === undefined || target.targetLineText === undefined) {
    throw new Failure('The edit has no target.', 'Give name, or line with targetLineText.', near(target.line));
  }
  return findByLine(source, target.line, target.targetLineText, padding);
}

/** For an insertion aimed at a blank or comment line: that line, if it lies between forms. */
export function findGap(source: Source, { line, targetLineText, name }: Target, padding: number): number | undefined {
  if (name !== undefined || line === undefined || targetLineText === undefined) return undefined;
  const wanted = squeeze(firstLineOf(targetLineText));
  if (wanted !== '' && !wanted.startsWith(';')) return undefined;
  const blocker = (at: number): Entry | undefined => {
    const entry = entryAcross(source, at);
    return entry && (entry.discarded || !isComment(entry)) ? entry : undefined;
  };
  const enclosing = blocker(line);
  if (enclosing) throw insideFailure(source, line, enclosing);
  const gaps = around(source, line, padding).filter((at) => !blocker(at) && squeeze(source.lines.text(at)) === wanted);
  if (gaps.includes(line)) return line;
  if (gaps.length === 1) return gaps[0];
  throw new Failure(
    `Line ${line} is not ${wanted ? 'that comment' : 'blank'}, and ${gaps.length ? 'several lines' : 'no line'} near it ${gaps.length ? 'are' : 'is'}.`,
    'Pick the line from file-context, or insert before or after a named form.',
    near(line),
  );
}
