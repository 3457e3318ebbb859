// Edits at the stated limits, and the longest that each keeps another folder waiting.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Home, project } from '../support/product';
import { sourceOfSize, target } from './inputs';
import { ms, row, succeeding, table, timeOf } from './measure';

const filePath = 'a.clj';
const times = (count, make) => [...Array(count).keys()].map(make);
const replace = { type: 'replace', filePath, name: 'bench-target', newForm: target(1) };
const one = (text) => ({ [filePath]: text });

/** Each gives its files and its edits. */
const CASES = {
  'Replace a form in 1.9 MB, for the first time': () => [one(sourceOfSize(1.9e6).text), [replace]],
  'Replace a form in 18 MB': () => [one(sourceOfSize(18e6).text), [replace]],
  '1,000 appends to 18 MB': () => [
    one(sourceOfSize(18e6).text),
    times(1000, (n) => ({ type: 'append', filePath, code: `(def appended-${n} ${n})` })),
  ],
  'Append to 1.9 MB of bare tokens': () => [one('a '.repeat(0.95e6)), [{ type: 'append', filePath, code: 'b' }]],
  'Create 18 MB': () => [{}, [{ type: 'create', filePath, content: sourceOfSize(18e6).text }]],
  '1,000 files in a batch': () => [
    Object.fromEntries(times(1000, (n) => [`src/f${n}.clj`, `(ns f${n})\n${target(0)}\n`]) as any),
    times(1000, (n) => ({ ...replace, filePath: `src/f${n}.clj` })),
  ],
  'Patch 10,000 occurrences': () => [
    one(times(10_000, (n) => `(def a${n} {:old ${n}})\n`).join('')),
    [{ type: 'patch', filePath, oldText: ':old', newText: ':new', all: true }],
  ],
  'Set a key in a map of 1.9 MB': () => [
    { 'a.edn': `{${times(130_000, (n) => `:k${n} "v"`).join('\n ')}}` },
    [{ type: 'set', filePath: 'a.edn', path: '[:k7]', newForm: '1' }],
  ],
  'Repair 100 KB': () => [one(''), [{ type: 'append', filePath, code: `(do${'\n  (inc 1)'.repeat(10_000)}` }]],
};

export async function largeEdits(home: Home) {
  table('Edit', 'Time', 'Undo', "Another folder's longest wait");
  const other = await home.connect(project());
  for (const [label, make] of Object.entries(CASES)) {
    const [files, edits] = make();
    const agent = await home.connect(project(files), { env: { PATH: '' } });
    let [isDone, longest] = [false, 0];
    const asking = (async () => {
      for (; !isDone; await sleep(2)) longest = Math.max(longest, await timeOf(() => other.client.ping()));
    })();
    const time = await timeOf(() => succeeding(agent.edit(edits)));
    const undo = await timeOf(() => succeeding(agent.call('clojure_undo_edit')));
    isDone = true;
    await asking;
    row(label, ms(time), ms(undo), ms(longest));
  }
}
