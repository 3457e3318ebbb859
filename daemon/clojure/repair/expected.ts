/** The chances of what comes next in a collection, by the usual shapes alone. */
import { argumentCount, type Collection } from './collections';
import { type Item, Kind } from './pieces';
import { SLOTS } from './usual';

/** Tokens that hardly ever end a collection. */
const LEADS_ON = new Set(['&', ':as', ':refer', ':keys', ':or']);

const KINDS = new Map(
  Object.entries(SLOTS).flatMap(([letter, weights]) => {
    const total = weights.reduce((sum, weight) => sum + weight);
    const chances = weights.map((weight) => weight / total);
    return [letter, letter.toUpperCase()].map((slot) => [slot, chances] as const);
  }),
);

/** The element of `row` for `index`, where the last two repeat. */
const cycled = <T>(row: ArrayLike<T>, index: number): T =>
  row[index < row.length ? index : row.length - 2 + ((index - row.length) % 2)]!;

/** Which argument the next form is; -1 for a list's head. */
export const nextArgument = (collection: Collection): number =>
  argumentCount(collection) - Number(collection.threaded === 'last');

function nextSlot(collection: Collection): string {
  const argument = nextArgument(collection);
  return argument < 0 ? 'h' : cycled(collection.shape.slots, argument);
}

/** Whether the form before `item` has several lines. */
export const followsLines = ({ last }: Collection, item: Item): boolean =>
  last !== undefined && last.closer !== '' && last.lineStart < item.previousLineStart;

/** That the collection ends here. */
export function expectedEnding(collection: Collection): number {
  const { inexact, last, shape, opener } = collection;
  const count = argumentCount(collection);
  if (count < 0 || (last && LEADS_ON.has(last.spelling))) return 0;
  const chance = inexact ? 0.5 : cycled(shape.endings, count);
  const mayNameOption = opener?.closer === ')' && last?.kind === Kind.Keyword && count > 2;
  return mayNameOption ? chance * 0.6 : chance;
}

/** That its next form is of the kind of `item`. */
export function expectedKind(collection: Collection, { kind, spelling }: Item): number {
  const { opener, last, kindBeforeLast, count } = collection;
  const slot = nextSlot(collection);
  if (spelling === ':as' || spelling === ':refer') return opener?.closer === ')' || slot === 'y' ? 0 : 0.5;
  const chance = KINDS.get(slot)![kind]!;
  if (!last || (slot !== 'e' && count <= 4)) return chance;
  // A long series tends to go on as it went, in single forms or in pairs.
  return 0.6 * chance + 0.25 * Number(last.kind === kind) + 0.15 * Number(kindBeforeLast === kind);
}

/** That its next form starts a line. */
export function expectedBreak(collection: Collection, item: Item): number {
  const slot = nextSlot(collection);
  const hasLines = collection.lineColumn >= 0;
  if (slot === 'h') return 0.005;
  if (followsLines(collection, item)) return 0.95;
  if (slot === '=') return 0.07;
  if (slot !== slot.toLowerCase()) return hasLines ? 0.97 : 0.8;
  if (hasLines) return 0.75;
  if (nextArgument(collection) === 0) return 0.04;
  return collection.last?.closer ? 0.35 : 0.12;
}
