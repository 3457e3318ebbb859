/** The plausible repairs of one broken form, and any reason not to trust the best of them. */
import type { Span } from '../syntax/reader';
import type { Splice } from '../syntax/splice';
import { closingByParinfer } from './by-parinfer';
import { changesNeeded, lackOf } from './changes';
import { breaksOff, changesUntouched, DOUBTS, lacksAllClosers, markUntouched, mayOutliveOpener } from './doubts';
import type { Habits } from './habits';
import { withoutIntact } from './intact';
import { compareWithOld } from './old-text';
import { type Piece, piecesOf } from './pieces';
import { hasLostQuote } from './regions';
import { type Attempt, search } from './search';
import type { Shapes } from './shapes';
import { splicesOf } from './splices';

export interface Weighing {
  habits: Habits;
  shapes: Shapes;
  /** The forms that the text replaces. */
  oldPieces: (tabWidth: number) => Piece[];
  within: Span[] | undefined;
  forWriting: boolean;
}

export interface Candidate {
  splices: Splice[];
  cost: number;
  misshapen: boolean;
}

export interface Choice {
  /** The best first. */
  candidates: Candidate[];
  doubt?: string;
}

export const MAX_CANDIDATES = 3;
const TAB_WIDTHS = [8, 4, 2];
/** By how much the best reading must beat the next. A lone slip in text that is only shown needs less. */
const MARGIN = { sure: 4, shown: 1 };
/** Most slips are at a line's end. What is written must not lean on that, as it would be wrong for all the others. */
const MID_LINE = { midShown: 5, midWritten: 1 };

/** How far the first line may have been indented, given that the other lines align with something on it. */
function possibleShifts(pieces: Piece[]): number[] {
  const items = pieces.filter((piece) => piece.type === 'item');
  let leftmost = Infinity;
  for (const item of items) if (item.startsLine && !item.onFirstLine) leftmost = Math.min(leftmost, item.column);
  const anchors = items.slice(0, 3).flatMap((item) => (item.onFirstLine ? [item.column] : []));
  const shifts = new Set([2, ...anchors].map((anchor) => leftmost - anchor));
  return [...shifts].filter((shift) => shift > 0 && shift < Infinity);
}

interface Weighed {
  readings: Attempt[];
  doubt?: string;
}

function weigh(text: string, span: Span, tabWidth: number, weighing: Weighing): Weighed {
  const { habits, shapes, within, forWriting } = weighing;
  const pieces = piecesOf(text, span, tabWidth);
  const oldGoesOn = compareWithOld(pieces, weighing.oldPieces(tabWidth));
  if (within) markUntouched(text, pieces, within);
  const options = {
    habits,
    shapes,
    margin: MARGIN.sure,
    midLine: forWriting ? MID_LINE.midWritten : MID_LINE.midShown,
    shifts: span.start === 0 ? possibleShifts(pieces) : [],
  };
  const searched = withoutIntact(pieces);
  const closing = closingByParinfer(text, span, pieces);
  const [byParinfer] = closing ? search(searched, { ...options, closing }) : [];
  const lacksAll = lacksAllClosers(pieces);
  const readings =
    lacksAll && byParinfer && !byParinfer.misshapen
      ? [byParinfer]
      : search(searched, options)
          .concat(byParinfer ?? [])
          .sort((a, b) => a.cost - b.cost);

  const [best] = readings;
  if (!best || !forWriting) return { readings };
  if (lacksAll) return { readings, doubt: DOUBTS.noClosers };
  const mostEdits = Math.max(changesNeeded(lackOf(pieces)), 1);
  // Either two slips cancel out, or the code is badly indented.
  const [thrifty] = (best.lastEdit?.count ?? 0) > mostEdits ? search(searched, { ...options, mostEdits }) : [];
  if (thrifty) return { readings: [best, { ...thrifty, cost: best.cost }], doubt: DOUBTS.needless };
  if (mayOutliveOpener(pieces, best)) return { readings, doubt: DOUBTS.openerGone };
  // A patch that takes a form's last lines away says so itself.
  if (breaksOff(text, pieces, best, habits, oldGoesOn && !within)) return { readings, doubt: DOUBTS.brokenOff };
  return { readings, doubt: changesUntouched(best) ? DOUBTS.outside : undefined };
}

export function choiceFor(text: string, span: Span, weighing: Weighing): Choice {
  if (hasLostQuote(text, span)) return { candidates: [] };
  const tabWidths = text.slice(span.start, span.end).includes('\t') ? TAB_WIDTHS : TAB_WIDTHS.slice(0, 1);
  const weighed = tabWidths.map((tabWidth) => weigh(text, span, tabWidth, weighing));
  const readings = weighed.flatMap((one) => one.readings).sort((a, b) => a.cost - b.cost);
  const [best] = readings;
  if (!best) return { candidates: [] };

  const margin = weighing.forWriting || best.lastEdit?.previous ? MARGIN.sure : MARGIN.shown;
  // A misshapen winner is refused anyway, so a more distant rival is worth showing beside it.
  const limit = best.cost + (best.misshapen ? 2 * MARGIN.sure : margin);
  const candidates = new Map<string, Candidate>();
  for (const { cost, misshapen, lastEdit } of readings) {
    if (cost >= limit || candidates.size === MAX_CANDIDATES) break;
    const splices = splicesOf(lastEdit);
    const key = JSON.stringify(splices);
    if (!candidates.has(key)) candidates.set(key, { splices, cost, misshapen });
  }
  const { doubt } = weighed.find((one) => one.readings[0] === best)!;
  return { candidates: [...candidates.values()], doubt: doubt ?? (candidates.size > 1 ? DOUBTS.tie : undefined) };
}
