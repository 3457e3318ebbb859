/** Adds an item to a collection, or removes one, in the layout of its neighbours. An item may be a key with its value. */
import { skipTrivia } from '../syntax/lexer';
import type { Span } from '../syntax/reader';
import { applySplices } from '../syntax/splice';
import type { Node } from '../syntax/tree';
import { hasComment, inEndingsOf, lineEndAt, lineStartAt, marginAt, skipSpace } from './code-text';
import { indented } from './indent';

/** `text` with `added` in place of the span, in its own line endings. */
export const replacing = (text: string, { start, end }: Span, added: string): string =>
  applySplices(text, [{ start, end, text: inEndingsOf(text, start, added) }]);

const inserting = (text: string, at: number, added: string): string => replacing(text, { start: at, end: at }, added);

const startsLine = (text: string, at: number): boolean => text.slice(lineStartAt(text, at), at).trim() === '';

/** The end of the comment that follows `at` on its line, or `at`. */
function afterComment(text: string, at: number): number {
  const end = lineEndAt(text, at);
  return skipTrivia(text, at, end) === end ? end : at;
}

const interiorStart = (collection: Node): number => collection.start + collection.text.length;

/** Where the sibling before `at` ends, or the opener. */
const endBefore = (collection: Node, at: number): number =>
  collection.children.findLast(({ end }) => end <= at)?.end ?? interiorStart(collection);

export const addingLineAfter = (text: string, at: number, line: string): string =>
  inserting(text, afterComment(text, at), `\n${line}`);

export interface NewItem {
  /** The present items. */
  among: Span[];
  /** How many of them come before it. */
  position: number;
  /** Its text, for the margin at which it will start. */
  write: (margin: string) => string;
  /** Whether it gets a line of its own beside a lone item. */
  prefersLine: boolean;
}

export const asCode =
  (code: string) =>
  (margin: string): string =>
    indented(code, margin);

export function withItem(text: string, collection: Node, { among, position, write, prefersLine }: NewItem): string {
  const [first, second] = among;
  if (!first) {
    const at = endBefore(collection, collection.end);
    const space = at > interiorStart(collection) ? ' ' : '';
    return inserting(text, at, space + write(marginAt(text, at) + space));
  }
  const comma = second && text[first.end] === ',' ? ',' : '';
  const neighbour = among[Math.max(position - 1, 0)]!;
  const isOnLines = second ? among.slice(1).some(({ start }) => startsLine(text, start)) : prefersLine;
  if (!isOnLines) {
    const at = position === 0 ? first.start : neighbour.end;
    const item = write(marginAt(text, at) + (position === 0 ? '' : `${comma} `.replace(',', ' ')));
    return inserting(text, at, position === 0 ? `${item}${comma} ` : `${comma} ${item}`);
  }
  const model = startsLine(text, neighbour.start) ? neighbour : first;
  const margin = marginAt(text, model.start);
  const item = write(margin);
  if (position === 0) {
    // Above the comments that belong to the first item.
    if (startsLine(text, first.start)) return addingLineAfter(text, endBefore(collection, first.start), margin + item);
    return inserting(text, first.start, `${item}${comma}\n${margin}`);
  }
  if (afterComment(text, neighbour.end) > neighbour.end) return addingLineAfter(text, neighbour.end, margin + item);
  return inserting(text, neighbour.end, `${comma}\n${margin}${item}`);
}

/** The item goes with the comment that ends its line. Other comments stay. */
export function withoutItem(text: string, collection: Node, item: Span): string {
  const previousEnd = endBefore(collection, item.start);
  const end = afterComment(text, item.end);
  const next = skipSpace(text, end);
  const isLast = next === collection.end - 1;
  const nextMovesUp = end === item.end && next < lineEndAt(text, end);
  const isFirst = previousEnd === interiorStart(collection) || previousEnd === collection.children[0]?.end;
  if (!isLast && (nextMovesUp || isFirst || startsLine(text, item.start))) {
    return replacing(text, { start: item.start, end: next }, '');
  }
  const start = hasComment(text.slice(previousEnd, item.start)) ? item.start : previousEnd;
  return replacing(text, { start, end: isLast ? next : item.end }, '');
}
