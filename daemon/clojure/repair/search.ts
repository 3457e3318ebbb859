/**
 * A beam search over the readings of a broken form. The openers are taken as written, so a reading is just how many
 * collections close at each run; it pays for the brackets that it changes and for the layout and shapes that result.
 */
import { changeCost, type Lack, lackOf, owedFor, tally } from './changes';
import { add, type Collection, copy, identityOf, isHidden, open } from './collections';
import type { Habits } from './habits';
import { indentCost } from './indentation';
import { cannotClose, isCrowded, isIncomplete, isMisplaced } from './misshapen';
import type { Item, Piece, Run } from './pieces';
import type { Shapes } from './shapes';

export interface RunEdit {
  run: Run;
  closers: string;
  /** Whether the run ends a `(comment …)`, whose closer often has a line of its own. */
  endsComment: boolean;
  /** The index of the run among the pieces. */
  at: number;
  previous: RunEdit | undefined;
  /** How many runs have changed, this one included. */
  count: number;
}

export interface Attempt {
  cost: number;
  /** Whether a form that holds a change is misshapen. */
  misshapen: boolean;
  lastEdit: RunEdit | undefined;
  top: Collection;
  /** The indentation that the first line is taken to have lost. */
  shift: number;
  lacking: Lack;
  /** The least that the changes still needed will cost. */
  owed: number;
}

export interface Options {
  habits: Habits;
  shapes: Shapes;
  /** The indentations that the first line may have lost. */
  shifts: number[];
  /** Readings that cost this much more than one with the same future are of no interest. */
  margin: number;
  /** What a change inside a line costs beyond one at a line's end. */
  midLine: number;
  /** How many runs a reading may change. */
  mostEdits?: number;
  /** To weigh one reading only: how many collections it closes at each run. */
  closing?: Map<Run, number>;
}

const COST = {
  surprise: 1.3,
  misshapen: 4,
  indentation: 1.7,
  topLevelForm: 6,
  sharedTopLevelLine: 8,
  /** The most surprise that counts for a form that starts a line, whose indentation says more. */
  mostForLine: 6,
  crowded: 4,
  /** As in `[ x`, which is what `[] x` leaves. */
  spaceAfterOpener: 7,
  /** An old line whose form is gone, in a new form that was written as closed. */
  adopted: 8,
  lostIndent: 4,
};

const BEAM_WIDTH = 16;
/** Past this many pieces the beam narrows, so that a huge form does not hold the daemon up for long. */
const MANY_PIECES = 4000;
const NARROW_WIDTH = 4;
/** Wide enough for two slips that cancel out in the bracket count. */
const BEAM_COST = 30;
/** How many closers a run may gain or lose; the last one may gain any number. */
const REACH = 4;

const outlook = (reading: Attempt): number => reading.cost + reading.owed;

const holdsEdit = (collection: Collection, edit: RunEdit | undefined): boolean =>
  edit !== undefined && edit.at > collection.openedAt;

const wasReopened = (collection: Collection, edit: RunEdit | undefined): boolean =>
  holdsEdit(collection, edit) && edit!.closers.length < edit!.run.closers.length;

function takeItem(reading: Attempt, item: Item, at: number, { habits, shapes }: Options): void {
  const { top } = reading;
  // The old text's indentation says nothing new where it stayed in its form, and is stale where that form is gone.
  const isExplained = item.wasIn === 'gone' || (item.wasIn !== undefined && item.wasIn === top.opener);
  if (item.startsLine) reading.cost += isExplained ? 0 : COST.indentation * indentCost(top, item, reading.shift);
  else if (!top.opener && top.count > 0) {
    reading.cost += COST.sharedTopLevelLine;
    // Loose tokens at the top level are what a lost opener leaves.
    if (!item.closer || !top.last?.closer) reading.misshapen = true;
  }
  if (top.opener && !isHidden(top, item)) {
    reading.cost +=
      COST.surprise * Math.min(habits.surpriseOf(top, item), item.startsLine ? COST.mostForLine : Infinity);
    if (item.wasIn === 'gone' && item.startsLine && wasReopened(top, reading.lastEdit)) reading.cost += COST.adopted;
    if (isCrowded(top, item)) reading.cost += COST.crowded;
    if (isMisplaced(top, item) && item.wasIn !== top.opener) {
      reading.cost += COST.misshapen;
      reading.misshapen ||= holdsEdit(top, reading.lastEdit);
    }
  } else if (!top.opener) reading.cost += COST.topLevelForm;
  reading.top = add(top, item, at, item.onFirstLine ? reading.shift : 0, shapes);
}

/** The fewest and the most collections that `reading` may close at `run`. */
function reachOf(
  { top, lacking }: Attempt,
  run: Run,
  following: Item | undefined,
  { closing }: Options,
): [number, number] {
  const given = closing?.get(run);
  if (given !== undefined) return [given, given];
  if (!following) return [0, Infinity];
  const written = run.closers.length;
  if (written > 0 || run.endsLine) return [written - REACH, written + REACH];
  if (!top.opener) return [0, 0];
  return [0, lacking[top.opener.closer]! > 0 || isMisplaced(top, following) ? 2 : 0];
}

/** Adds to `next` each way in which `reading` can pass `run`, unless its outlook is worse than `ceiling`. */
function takeRun(
  reading: Attempt,
  run: Run,
  at: number,
  following: Item | undefined,
  ceiling: number,
  options: Options,
  next: Attempt[],
): void {
  const written = run.closers;
  const [fewest, most] = reachOf(reading, run, following, options);
  const { opener, last } = reading.top;
  const leftOpen = opener && !last && !written && !run.endsLine ? COST.spaceAfterOpener : 0;
  if (most === 0 && !written) {
    reading.cost += leftOpen;
    return void next.push(reading);
  }
  const count = (reading.lastEdit?.count ?? 0) + 1;
  let { top, cost } = reading;
  let closers = '';
  let incomplete = false;
  let incompleteEdited = false;
  let endsComment = false;
  for (;;) {
    const fits = following ? closers.length >= fewest : !top.parent;
    if (fits && closers === written) {
      const { lastEdit, shift, lacking, owed } = reading;
      next.push({
        cost: cost + leftOpen,
        misshapen: reading.misshapen || incompleteEdited,
        lastEdit,
        top: copy(top),
        shift,
        lacking,
        owed,
      });
    } else if (fits && count <= (options.mostEdits ?? Infinity) && (closers || !run.separatesTokens)) {
      const lacking = tally(reading.lacking, written, closers);
      const owed = owedFor(lacking);
      const total = cost + changeCost(run, closers) + (run.endsLine ? 0 : options.midLine);
      if (!following || total + owed <= ceiling) {
        const lastEdit = { run, closers, endsComment, at, previous: reading.lastEdit, count };
        const misshapen = reading.misshapen || incomplete;
        next.push({ cost: total, misshapen, lastEdit, top: copy(top), shift: reading.shift, lacking, owed });
      }
    }
    if (!top.parent || cannotClose(top) || (following && closers.length === most)) return;
    cost += COST.surprise * options.habits.surpriseOfEnd(top);
    if (isIncomplete(top)) {
      cost += COST.misshapen;
      incomplete = true;
      incompleteEdited ||= holdsEdit(top, reading.lastEdit);
    }
    endsComment = top.head === 'comment';
    closers += top.opener!.closer;
    top = top.parent;
  }
}

/** Keeps the best readings. Of those with the same future, only rivals within the margin can matter. */
function prune(readings: Attempt[], margin: number, width: number): Attempt[] {
  if (readings.length < 2) return readings;
  readings.sort((a, b) => outlook(a) - outlook(b));
  const kept: Attempt[] = [];
  const identities: number[] = [];
  for (const reading of readings) {
    if (kept.length === width || outlook(reading) > outlook(readings[0]!) + BEAM_COST) break;
    const identity = identityOf(reading.top) + reading.shift;
    const twin = identities.indexOf(identity);
    if (twin >= 0 && outlook(reading) >= outlook(kept[twin]!) + margin) continue;
    kept.push(reading);
    identities.push(identity);
  }
  return kept;
}

/** The complete readings of `pieces`, cheapest first. */
export function search(pieces: Piece[], options: Options): Attempt[] {
  const lacking = lackOf(pieces);
  const width = pieces.length > MANY_PIECES ? NARROW_WIDTH : BEAM_WIDTH;
  const column = pieces[0]?.type === 'item' ? pieces[0].column : 0;
  let readings = [0, ...options.shifts].map((shift): Attempt => ({
    cost: shift === 0 ? 0 : COST.lostIndent,
    misshapen: false,
    lastEdit: undefined,
    top: open(undefined, undefined, -1, column + shift),
    shift,
    lacking,
    owed: owedFor(lacking),
  }));

  for (const [at, piece] of pieces.entries()) {
    if (piece.type === 'item') {
      for (const reading of readings) takeItem(reading, piece, at, options);
      continue;
    }
    readings = prune(readings, options.margin, width);
    const next: Attempt[] = [];
    const ceiling = options.closing || !readings[0] ? Infinity : outlook(readings[0]) + BEAM_COST;
    const following = pieces[at + 1] as Item | undefined;
    for (const reading of readings) takeRun(reading, piece, at, following, ceiling, options, next);
    readings = next;
  }
  return readings.filter(({ top }) => !top.parent).sort((a, b) => a.cost - b.cost);
}
