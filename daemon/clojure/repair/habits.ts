/**
 * How surprising each step of a reading is: that a collection ends here, or goes on with this form. The chances start
 * from the usual shapes, and move towards what the project's own code does in ever more alike places.
 */
import { read } from '../syntax/reader';
import { coreArities, type Destination } from './arities';
import { add, type Collection, isHidden, open } from './collections';
import { expectedBreak, expectedEnding, expectedKind } from './expected';
import { type Item, piecesOf } from './pieces';
import { Shapes } from './shapes';
import { anywhere, placesOfBreak, placesOfEnding, placesOfKind, placesOfWord, Sightings } from './sightings';

/** How many characters of a project are worth learning from, for the time that it takes. */
export const MOST_LEARNED = 500_000;
/** No step is taken to be rarer than this, as people write odd things. */
const FLOOR = 0.004;
/** How many sightings weigh as much as what was expected without them. */
const TRUST = { ofEnding: 3, ofKind: 6, ofEachWord: 4 };
/** How much each answer counts beside the ending, as they are not independent. */
const WEIGHT = { forKind: 0.8, forLayout: 0.7, forWord: 0.4 };

const surpriseAt = (chance: number): number => -Math.log(Math.max(chance, FLOOR));

/** Metadata starts the line for the form that it is on. */
const startsLine = ({ last }: Collection, item: Item): boolean =>
  item.startsLine || (last !== undefined && last.hides > 0 && last.startsLine);

export class Habits {
  constructor(
    readonly surroundings?: Destination,
    private readonly sightings = new Sightings(),
  ) {}

  /** The same habits, for a text that goes into a certain file. */
  within(surroundings: Destination): Habits {
    return new Habits(surroundings, this.sightings);
  }

  /** Counts what the forms of `text` do, except those that do not read. It may be paused after each form. */
  *learning(text: string): Generator<void, void> {
    const shapes = new Shapes(coreArities);
    for (const form of read(text).forms.filter(({ error }) => !error)) {
      let top = open(undefined, undefined, -1, 0);
      for (const [at, piece] of piecesOf(text, form).entries()) {
        if (piece.type === 'item') {
          if (top.opener && !isHidden(top, piece)) this.learn(top, piece);
          top = add(top, piece, at, 0, shapes);
          continue;
        }
        for (let left = piece.closers.length; left > 0; left--) {
          this.sightings.add(placesOfEnding(top), 1);
          top = top.parent!;
        }
      }
      yield;
    }
  }

  /** Whether the project has this token anywhere. */
  knows(item: Item): boolean {
    return this.sightings.of(anywhere(item), item.word) > 0;
  }

  /** The negative logarithm of its chance, as are all surprises. */
  surpriseOfEnd(collection: Collection): number {
    return surpriseAt(this.chanceOfEnd(collection));
  }

  surpriseOf(collection: Collection, item: Item): number {
    const { sightings } = this;
    const trust = (): number => TRUST.ofKind;
    const kind = sightings.chance(placesOfKind(collection), item.kind, expectedKind(collection, item), trust);
    const breaks = sightings.chance(placesOfBreak(collection, item), 1, expectedBreak(collection, item), trust);
    return (
      surpriseAt(1 - this.chanceOfEnd(collection)) +
      WEIGHT.forKind * surpriseAt(kind) +
      WEIGHT.forLayout * surpriseAt(startsLine(collection, item) ? breaks : 1 - breaks) -
      WEIGHT.forWord * Math.log(this.fitOfWord(collection, item))
    );
  }

  private chanceOfEnd(collection: Collection): number {
    return this.sightings.chance(placesOfEnding(collection), 1, expectedEnding(collection), () => TRUST.ofEnding);
  }

  /** How many times likelier the word is here than anywhere. */
  private fitOfWord(collection: Collection, item: Item): number {
    const { sightings } = this;
    const share = (sightings.of(anywhere(item), item.word) + 0.5) / (sightings.total(anywhere(item)) + 100);
    const trust = (place: number): number => TRUST.ofEachWord * Math.max(sightings.variety(place), 1);
    return sightings.chance(placesOfWord(collection, item), item.word, share, trust) / share;
  }

  private learn(collection: Collection, item: Item): void {
    const { sightings } = this;
    sightings.add(placesOfEnding(collection), 0);
    sightings.add(placesOfKind(collection), item.kind);
    sightings.add(placesOfBreak(collection, item), Number(startsLine(collection, item)));
    sightings.add([anywhere(item), ...placesOfWord(collection, item)], item.word);
  }
}
