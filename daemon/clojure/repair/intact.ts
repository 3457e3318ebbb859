/** Leaves the sound parts of a large broken form out of the search. */
import type { Item, Piece } from './pieces';

/** A form with fewer pieces is searched whole, which also finds two slips that cancel out. */
const FEW_PIECES = 1500;

interface Opened {
  opener: Item;
  /** Its index among the pieces that are kept. */
  at: number;
  isSound: boolean;
  /** The least indentation of the lines inside it. */
  leftmost: number;
}

/** Empties each collection that has its lines to itself, and whose closers end it just where its indentation does. */
export function withoutIntact(pieces: Piece[]): Piece[] {
  if (pieces.length < FEW_PIECES) return pieces;
  const kept: Piece[] = [];
  const open: Opened[] = [];
  for (const [index, piece] of pieces.entries()) {
    kept.push(piece);
    if (piece.type === 'item') {
      const parent = open.at(-1);
      if (parent && piece.startsLine) parent.leftmost = Math.min(parent.leftmost, piece.column);
      if (piece.closer) open.push({ opener: piece, at: kept.length - 1, isSound: true, leftmost: Infinity });
      continue;
    }
    let closed: Opened | undefined;
    for (const closer of piece.closers) {
      closed = open.pop();
      const parent = open.at(-1);
      if (closed) closed.isSound &&= closer === closed.opener.closer;
      if (closed && parent) {
        parent.isSound &&= closed.isSound;
        parent.leftmost = Math.min(parent.leftmost, closed.leftmost);
      }
    }
    const next = pieces[index + 1] as Item | undefined;
    if (!closed?.isSound || !closed.opener.startsLine || !next?.startsLine) continue;
    if (next.column !== closed.opener.column || closed.leftmost <= next.column) continue;
    const last = piece.offsets.at(-1)!;
    kept.length = closed.at + 1;
    kept.push({ ...piece, closers: closed.opener.closer, offsets: [last], start: last, was: undefined });
  }
  return kept;
}
