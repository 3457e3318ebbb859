/** A text with its outline: where its forms are, and what to call them. */
import { type Entry, type Outline, outline } from '../syntax/outline';
import type { Span } from '../syntax/reader';
import { squeeze } from './code-text';

export interface OutlinedText extends Outline {
  text: string;
}

export const sourceOf = (text: string): OutlinedText => ({ text, ...outline(text) });

/** For a failure's details: the line around which the file's text would help. */
export const near = (line: number | undefined): { nearLine?: number } => ({ nearLine: line });

const MAX_LISTED = 20;

export const textOf = ({ text }: OutlinedText, { start, end }: Span): string => text.slice(start, end);

export const linesOf = ({ line, endLine }: { line: number; endLine: number }): string =>
  line === endLine ? `${line}` : `${line}-${endLine}`;

export function labelOf(source: OutlinedText, entry: Entry): string {
  const { head, name, dispatch, feature, start } = entry;
  const opening = (): string => source.text.slice(start, Math.min(entry.end, source.lines.end(entry.line), start + 60));
  return [feature, ...(name ? [head, name, dispatch && squeeze(dispatch)] : [opening()])].filter(Boolean).join(' ');
}

export const describe = (source: OutlinedText, entry: Entry): string =>
  `\`${labelOf(source, entry)}\` (line${entry.line === entry.endLine ? '' : 's'} ${linesOf(entry)})`;

export function describeAll(source: OutlinedText, entries: Entry[]): string {
  const more = entries.length > MAX_LISTED ? ` and ${entries.length - MAX_LISTED} more` : '';
  const shown = entries.slice(0, MAX_LISTED).map((entry) => describe(source, entry));
  return shown.join(', ') + more;
}

/** How many of `items` come before the first for which `isBefore` is false. They are ordered by it. */
export function countWhile<Item>(items: Item[], isBefore: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(items[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The index of the first entry that starts on `line` or later. */
export const firstFrom = (entries: Entry[], line: number): number => countWhile(entries, (entry) => entry.line < line);

/** The last entry that starts before `offset`. */
export const entryBefore = ({ entries }: OutlinedText, offset: number): Entry | undefined =>
  entries[countWhile(entries, ({ start }) => start < offset) - 1];

export const outermost = (entry: Entry): Entry => (entry.parent ? outermost(entry.parent) : entry);

/** The innermost entry that starts before the line and reaches into it. */
export function entryAcross({ entries }: OutlinedText, line: number): Entry | undefined {
  let entry = entries[firstFrom(entries, line) - 1];
  while (entry && entry.endLine < line) entry = entry.parent;
  return entry;
}

/** Looks entries up by a key, indexing each source once, as a batch may ask a thousand times. */
export function indexBy(
  keyOf: (source: OutlinedText, entry: Entry) => string | undefined,
): (source: OutlinedText, key: string) => Entry[] {
  const indexes = new WeakMap<OutlinedText, Map<string | undefined, Entry[]>>();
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
