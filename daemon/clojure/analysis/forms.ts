/** Finds a text's top-level forms. After an edit it scans only between those that stayed at its start and its end. */
import { Char, classAt, skipTrivia } from '../syntax/lexer';
import { reading } from '../syntax/reader';
import { scanForm, type Span } from '../syntax/scanner';
import type { Steps } from '../syntax/steps';
import type { Analysis, FormFacts } from './facts';

/** Code has few tokens at its top level. A file of them is data, and facts about each would fill the memory. */
const MAX_TOKENS = 1000;

export interface FoundForm extends Span {
  isBroken: boolean;
  /** What the previous analysis had for this very text. */
  facts?: FormFacts;
}

/** The greatest length up to `most` at which two texts agree, where `agree` compares one stretch. */
function agreeingLength(most: number, agree: (from: number, to: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (agree(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

function reread(text: string, { text: old, forms }: Analysis): FoundForm[] | undefined {
  if (forms.some(({ facts }) => facts.isBroken)) return undefined;
  const most = Math.min(text.length, old.length);
  const prefix = agreeingLength(most, (from, to) => text.slice(from, to) === old.slice(from, to));
  const ending = (of: string, from: number, to: number): string => of.slice(of.length - to, of.length - from);
  const suffix = agreeingLength(most - prefix, (from, to) => ending(text, from, to) === ending(old, from, to));
  const shift = text.length - old.length;

  const found: FoundForm[] = [];
  let next = 0;
  const keep = (by: number): void => {
    const { start, end, facts } = forms[next++]!;
    found.push({ start: start + by, end: end + by, isBroken: false, facts });
  };
  while (next < forms.length && forms[next]!.end < prefix) keep(0);
  let at = found.at(-1)?.end ?? Number(text.startsWith('\ufeff'));
  for (let scanned = 0; (at = skipTrivia(text, at, text.length)) < text.length; scanned++) {
    while (next < forms.length && forms[next]!.start + shift < at) next++;
    if (at >= text.length - suffix && forms[next]?.start === at - shift) {
      while (next < forms.length) keep(shift);
      break;
    }
    if (classAt(text, at) === Char.Close || scanned >= MAX_TOKENS) return undefined;
    const { start, end, discarded, error } = scanForm(text, at, text.length);
    if (error) return undefined;
    if (!discarded) found.push({ start, end, isBroken: false });
    at = end;
  }
  return found;
}

/** Without the discarded ones. */
export function* formsOf(text: string, previous: Analysis | undefined): Steps<FoundForm[]> {
  let tokens = 0;
  return (
    (previous && reread(text, previous)) ??
    (yield* reading(text)).forms
      .filter(({ discarded, kind }) => !discarded && (kind !== 'token' || tokens++ < MAX_TOKENS))
      .map(({ start, end, error }) => ({ start, end, isBroken: error !== undefined }))
  );
}
