/** Puts the outcome of a repair in the words that tools report. */
import { Failure } from '../../../protocol/failure';
import { Lines } from '../syntax/lines';
import { describeError } from '../syntax/reader';
import { type BracketChange, repair, type Repaired, type Unrepaired } from './repair';

/** More text would not fit in a reply, and code is never cut. */
const MAX_ECHOED = 15_000;

export function describeChange({ line, column, removed, added }: BracketChange): string {
  const change = removed && added ? `changed ${removed} to ${added}` : added ? `added ${added}` : `removed ${removed}`;
  return `line ${line}, column ${column}: ${change}`;
}

export interface Mended {
  text: string;
  /** Empty when the text read as it was. */
  changes: string[];
}

const asMended = ({ text, changes }: Repaired): Mended => ({
  text,
  changes: changes.map(describeChange),
});

/** The repaired text under `key` if it is short enough to return whole, and the changes in any case. */
export const report = ({ text, changes }: Mended, key: string, share = 1): Record<string, unknown> => ({
  [key]: JSON.stringify(text).length <= MAX_ECHOED * share ? text : undefined,
  changes,
});

/** `what` names the text. */
export const whyRefused = (text: string, what: string, { error, doubt }: Unrepaired): string =>
  `${what} does not read. ${describeError(text, error)}.${doubt ? ` ${doubt}` : ''}`;

/** `what` names the text in a refusal. */
export function mend(text: string, what: string): Mended {
  const result = repair(text);
  if (result.outcome === 'reads') return { text, changes: [] };
  if (result.outcome === 'repaired') return asMended(result);
  const candidates = result.candidates.map((candidate) =>
    report(asMended(candidate), 'text', 1 / result.candidates.length),
  );
  const { line, column } = new Lines(text).position(result.error.offset);
  throw new Failure(
    whyRefused(text, what, result),
    candidates.length > 1 ? 'Send the candidate that you meant.' : 'Correct it and send it again.',
    { line, column, candidates },
  );
}
