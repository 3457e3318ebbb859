/** Counts how a project's code answers four questions about each collection, in places that are more or less alike. */
import { argumentCount, type Collection } from './collections';
import { followsLines, nextArgument } from './expected';
import { type Item, mix } from './pieces';

/** Hashes of the places like one, from the loosest likeness to the closest. */
export type Places = number[];

/** Keeps the hashes of different questions and likenesses apart. */
const enum Salt {
  Ending = 1,
  Kind,
  Break,
  Word,
  EndingAfterWord,
  WordInFamily,
  WordAfterWord,
  WordAnywhere,
  Variety,
}

/** Keeps the count of an answer apart from a closer place that was made with the same number. */
const SPREAD = 0x1234567;

/** Far into a collection, only odd or even matters. */
const positionOf = (salt: Salt, argument: number): number => mix(salt, argument < 6 ? argument : 6 + (argument % 2));
const flags = (a: boolean, b: boolean, c = false): number => Number(a) + 2 * Number(b) + 4 * Number(c);

/** Does the collection end here? */
export function placesOfEnding(collection: Collection): Places {
  const { shape, last, threaded, lineColumn } = collection;
  const position = positionOf(Salt.Ending, argumentCount(collection));
  const [lastKind, lastWord] = [last?.kind ?? -1, last?.word ?? 0];
  const own = mix(shape.key, position + 1);
  const places = [own, mix(mix(own, lastKind), flags(lineColumn >= 0, threaded !== undefined)), mix(own, lastWord)];
  if (shape.isKnown) return places;
  return [
    mix(mix(shape.family, position), lastKind),
    mix(mix(shape.family, Salt.EndingAfterWord), lastWord),
    ...places,
  ];
}

/** What kind of form comes next? */
export function placesOfKind(collection: Collection): Places {
  const { shape, last } = collection;
  const position = positionOf(Salt.Kind, nextArgument(collection));
  const lastKind = last?.kind ?? -1;
  const own = mix(shape.key, position + 1);
  return [mix(mix(shape.family, position), lastKind), own, mix(own, lastKind), mix(own, last?.word ?? 0)];
}

/** Does that form start a line? */
export function placesOfBreak(collection: Collection, item: Item): Places {
  const { shape, last, lineColumn } = collection;
  const layout = flags(lineColumn >= 0, followsLines(collection, item), last?.startsLine);
  const position = mix(positionOf(Salt.Break, nextArgument(collection)), layout);
  return [mix(mix(shape.family, position), Number(item.closer !== '')), mix(mix(shape.key, position + 1), item.kind)];
}

/** Which form of its kind is it? */
export function placesOfWord(collection: Collection, { kind }: Item): Places {
  const { shape, last } = collection;
  const argument = nextArgument(collection);
  const lastWord = last?.word ?? 0;
  const own = mix(mix(shape.key, positionOf(Salt.Word, argument)), kind);
  const inFamily = mix(mix(shape.family, mix(Salt.WordInFamily, argument % 2)), kind);
  return [inFamily, mix(mix(lastWord, Salt.WordAfterWord), kind), own, mix(own, lastWord)];
}

export const anywhere = ({ kind }: Item): number => mix(Salt.WordAnywhere, kind);

export class Sightings {
  private readonly counts = new Map<number, number>();

  total(place: number): number {
    return this.counts.get(place) ?? 0;
  }

  of(place: number, answer: number): number {
    return this.total(mix(place + SPREAD, answer));
  }

  /** How many different answers the place has had. */
  variety(place: number): number {
    return this.total(mix(place + SPREAD, -Salt.Variety));
  }

  add(places: Places, answer: number): void {
    for (const place of places) {
      this.increase(place);
      if (this.increase(mix(place + SPREAD, answer)) === 1) this.increase(mix(place + SPREAD, -Salt.Variety));
    }
  }

  /** Moves `expected` towards what each place has seen, as far as its sightings outweigh `weightOf` it. */
  chance(places: Places, answer: number, expected: number, weightOf: (place: number) => number): number {
    let chance = expected;
    for (const place of places) {
      const total = this.total(place);
      if (total === 0) continue;
      const weight = weightOf(place);
      chance = (this.of(place, answer) + weight * chance) / (total + weight);
    }
    return chance;
  }

  private increase(key: number): number {
    const count = this.total(key) + 1;
    this.counts.set(key, count);
    return count;
  }
}
