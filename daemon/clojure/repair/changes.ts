/** What it costs a reading to differ from the closers as they were written. */
import type { Piece, Run } from './pieces';

const COST = {
  change: 11,
  furtherChange: 10,
  /** To or from what the old text has in that place, inside a line and at its end. */
  restored: { inside: -9, atEnd: -5 },
  departed: { inside: 12, atEnd: 4 },
  untouched: 6,
};

/** For each closer, how many the whole form still lacks; negative when it has too many. */
export type Lack = Readonly<Record<string, number>>;

export function tally(lacking: Lack, removed: string, added: string): Lack {
  const result: Record<string, number> = { ')': lacking[')']!, ']': lacking[']']!, '}': lacking['}']! };
  for (const closer of removed) result[closer]!++;
  for (const closer of added) result[closer]!--;
  return result;
}

export function lackOf(pieces: Piece[]): Lack {
  let [opened, closed] = ['', ''];
  for (const piece of pieces) {
    if (piece.type === 'run') closed += piece.closers;
    else opened += piece.closer;
  }
  return tally({ ')': 0, ']': 0, '}': 0 }, opened, closed);
}

/** The fewest changes that make up for `lacking`. */
export function changesNeeded(lacking: Lack): number {
  let missing = 0;
  let extra = 0;
  for (const count of [lacking[')']!, lacking[']']!, lacking['}']!]) {
    if (count > 0) missing += count;
    else extra -= count;
  }
  return Math.max(missing, extra);
}

export const owedFor = (lacking: Lack): number => changesNeeded(lacking) * COST.furtherChange;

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

export function changeCost({ closers: written, endsLine, was, untouched }: Run, closers: string): number {
  const slips = slipsBetween(written, closers, 2);
  const place = endsLine ? 'atEnd' : 'inside';
  return (
    COST.change +
    (slips - 1) * COST.furtherChange +
    (was === closers ? COST.restored[place] : was === written ? COST.departed[place] : 0) +
    (untouched ? COST.untouched : 0)
  );
}
