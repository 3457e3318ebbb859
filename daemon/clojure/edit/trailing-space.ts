/** Spaces at a line's end cannot be seen, so text that is copied from a listing often lacks them. */
import type { Span } from '../syntax/reader';
import { applySplices, type Splice } from '../syntax/splice';
import { piecesOf } from './code-text';

const MAX_SEARCHED = 1_000_000;

/** Removes those that mean nothing. In a string they are a part of its value. */
function trimmings(code: string): Splice[] {
  const pieces = [...piecesOf(code)];
  let next = 0;
  return [...code.matchAll(/(?<![ \t])[ \t]+(?=\r?\n)/g)].flatMap(({ index: start, 0: spaces }) => {
    while (next < pieces.length && pieces[next]!.end <= start) next++;
    const isInPiece = next < pieces.length && pieces[next]!.start <= start;
    return isInPiece ? [] : [{ start, end: start + spaces.length, text: '' }];
  });
}

/** The one place where `sought` would be in `code` if no line ended in spaces. */
export function findIgnoringTrailingSpace(code: string, sought: string): Span | undefined {
  if (code.length > MAX_SEARCHED || !sought.includes('\n')) return undefined;
  const removed = trimmings(code);
  const trimmed = applySplices(code, removed);
  const at = trimmed.indexOf(sought);
  if (at < 0 || trimmed.includes(sought, at + 1)) return undefined;
  const inCode = (offset: number): number =>
    removed.reduce((moved, { start, end }) => (start <= moved ? moved + end - start : moved), offset);
  return { start: inCode(at), end: inCode(at + sought.length - 1) + 1 };
}
