/** Prints the figures for text alone in docs/repair.md. Run it with `npx tsx test/bench/repair.ts`. */
import parinfer from 'parinfer';
import { repair } from '../../daemon/clojure/repair/repair';
import { read } from '../../daemon/clojure/syntax/reader';
import { heldOutLibraries, tuningLibraries } from '../support/corpus';
import { measure, multiLineForms, SLIPS } from '../support/slips';

function byParinfer(broken: string) {
  const { success, text } = parinfer.indentMode(broken);
  return success && read(text).errors.length === 0 ? text : undefined;
}

const tuning = multiLineForms(tuningLibraries);
const heldOut = multiLineForms(heldOutLibraries);
const all = [...tuning, ...heldOut];
const one = { slips: 1, rounds: 8, seed: 2 };
const fewer = { ...one, rounds: 2 };

console.table({
  'One slip': measure(all, one),
  'One slip, tuning libraries': measure(tuning, one),
  'One slip, held-out libraries': measure(heldOut, one),
  'One slip, Parinfer alone': measure(all, one, byParinfer),
  'Two slips': measure(all, { ...fewer, slips: 2 }),
  'Three slips': measure(all, { ...fewer, slips: 3 }),
  'Three slips, Parinfer alone': measure(all, { ...fewer, slips: 3 }, byParinfer),
  'One slip, first line 4 columns short': measure(all, { ...fewer, shift: 4 }),
  'One slip inside a line': measure(all, { ...fewer, midLine: true }),
  ...Object.fromEntries(
    SLIPS.flatMap((only) => [
      [`One ${only}`, measure(all, { ...fewer, only })],
      [`One ${only} inside a line`, measure(all, { ...fewer, only, midLine: true })],
    ]),
  ),
});

const members = all.join('\n\n').replace(/^/gm, '  ');
const ends = read(members).forms.map(({ end }) => end);
for (const size of [10_000, 100_000]) {
  const end = ends.find((offset) => offset >= size);
  const unclosed = `(comment\n${members.slice(0, end)}`;
  const times = Array.from({ length: 9 }, () => {
    const start = performance.now();
    repair(unclosed);
    return performance.now() - start;
  }).sort((a, b) => a - b);
  console.log(`A broken form of ${size / 1000} KB: ${repair(unclosed).outcome} in ${times[4]!.toFixed(1)} ms`);
}
