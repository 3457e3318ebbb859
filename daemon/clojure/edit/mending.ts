/** Makes an edit's code read: by a sure repair, or by the candidate that the agent has picked. */
import { Failure } from '../../../protocol/failure';
import type { Habits } from '../repair/habits';
import { describeChange, whyRefused } from '../repair/mend';
import { repair, type Repaired } from '../repair/repair';
import { Lines } from '../syntax/lines';
import { read } from '../syntax/reader';
import type { MendedCode, NewCode } from './change';

/** One way to make `broken` read. */
export interface Offer {
  broken: string;
  text: string;
  /** The lines that it changes. */
  shows: string;
}

/** Each is keyed by the broken code. */
export interface Rulings {
  picked: Map<string, string>;
  /** Why its repair is only to be offered. */
  vetoed: Map<string, string>;
}

export interface MadeRepair {
  broken: string;
  words: string[];
}

/** Habits take time to learn, so they are asked for only once some code does not read. */
export class HabitsWanted extends Error {
  constructor(readonly brokenLength: number) {
    super('The code does not read.');
  }
}

function inWords({ changes, shows }: Repaired): string[] {
  const words = changes.map(describeChange);
  return words.with(-1, `${words.at(-1)}, giving ${shows}`);
}

function refusal(broken: string, message: string, candidates: Repaired[], place = {}): Failure {
  const offers = candidates.map(({ text, shows }): Offer => ({ broken, text, shows }));
  return new Failure(message, 'Correct it and send it again.', { ...place, offers });
}

export class Mender {
  readonly made: MadeRepair[] = [];

  constructor(
    private readonly rulings: Rulings,
    private readonly habits: Habits | undefined,
  ) {}

  readonly mend = ({ text, what, old, within }: NewCode): MendedCode => {
    if (read(text).errors.length === 0) return { text, repairs: [] };
    const picked = this.rulings.picked.get(text);
    if (picked !== undefined) return { text: picked, repairs: [] };
    if (!this.habits) throw new HabitsWanted(text.length);
    const result = repair(text, { old, within, habits: this.habits, forWriting: true });
    if (result.outcome === 'reads') return { text, repairs: [] };
    if (result.outcome === 'refused') {
      const place = new Lines(text).position(result.error.offset);
      throw refusal(text, whyRefused(text, what, result), result.candidates, place);
    }
    const veto = this.rulings.vetoed.get(text);
    if (veto) throw refusal(text, `${what} does not read, and its likeliest repair has a fault: ${veto}`, [result]);
    const words = inWords(result);
    this.made.push({ broken: text, words });
    return { text: result.text, repairs: words };
  };
}
