/**
 * A beam search over the readings of a broken form. The openers are taken as written, so a reading is just how many
 * collections close at each run; it pays for the brackets that it changes and for the layout and shapes that result.
 */
import { copyFrame, identityOf, indentCost, openFrame, type Frame } from './frames';
import { cannotClose, isCrowded, isIncomplete, isMisplaced, isPointless, mayEndBefore, vectorRole } from './shapes';
import type { Item, Run, Step } from './steps';

export interface RunEdit {
  run: Run;
  closers: string;
  /** Whether the run ends a `(comment …)`, whose closer often has a line of its own. */
  endsComment: boolean;
  /** The index of the run among the steps. */
  at: number;
  previous: RunEdit | undefined;
}

export interface Reading {
  cost: number;
  /** Whether a form that holds a change is misshapen. */
  doubtful: boolean;
  lastEdit: RunEdit | undefined;
  top: Frame;
  /** The indentation that the first line is taken to have lost. */
  shift: number;
  /** For each of `)`, `]` and `}`, how many the whole form still lacks; negative when it has too many. */
  lacking: readonly number[];
  /** The least that the changes still needed will cost. */
  owed: number;
}

/** Readings closer than this in cost are equally plausible. */
export const MARGIN = 3;

const COST = {
  change: 7,
  furtherChange: 6,
  midLine: 5,
  emptiedCollection: 5,
  emptiedCall: 3,
  /** Enough to tie with a change in mid-line, but not to lose to one. */
  pointless: 6,
  misshapen: 8,
  crowded: 8,
  sharedTopLevelLine: 8,
  lostIndent: 4,
};

const BEAM_WIDTH = 10;
/** Wide enough for two slips that cancel out in the bracket count. */
const BEAM_COST = 18;
/** How many closers a run may gain or lose; the last one may gain any number. */
const REACH = 4;

const kindOf = (closers: string, at: number): number => (closers[at] === ')' ? 0 : closers[at] === ']' ? 1 : 2);

const outlook = (reading: Reading): number => reading.cost + reading.owed;

function owedFor(lacking: readonly number[]): number {
  let missing = 0;
  let extra = 0;
  for (const count of lacking) {
    if (count > 0) missing += count;
    else extra -= count;
  }
  return Math.max(missing, extra) * COST.furtherChange;
}

function tally(lacking: readonly number[], removed: string, added: string): number[] {
  const result = lacking.slice();
  for (let at = 0; at < removed.length; at++) result[kindOf(removed, at)]!++;
  for (let at = 0; at < added.length; at++) result[kindOf(added, at)]!--;
  return result;
}

/** How many slips turn `wanted` into `written`, if that is at most `limit`; otherwise more than `limit`. */
function slipsBetween(written: string, wanted: string, limit: number, i = 0, j = 0): number {
  while (i < written.length && written[i] === wanted[j]) {
    i++;
    j++;
  }
  const difference = Math.abs(written.length - i - (wanted.length - j));
  if (i === written.length || j === wanted.length || difference > limit) return difference;
  if (limit === 0) return 1;
  const transposed = written[i] === wanted[j + 1] && written[i + 1] === wanted[j];
  const skip = transposed ? 2 : 1;
  return (
    1 +
    Math.min(
      slipsBetween(written, wanted, limit - 1, i + skip, j + skip),
      slipsBetween(written, wanted, limit - 1, i + 1, j),
      slipsBetween(written, wanted, limit - 1, i, j + 1),
    )
  );
}

function changeCost(run: Run, closers: string): number {
  const slips = slipsBetween(run.closers, closers, 2);
  return COST.change + (slips - 1) * COST.furtherChange + (run.endsLine ? 0 : COST.midLine);
}

/** The cost of leaving `frame` empty, or a call with no arguments, where no closer was written. */
function emptyingCost({ count, head, opener }: Frame, run: Run): number {
  if (count === 0) return head === '[parameters]' ? 0 : COST.emptiedCollection;
  return count === 1 && !run.endsLine && opener?.closer === ')' ? COST.emptiedCall : 0;
}

const holdsEdit = (frame: Frame, edit: RunEdit | undefined): boolean => edit !== undefined && edit.at > frame.openedAt;

function takeItem(reading: Reading, item: Item, at: number): void {
  const frame = reading.top;
  const shift = item.onFirstLine ? reading.shift : 0;
  const column = item.column + shift;
  if (item.startsLine) {
    reading.cost += indentCost(frame, item, reading.shift);
    frame.lineColumn = column;
  } else if (!frame.opener && frame.count > 0) {
    reading.cost += COST.sharedTopLevelLine;
    // Loose tokens at the top level are what a lost opener leaves.
    if (!item.closer || !frame.last?.closer) reading.doubtful = true;
  }

  const isList = frame.opener?.closer === ')';
  if (frame.alignColumn < 0 && frame.count === (isList ? 1 : 0)) frame.alignColumn = column;
  let role = '';
  frame.hidden += item.hides;
  if (frame.hidden > 0) frame.hidden--;
  else {
    if (item.spelling.startsWith('#?')) frame.holdsConditional = frame.inexact = true;
    else if (item.prefix.startsWith('~@')) frame.inexact = true;
    if (isMisplaced(frame, item)) {
      reading.cost += COST.misshapen;
      reading.doubtful ||= holdsEdit(frame, reading.lastEdit);
    }
    if (isCrowded(frame, item)) reading.cost += COST.crowded;
    if (frame.count++ === 0 && isList && !item.closer && !item.prefix) frame.head = item.spelling;
    if (item.closer === ']') role = vectorRole(frame, item);
  }
  frame.last = item;
  if (item.closer) {
    reading.top = openFrame(frame, item, at, shift);
    reading.top.head = role;
  }
}

/** Adds to `next` each way in which `reading` can pass `run`, unless its outlook is worse than `ceiling`. */
function takeRun(
  reading: Reading,
  run: Run,
  at: number,
  following: Item | undefined,
  ceiling: number,
  next: Reading[],
): void {
  const written = run.closers;
  const isLast = !following;
  const most =
    written || run.endsLine || isLast ? written.length + REACH : Number(mayEndBefore(reading.top, following));
  if (most === 0) {
    next.push(reading);
    return;
  }
  let frame = reading.top;
  let closers = '';
  let cost = reading.cost;
  let incomplete = false;
  let incompleteEdited = false;
  let endsComment = false;
  for (;;) {
    const fits = isLast ? !frame.parent : closers.length >= written.length - REACH;
    if (fits && closers === written) {
      const doubtful = reading.doubtful || incompleteEdited;
      const { lastEdit, shift, lacking, owed } = reading;
      next.push({ cost, doubtful, lastEdit, top: copyFrame(frame), shift, lacking, owed });
    } else if (fits && (closers || !run.separatesTokens) && (isLast || cost + COST.change <= ceiling)) {
      const lacking = tally(reading.lacking, written, closers);
      const owed = owedFor(lacking);
      const total = cost + changeCost(run, closers);
      if (isLast || total + owed <= ceiling) {
        const lastEdit = { run, closers, endsComment, at, previous: reading.lastEdit };
        const doubtful = reading.doubtful || incomplete;
        next.push({ cost: total, doubtful, lastEdit, top: copyFrame(frame), shift: reading.shift, lacking, owed });
      }
    }
    if (!frame.parent || cannotClose(frame) || (closers.length === most && !isLast)) return;
    if (!written) cost += emptyingCost(frame, run);
    if (isPointless(frame)) cost += COST.pointless;
    if (isIncomplete(frame)) {
      cost += COST.misshapen;
      incomplete = true;
      incompleteEdited ||= holdsEdit(frame, reading.lastEdit);
    }
    endsComment = frame.head === 'comment';
    closers += frame.opener!.closer;
    frame = frame.parent;
  }
}

/** Keeps the best readings. Of those with the same future, only rivals within the margin can matter. */
function prune(readings: Reading[]): Reading[] {
  readings.sort((a, b) => outlook(a) - outlook(b));
  const kept: Reading[] = [];
  const identities: number[] = [];
  for (const reading of readings) {
    if (kept.length === BEAM_WIDTH || outlook(reading) > outlook(readings[0]!) + BEAM_COST) break;
    const identity = identityOf(reading.top) + reading.shift;
    const twin = identities.indexOf(identity);
    if (twin >= 0 && outlook(reading) >= outlook(kept[twin]!) + MARGIN) continue;
    kept.push(reading);
    identities.push(identity);
  }
  return kept;
}

/** The complete readings of `steps`, cheapest first. `shifts` are the indentations that the first line may have lost. */
export function search(steps: Step[], shifts: number[]): Reading[] {
  let lacking = [0, 0, 0];
  for (const step of steps) {
    if (step.type === 'run') lacking = tally(lacking, '', step.closers);
    else if (step.closer) lacking[kindOf(step.closer, 0)]!++;
  }
  const margin = steps[0]?.type === 'item' ? steps[0].column : 0;
  let readings = [0, ...shifts].map((shift): Reading => ({
    cost: shift === 0 ? 0 : COST.lostIndent,
    doubtful: false,
    lastEdit: undefined,
    top: openFrame(undefined, undefined, -1, margin + shift),
    shift,
    lacking,
    owed: owedFor(lacking),
  }));

  for (const [at, step] of steps.entries()) {
    if (step.type === 'item') {
      for (const reading of readings) takeItem(reading, step, at);
      continue;
    }
    if (step.closers || step.endsLine || readings.length > 2 * BEAM_WIDTH) readings = prune(readings);
    const next: Reading[] = [];
    const ceiling = readings.reduce((best, reading) => Math.min(best, outlook(reading)), Infinity) + BEAM_COST;
    for (const reading of readings) takeRun(reading, step, at, steps[at + 1] as Item | undefined, ceiling, next);
    readings = next;
  }
  return readings.filter(({ top }) => !top.parent).sort((a, b) => a.cost - b.cost);
}
