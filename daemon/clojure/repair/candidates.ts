/** The plausible repairs of one broken form, and any reason not to trust the best of them. */
import { skipTrivia } from '../syntax/lexer';
import type { Span } from '../syntax/reader';
import type { Splice } from '../syntax/splice';
import type { Habits } from './habits';
import { withoutIntact } from './intact';
import { compareWithOld } from './old-text';
import { closingByParinfer } from './by-parinfer';
import { type Item, Kind, type Piece, piecesOf } from './pieces';
import { hasLostQuote } from './regions';
import { type Reading, search } from './search';
import { splicesOf } from './splices';

export interface Weighing {
  habits: Habits;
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
/** By how much the best reading must beat the next. What goes into a file has to be surer than what is only shown. */
const MARGIN = { shown: 1, written: 3.5 };

/** Most slips are at a line's end. An edit knows its project, and so needs that guess less. */
const MID_LINE = { midShown: 5, midWritten: 2 };

const DOUBTS = {
  tie: 'More than one repair is plausible.',
  noClosers: 'It has no closers at all, so only its indentation says what it means.',
  brokenOff: 'It seems to break off before its end.',
  outside: 'The edit unbalances the form, and the likeliest repair lies outside what it wrote.',
};

/** How far the first line may have been indented, given that the other lines align with something on it. */
function possibleShifts(items: Item[]): number[] {
  let leftmost = Infinity;
  for (const item of items) if (item.startsLine && !item.onFirstLine) leftmost = Math.min(leftmost, item.column);
  const anchors = items.slice(0, 3).flatMap((item) => (item.onFirstLine ? [item.column] : []));
  const shifts = new Set([2, ...anchors].map((anchor) => leftmost - anchor));
  return [...shifts].filter((shift) => shift > 0 && shift < Infinity);
}

function markUntouched(text: string, pieces: Piece[], within: Span[]): void {
  for (const [at, run] of pieces.entries()) {
    if (run.type !== 'run') continue;
    const closed = Math.max(run.start, (run.offsets.at(-1) ?? 0) + 1);
    const next = skipTrivia(text, closed, text.length);
    // Past a form's end, a deletion may have taken its closers, but new text belongs to the next form.
    const reach = ({ start, end }: Span): number => (start === end || at + 1 < pieces.length ? next : closed);
    run.untouched = !within.some((span) => span.start <= reach(span) && span.end >= run.start);
  }
}

interface Weighed {
  readings: Reading[];
  doubt?: string;
}

/** Whether the text stops in a way that a forgotten closer does not explain. */
function breaksOff(text: string, pieces: Piece[], best: Reading, habits: Habits, oldGoesOn: boolean): boolean {
  const { run, closers } = best.lastEdit ?? {};
  if (!run || run !== pieces.at(-1) || closers!.length <= run.closers.length) return false;
  if (/[^\s)\]}]/.test(text.slice(run.start))) return false;
  if (oldGoesOn) return true;
  if (run.closers) return false;
  const last = pieces.at(-2) as Item;
  if (last.closer || closers!.length > 1) return true;
  if (last.kind !== Kind.Symbol && last.kind !== Kind.Keyword) return false;
  const isRepeated = pieces.some((piece) => piece !== last && piece.type === 'item' && piece.word === last.word);
  return !isRepeated && !habits.knows(last) && run.start === text.length;
}

function weigh(text: string, span: Span, tabWidth: number, margin: number, weighing: Weighing): Weighed {
  const { habits, within, forWriting } = weighing;
  const pieces = piecesOf(text, span, tabWidth);
  const items = pieces.filter((piece) => piece.type === 'item');
  const oldGoesOn = compareWithOld(pieces, weighing.oldPieces(tabWidth));
  if (within) markUntouched(text, pieces, within);
  const options = {
    habits,
    margin,
    midLine: forWriting ? MID_LINE.midWritten : MID_LINE.midShown,
    shifts: span.start === 0 ? possibleShifts(items) : [],
  };
  const closing = closingByParinfer(text, span, pieces);
  const searched = withoutIntact(pieces);
  const [byParinfer] = closing ? search(searched, { ...options, closing }) : [];

  const hasClosers = pieces.some((piece) => piece.type === 'run' && piece.closers);
  const lacksAll = !hasClosers && items.filter(({ closer }) => closer).length > 1;
  if (lacksAll && byParinfer && !byParinfer.misshapen) {
    return { readings: [byParinfer], doubt: forWriting ? DOUBTS.noClosers : undefined };
  }
  const readings = search(searched, options)
    .concat(byParinfer ?? [])
    .sort((a, b) => a.cost - b.cost);
  const [best] = readings;
  if (!best || !forWriting) return { readings };
  if (lacksAll) return { readings, doubt: DOUBTS.noClosers };
  if (breaksOff(text, pieces, best, habits, oldGoesOn && !within)) return { readings, doubt: DOUBTS.brokenOff };
  for (let edit = best.lastEdit; edit; edit = edit.previous) {
    if (edit.run.untouched) return { readings, doubt: DOUBTS.outside };
  }
  return { readings };
}

export function choiceFor(text: string, span: Span, weighing: Weighing): Choice {
  if (hasLostQuote(text, span)) return { candidates: [] };
  const margin = weighing.forWriting ? MARGIN.written : MARGIN.shown;
  const tabWidths = text.slice(span.start, span.end).includes('\t') ? TAB_WIDTHS : TAB_WIDTHS.slice(0, 1);
  const weighed = tabWidths.map((tabWidth) => weigh(text, span, tabWidth, margin, weighing));
  const readings = weighed.flatMap((one) => one.readings).sort((a, b) => a.cost - b.cost);
  const [best] = readings;
  if (!best) return { candidates: [] };

  // A misshapen winner is refused anyway, so a more distant rival is worth showing beside it.
  const limit = best.cost + (best.misshapen ? 2 * MARGIN.written : margin);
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
