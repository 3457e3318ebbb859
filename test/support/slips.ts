import { repair } from '../../daemon/clojure/repair/repair';
import { lexemeAt, skipTrivia } from '../../daemon/clojure/syntax/lexer';
import { read } from '../../daemon/clojure/syntax/reader';
import { sourcesOf } from './corpus';

export const multiLineForms = (libraries: string[]) =>
  sourcesOf(libraries)
    .flatMap(({ text }) => read(text).forms.map(({ start, end }) => text.slice(start, end)))
    .filter((form) => form.includes('\n'));

/** Gives whole numbers below a bound, the same ones for the same seed. */
export function seeded(seed: number) {
  return (bound: number) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * bound);
  };
}

export function closerOffsets(form: string, midLine: boolean) {
  const offsets: number[] = [];
  const restOfLine = /[)\]}]*[ \t,]*(?:[;\r\n]|$)/y;
  for (let at = 0; at < form.length;) {
    const { type, end } = lexemeAt(form, at, form.length);
    restOfLine.lastIndex = at;
    if (type === 'close' && restOfLine.test(form) !== midLine) offsets.push(at);
    at = skipTrivia(form, end, form.length);
  }
  return offsets;
}

export const SLIPS = ['dropped', 'doubled', 'swapped'] as const;

export interface Trial {
  /** How many closers are dropped, doubled or swapped for another kind. */
  slips: number;
  /** Damages runs of closers inside a line, instead of those that end one. */
  midLine?: boolean;
  /** Indents every line but the first, as in a form copied out of a comment block. */
  shift?: number;
  /** By default, any of the three. */
  only?: (typeof SLIPS)[number];
  rounds: number;
  seed: number;
}

/** Damaged copies of `forms`. Slips that cancel out leave text that reads, which is no case for repair. */
export function* damage(forms: string[], { slips, midLine = false, shift = 0, only, rounds, seed }: Trial) {
  const random = seeded(seed);
  for (const form of forms) {
    const original = form.replaceAll('\n', `\n${' '.repeat(shift)}`);
    const offsets = closerOffsets(original, midLine);
    if (offsets.length < slips) continue;
    for (let round = 0; round < rounds; round++) {
      const chosen = new Set<number>();
      while (chosen.size < slips) chosen.add(offsets[random(offsets.length)]!);
      let broken = original;
      for (const at of [...chosen].sort((a, b) => b - a)) {
        const closer = original[at]!;
        const slip = ['', closer + closer, ')]}'.replace(closer, '')[random(2)]][
          only ? SLIPS.indexOf(only) : random(3)
        ];
        broken = broken.slice(0, at) + slip + broken.slice(at + 1);
      }
      if (read(broken).errors.length > 0) yield { original, broken };
    }
  }
}

/** The repaired text, or nothing for a refusal. */
export function repairedText(broken: string) {
  const result = repair(broken);
  return result.outcome === 'repaired' ? result.text : undefined;
}

const withoutBlanks = (text: string) => text.replace(/\s+/g, '');

/**
 * The shares of the cases, in percent, that `mend` restores byte for byte, restores with a closer on the other side of
 * some whitespace, changes into other forms, or refuses.
 */
export function measure(forms: string[], trial: Trial, mend = repairedText) {
  const counts = { exact: 0, respaced: 0, wrong: 0, refused: 0 };
  let cases = 0;
  for (const { original, broken } of damage(forms, trial)) {
    const text = mend(broken);
    cases++;
    if (text === undefined) counts.refused++;
    else if (text === original) counts.exact++;
    else counts[withoutBlanks(text) === withoutBlanks(original) ? 'respaced' : 'wrong']++;
  }
  const share = (outcome: keyof typeof counts) => Math.round((10_000 * counts[outcome]) / cases) / 100;
  return {
    cases,
    exact: share('exact'),
    respaced: share('respaced'),
    wrong: share('wrong'),
    refused: share('refused'),
  };
}
