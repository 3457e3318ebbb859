import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { foreignTokens } from '../../daemon/clojure/syntax/foreign-tokens';
import { Lines } from '../../daemon/clojure/syntax/lines';
import { read } from '../../daemon/clojure/syntax/reader';
import { hasCorpus, heldOutLibraries, libraries, sourcesOf } from '../support/corpus';
import { PLACES, repairedEdits, sharesOf } from '../support/edit-slips';
import { clojureClasspath, hasJvm } from '../support/needs';
import { measure, multiLineForms } from '../support/slips';

function endsByClojure(texts: string[]): (number[][] | null)[] {
  const script = fileURLToPath(new URL('../support/form-ends.clj', import.meta.url));
  const input = texts.map((text) => JSON.stringify(text)).join('\n');
  const options = ['-Dfile.encoding=UTF-8', '-XX:TieredStopAtLevel=1', '-cp', clojureClasspath];
  const output = execFileSync('java', [...options, 'clojure.main', script], { input, encoding: 'utf8' });
  return JSON.parse(`[${output.trim().replaceAll('\n', ',')}]`);
}

function endsByReader(text: string) {
  const { forms, errors } = read(text);
  const lines = new Lines(text);
  if (errors.length > 0 || foreignTokens(text, { start: 0, end: text.length }, 'a.clj').length > 0) return null;
  return forms.filter((form) => !form.discarded).map(({ end }) => Object.values(lines.position(end)));
}

const tokens = String.raw`0 -1 +1 017 08 0x1F 0xG 2r10 2r12 36rZ 1N 1M 1.M 1.5N 1e3 1e 1/2 1/0 1/-2 1.2.3 1a 1'a - -a .5
  a/b a/ /a / a// a/b/c a: a:b a::b a:/b :a : :: ::a :::a :/ :1 :a/b ::a/b :a/ a# a'b %
  \a \ab \( \" \; \\ \newline \u00e9 \u00e \o101 \o400 \u \o "\q" "\u00e9" "\u00" "\101" "\400" "\8" #"\d"
  ##Inf ##-Inf ##NaN ##Foo #<a> #:a{} #::{} #:a[] #:{} #a[] #1[] #?a #'a #^a[] #(#()) #_ #_a ' @a ~@a ^a ^a[] {a} {#_a}`;

describe.runIf(hasCorpus())('real sources', () => {
  it.runIf(hasJvm())("agree with Clojure's reader on what reads and where forms end", () => {
    const samples = tokens.split(/\s+/).map((token) => ({ path: token, text: `[${token}]` }));
    // Clojure's reader loses its column when a token ends a line, so each line gets a blank at its end.
    const padded = (text: string) => `${text}\n`.replace(/\r?\n/g, ' \n');
    const sources = [...sourcesOf(libraries), ...samples].map(({ path, text }) => ({ path, text: padded(text) }));
    const expected = endsByClojure(sources.map(({ text }) => text));
    sources.forEach(({ path, text }, index) => expect.soft(endsByReader(text), path).toEqual(expected[index]));
  });

  it('are restored after a slip', () => {
    const { exact, wrong } = measure(multiLineForms(libraries), { slips: 1, rounds: 2, seed: 3 });
    expect(exact).toBeGreaterThanOrEqual(99);
    expect(wrong).toBeLessThanOrEqual(0.2);
  });

  it('are restored, or left unwritten, when an edit drops a closer', () => {
    const trial = { seed: 3, rounds: 4, slips: ['dropped'] };
    const edits = heldOutLibraries.flatMap((library) => repairedEdits(sourcesOf([library]), trial));
    const [kept, inside, atEnd] = PLACES.map((place) => sharesOf(edits.filter((edit) => edit.place === place)));
    expect(kept.wrong).toBe(0);
    expect(kept.restored).toBeGreaterThanOrEqual(98);
    expect(inside.wrong).toBeLessThanOrEqual(10);
    expect(atEnd.wrong).toBeLessThanOrEqual(0.5);
    expect(atEnd.restored).toBeGreaterThanOrEqual(95);
  });
});
