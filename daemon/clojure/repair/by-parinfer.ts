/** Parinfer's reading of a broken form, which goes by indentation alone. */
import parinfer from 'parinfer';
import type { Span } from '../syntax/reader';
import { type Piece, piecesOf, type Run } from './pieces';

/** How many collections Parinfer closes at each run of `pieces`, unless it gives up. */
export function closingByParinfer(text: string, { start, end }: Span, pieces: Piece[]): Map<Run, number> | undefined {
  const indent = ' '.repeat(pieces[0]?.type === 'item' ? pieces[0].column : 0);
  const { success, text: inferred } = parinfer.indentMode(indent + text.slice(start, end), { forceBalance: true });
  if (!success) return;
  const counts: number[] = [];
  for (const piece of piecesOf(inferred, { start: indent.length, end: inferred.length })) {
    if (piece.type === 'item') counts.push(0);
    else counts[counts.length - 1] = piece.closers.length;
  }
  const closing = new Map<Run, number>();
  let item = -1;
  for (const piece of pieces) {
    if (piece.type === 'item') item++;
    else closing.set(piece, counts[item] ?? 0);
  }
  return closing;
}
