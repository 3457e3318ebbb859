/** Why the best reading of a broken form may not be what was meant, though no other comes close. */
import { skipTrivia } from '../syntax/lexer';
import type { Span } from '../syntax/reader';
import type { Habits } from './habits';
import { type Item, Kind, type Piece, type Run } from './pieces';
import type { Attempt } from './search';

export const DOUBTS = {
  tie: 'More than one repair is plausible.',
  noClosers: 'It has no closers at all, so only its indentation says what it means.',
  brokenOff: 'It seems to break off before its end.',
  openerGone: 'The edit took an opener away, and its closer may be the one too many.',
  needless: 'Its indentation asks for more changes than its brackets do.',
  outside: 'The edit unbalances the form, and the likeliest repair lies outside what it wrote.',
};

/** More closers than this, lacking at the very end, are not a miscount. */
const MOST_FORGOTTEN = 2;

const endOf = ({ start, offsets }: Run): number => Math.max(start, (offsets.at(-1) ?? 0) + 1);

/** Marks the runs that lie outside all of `within`. */
export function markUntouched(text: string, pieces: Piece[], within: Span[]): void {
  for (const [at, run] of pieces.entries()) {
    if (run.type !== 'run') continue;
    const next = skipTrivia(text, endOf(run), text.length);
    // Past a form's end, a deletion may have taken its closers, but new text belongs to the next form.
    const reach = ({ start, end }: Span): number => (start === end || at + 1 < pieces.length ? next : endOf(run));
    run.untouched = !within.some((span) => span.start <= reach(span) && span.end >= run.start);
  }
}

export function changesUntouched({ lastEdit }: Attempt): boolean {
  for (let edit = lastEdit; edit; edit = edit.previous) if (edit.run.untouched) return true;
  return false;
}

/** Whether the reading removes a closer, in a form that has lost the opener around some of its old lines. */
export const mayOutliveOpener = (pieces: Piece[], { lastEdit }: Attempt): boolean =>
  lastEdit !== undefined &&
  lastEdit.closers.length < lastEdit.run.closers.length &&
  pieces.some((piece) => piece.type === 'item' && piece.startsLine && piece.wasIn === 'gone');

export const lacksAllClosers = (pieces: Piece[]): boolean =>
  pieces.every((piece) => piece.type === 'item' || !piece.closers) &&
  pieces.filter((piece) => piece.type === 'item' && piece.closer).length > 1;

/** Whether the last token is a name that occurs nowhere else, and so may be the start of a longer one. */
function endsInMidWord(pieces: Piece[], habits: Habits): boolean {
  const last = pieces.at(-2) as Item;
  if (last.kind !== Kind.Symbol && last.kind !== Kind.Keyword) return false;
  return (
    !habits.knows(last) && !pieces.some((piece) => piece !== last && piece.type === 'item' && piece.word === last.word)
  );
}

/** Whether the text stops in a way that a forgotten closer does not explain. */
export function breaksOff(
  text: string,
  pieces: Piece[],
  { lastEdit }: Attempt,
  habits: Habits,
  oldGoesOn: boolean,
): boolean {
  if (!lastEdit || lastEdit.run !== pieces.at(-1)) return false;
  const { run, closers } = lastEdit;
  const lacking = closers.length - run.closers.length;
  if (lacking <= 0 || skipTrivia(text, endOf(run), text.length) < text.length) return false;
  const rest = text.slice(endOf(run));
  const endsInCommentLine = rest.includes('\n') && rest.slice(rest.lastIndexOf('\n')).trim() !== '';
  if (oldGoesOn || endsInCommentLine || lacking > MOST_FORGOTTEN) return true;
  if (run.closers) return false;
  return lacking > 1 || (pieces.at(-2) as Item).closer !== '' || (rest === '' && endsInMidWord(pieces, habits));
}
