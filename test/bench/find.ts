// Finding beside grep, the index at scale, and the outline of the worst file.
import { type Home, project, run, write } from '../support/product';
import { coldCall, projectOfSize } from './large-project';
import { figure, medians, ms, row, succeeding } from './measure';

const NAME = 'auto-whitespace';

/** Many small files, where looking for changes costs the most. */
function projectOfFiles(count: number) {
  const fileOf = (n) => [
    `src/app/part${n % 500}/file${n}.clj`,
    `(ns app.part${n % 500}.file${n})\n(defn ${n % 500 ? 'f' : NAME} [x] x)\n`,
  ];
  return project(Object.fromEntries([...Array(count).keys()].map(fileOf)));
}

/** A file changes before each search, as it does in an agent's work. */
async function besideGrep(home: Home, label: string, dir: string) {
  const agent = await home.connect(dir);
  for (const kind of ['symbol', 'text']) {
    const sizes = [0, 0];
    const [, ours, grep] = await medians(
      20,
      (n) => write(dir, { 'src/changed.clj': `(ns changed)\n(def n ${n})\n` }),
      async () => (sizes[0] = (await succeeding(agent.call('clojure_find', { [kind]: NAME }))).text.length),
      async () => (sizes[1] = (await run('grep', ['-rn', NAME, 'src'], { cwd: dir })).stdout.length),
    );
    const [time, words] = [`${figure(grep / ours)}× as fast`, `${figure(sizes[0] / sizes[1])}× the bytes`];
    row(`Find a ${kind} in ${label}, beside \`grep -rn\``, ms(ours), ms(grep), `${time}, ${words}`, '1×');
  }
  await agent.close();
}

async function warm(home: Home) {
  await besideGrep(home, '2 MB', projectOfSize(2e6).dir);
  await besideGrep(home, '20 MB', projectOfSize(20e6).dir);
  await besideGrep(home, '5,000 small files', projectOfFiles(5000));
}

async function cold(home: Home) {
  const [small, large] = [projectOfSize(5e6), projectOfSize(20e6)];
  const first = await coldCall(home, small.dir, 'clojure_find', { symbol: NAME });
  const second = await coldCall(home, large.dir, 'clojure_find', { symbol: NAME });
  const growth = (of: 'time' | 'memory') => `${figure(second[of] / large.mb / (first[of] / small.mb))}× for each MB`;
  row('A first find in 20 MB, beside 5 MB', ms(second.time), ms(first.time), growth('time'), 'linear');
  row('Its memory', `${figure(second.memory)} MB`, `${figure(first.memory)} MB`, growth('memory'), 'linear');
  row('The slowest answer in another folder meanwhile', ms(second.slowest), '', '', '100 ms');

  const tokens = await coldCall(home, project({ 'a.clj': 'a '.repeat(9e6) }), 'clojure_read_forms', {
    filePath: 'a.clj',
  });
  row('Outline 18 MB of bare tokens', `${ms(tokens.time)}, ${figure(tokens.memory)} MB`, '', '', 'bounded');
  row('The slowest answer in another folder meanwhile', ms(tokens.slowest), '', '', '100 ms');
}

export const FIND = { find: warm, index: cold };
