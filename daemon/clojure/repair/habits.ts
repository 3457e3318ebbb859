/**
 * How surprising each step of a reading is: that a collection ends here, or goes on with this form. The chances start
 * from the usual shapes, and move towards what the project's own code does in ever more alike places.
 */
import type { Context } from '../analysis/facts';
import type { Resolver } from '../analysis/resolver';
import { standardVar } from '../analysis/standard';
import { read } from '../syntax/reader';
import { add, argumentCount, type Collection, isHidden, open } from './collections';
import { type Item, Kind, mix, piecesOf } from './pieces';
import { type AritiesOf, Shapes } from './shapes';
import { SLOTS } from './usual';

/** How many characters of a project are worth learning from, for the time that it takes. */
export const MOST_LEARNED = 500_000;
/** No step is taken to be rarer than this, as people write odd things. */
const FLOOR = 0.004;
/** How many sightings weigh as much as what was expected without them. */
const TRUST = { ofEnding: 3, ofKind: 6, ofEachWord: 4 };
/** How much each answer counts beside the ending, as they are not independent. */
const WEIGHT = { forKind: 0.8, forLayout: 0.7, forWord: 0.4 };

/** The answer under which a place counts how many different answers it has had. */
const VARIETY = -7;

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

const startsLine = ({ last }: Collection, item: Item): boolean =>
  item.startsLine || (last !== undefined && last.hides > 0 && last.startsLine);

/** Which of the written arguments comes next; -1 for a list's head. */
const placeOf = (collection: Collection): number => argumentCount(collection) - Number(collection.threaded === 'last');

const slotOf = (collection: Collection): string =>
  placeOf(collection) < 0 ? 'h' : cycled(collection.shape.slots, placeOf(collection));

function usualEnding(collection: Collection): number {
  const count = argumentCount(collection);
  if (count < 0) return 0.005;
  const { inexact, last, shape, opener } = collection;
  const chance = inexact ? 0.5 : cycled(shape.endings, count);
  if (last && LEADS_ON.has(last.spelling)) return 0;
  // A keyword late among arguments tends to be the name of an option.
  return opener?.closer === ')' && last?.kind === Kind.Keyword && count > 2 ? chance * 0.6 : chance;
}

function usualKind(collection: Collection, { kind, spelling }: Item): number {
  const slot = slotOf(collection);
  if (spelling === ':as' || spelling === ':refer') return collection.opener?.closer === ')' ? 0 : 0.5;
  const chance = KINDS.get(slot)![kind]!;
  const { last } = collection;
  return last && (slot === 'e' || collection.count > 4)
    ? 0.6 * chance + 0.25 * Number(last.kind === kind) + 0.15 * Number(collection.kindBeforeLast === kind)
    : chance;
}

/** Whether the form before `item` began on an earlier line than it ends on, or than `item` is on. */
const followsLines = ({ last }: Collection, item: Item): boolean =>
  last !== undefined && last.closer !== '' && last.lineStart < item.previousLineStart;

function usualBreak(collection: Collection, item: Item): number {
  const slot = slotOf(collection);
  const isBroken = collection.lineColumn >= 0;
  if (slot === 'h') return 0.005;
  if (followsLines(collection, item)) return 0.95;
  if (slot === '=') return 0.07;
  if (slot !== slot.toLowerCase()) return isBroken ? 0.97 : 0.8;
  if (isBroken) return 0.75;
  return placeOf(collection) === 0 ? 0.04 : collection.last?.closer ? 0.35 : 0.12;
}

const enum Question {
  Ending,
  Kind,
  Break,
  Word,
}

/** The places that are like this one, from the loosest to the closest. */
function placesLike(collection: Collection, question: Question, item: Item | undefined, out: number[]): number {
  const { shape, last, threaded } = collection;
  const count = question === Question.Ending ? argumentCount(collection) : placeOf(collection);
  const position = mix(question, count < 6 ? count : 6 + (count % 2));
  const lastKind = last?.kind ?? -1;
  const lastWord = last?.word ?? 0;
  const family = mix(shape.family, position);
  const own = mix(shape.key, position + 1);
  let n = 0;
  switch (question) {
    case Question.Ending:
      if (!shape.isKnown) out[n++] = mix(family, lastKind);
      if (!shape.isKnown) out[n++] = mix(mix(shape.family, 77), lastWord);
      out[n++] = own;
      out[n++] = mix(own, lastKind + (collection.lineColumn >= 0 ? 16 : 0) + (threaded ? 32 : 0));
      out[n++] = mix(own, lastWord);
      break;
    case Question.Kind:
      out[n++] = mix(family, lastKind);
      out[n++] = own;
      out[n++] = mix(own, lastKind);
      out[n++] = mix(own, lastWord);
      break;
    case Question.Break: {
      const layout =
        Number(collection.lineColumn >= 0) +
        2 * Number(followsLines(collection, item!)) +
        4 * Number(last?.startsLine === true);
      out[n++] = mix(mix(family, layout), item!.closer ? 1 : 0);
      out[n++] = mix(mix(own, layout), item!.kind);
      break;
    }
    case Question.Word:
      out[n++] = mix(mix(shape.family, count < 0 ? -1 : count % 2), item!.kind + 100);
      out[n++] = mix(mix(lastWord, 78), item!.kind);
      out[n++] = mix(own, item!.kind);
      out[n++] = mix(mix(own, lastWord), item!.kind);
  }
  return n;
}

export class Habits {
  readonly shapes: Shapes;
  private readonly places: number[] = [];

  constructor(
    aritiesOf?: AritiesOf,
    private readonly counts = new Map<number, number>(),
  ) {
    this.shapes = new Shapes(aritiesOf);
  }

  /** The same habits, where heads mean what they do in one file. */
  seenFrom(resolver: Resolver, context: Context): Habits {
    const aritiesOf: AritiesOf = (head) => {
      const { namespace, name, definition } = resolver.resolveSymbol(head, context) ?? {};
      if (definition) return definition.arities ?? [];
      return namespace === undefined ? undefined : standardVar(namespace, name!, context.platform)?.arities;
    };
    return new Habits(aritiesOf, this.counts);
  }

  /** Counts what the forms of `text` do, except those that do not read. It may be paused after each form. */
  *learning(text: string): Generator<void, void> {
    for (const form of read(text).forms) {
      if (form.error) continue;
      yield;
      let top = open(undefined, undefined, -1, 0);
      for (const [at, piece] of piecesOf(text, form, 8).entries()) {
        if (piece.type === 'item') {
          if (top.opener && !isHidden(top, piece)) this.learnItem(top, piece);
          top = add(top, piece, at, 0, this.shapes);
        } else {
          for (let left = piece.closers.length; left > 0; left--, top = top.parent!)
            this.count(top, Question.Ending, undefined, 1);
        }
      }
    }
  }

  /** Whether the project has this token anywhere. */
  knows({ kind, word }: Item): boolean {
    return this.counts.has(mix(mix(0, kind), word));
  }

  /** In natural logarithms, as are all surprises. */
  surpriseOfEnd(collection: Collection): number {
    return -Math.log(this.ending(collection));
  }

  surpriseOf(collection: Collection, item: Item): number {
    const breaks = startsLine(collection, item);
    const usualLayout = breaks ? usualBreak(collection, item) : 1 - usualBreak(collection, item);
    const layout = this.chance(collection, Question.Break, item, Number(breaks), usualLayout);
    const kind = this.chance(collection, Question.Kind, item, item.kind, usualKind(collection, item));
    const anywhere = (this.seen(mix(mix(0, item.kind), item.word)) + 0.5) / (this.seen(mix(0, item.kind)) + 100);
    const word = this.chance(collection, Question.Word, item, item.word, anywhere) / anywhere;
    return (
      -Math.log(1 - this.ending(collection)) -
      WEIGHT.forKind * Math.log(Math.max(kind, FLOOR)) -
      WEIGHT.forLayout * Math.log(Math.max(layout, FLOOR)) -
      WEIGHT.forWord * Math.log(word)
    );
  }

  private ending(collection: Collection): number {
    const chance = this.chance(collection, Question.Ending, undefined, 1, usualEnding(collection));
    return Math.min(Math.max(chance, FLOOR), 1 - FLOOR);
  }

  private learnItem(collection: Collection, item: Item): void {
    this.count(collection, Question.Ending, undefined, 0);
    this.count(collection, Question.Break, item, Number(startsLine(collection, item)));
    this.count(collection, Question.Kind, item, item.kind);
    this.count(collection, Question.Word, item, item.word);
    this.note(mix(0, item.kind), item.word);
  }

  private seen(key: number): number {
    return this.counts.get(key) ?? 0;
  }

  private note(place: number, answer: number): void {
    const key = mix(place, answer);
    const before = this.seen(key);
    this.counts.set(place, this.seen(place) + 1);
    this.counts.set(key, before + 1);
    if (before === 0) this.counts.set(mix(place, VARIETY), this.seen(mix(place, VARIETY)) + 1);
  }

  private count(collection: Collection, question: Question, item: Item | undefined, answer: number): void {
    const found = placesLike(collection, question, item, this.places);
    for (let i = 0; i < found; i++) this.note(this.places[i]!, answer);
  }

  private chance(
    collection: Collection,
    question: Question,
    item: Item | undefined,
    answer: number,
    usual: number,
  ): number {
    if (this.counts.size === 0) return usual;
    let chance = usual;
    const found = placesLike(collection, question, item, this.places);
    for (let i = 0; i < found; i++) {
      const place = this.places[i]!;
      const total = this.seen(place);
      if (total === 0) continue;
      const weight =
        question === Question.Word
          ? TRUST.ofEachWord * this.seen(mix(place, VARIETY))
          : question === Question.Ending
            ? TRUST.ofEnding
            : TRUST.ofKind;
      chance = (this.seen(mix(place, answer)) + weight * chance) / (total + weight);
    }
    return chance;
  }
}
