// The check: cold, at scale, and as a part of an edit.
import { clojureClasspath, onPath } from '../support/needs';
import { type Home, run, write } from '../support/product';
import { sourceOfSize, TARGET, target } from './inputs';
import { coldCall, LIBRARIES, projectOfSize } from './large-project';
import { figure, medians, ms, row, succeeding } from './measure';

/** With no linter, an agent learns of these faults by loading the code. The JVM's start is not counted. */
async function compilerRate() {
  const jars = LIBRARIES.map((name) => `/usr/share/java/${name}.jar`);
  const program = `(let [start (System/nanoTime), before (loaded-libs)]
    (require 'instaparse.core 'clojure.test.check.clojure-test 'clojure.tools.reader)
    (let [nanos (- (System/nanoTime) start)
          source #(some-> (str (.replace (munge (str %1)) \\. \\/) %2) clojure.java.io/resource slurp)
          libs (remove before (loaded-libs))]
      (/ (* 1000.0 (reduce + (map #(count (or (source % ".clj") (source % ".cljc"))) libs))) nanos)))`;
  return Number(
    (await run('java', ['-cp', [clojureClasspath, ...jars].join(':'), 'clojure.main', '-e', program])).stdout,
  );
}

async function scale(home: Home) {
  const [small, large] = [projectOfSize(5e6), projectOfSize(20e6)];
  const [first, second] = [
    await coldCall(home, small.dir, 'clojure_check'),
    await coldCall(home, large.dir, 'clojure_check'),
  ];
  const rate = (small.mb * 1000) / first.time;
  const beside = (peer: string, peerRate: number) =>
    row(
      `Cold index and check of 5 MB, beside ${peer}`,
      `${figure(rate)} MB/s`,
      `${figure(peerRate)} MB/s`,
      `${figure(rate / peerRate)}× as fast`,
      '3 MB/s',
    );
  beside("Clojure's compiler", await compilerRate());
  const kondo = onPath('clj-kondo');
  if (kondo) {
    const { stdout } = await run(kondo, ['--lint', 'src', '--cache', 'false'], { cwd: small.dir });
    beside('clj-kondo', (small.mb * 1000) / Number(/linting took (\d+)ms/.exec(stdout)![1]));
  }
  const growth = (of: 'time' | 'memory') => `${figure(second[of] / large.mb / (first[of] / small.mb))}× for each MB`;
  row('The same of 20 MB, beside 5 MB', ms(second.time), ms(first.time), growth('time'), 'linear');
  row('Its memory', `${figure(second.memory)} MB`, `${figure(first.memory)} MB`, growth('memory'), 'linear');
  row('The slowest answer in another folder meanwhile', ms(second.slowest), '', '', '100 ms');
}

/** An EDN file is edited in the same way, and is not checked. */
async function inEdits(home: Home) {
  const { dir } = projectOfSize(2e6);
  const agent = await home.connect(dir, { env: { PATH: '' } });
  for (const [label, bytes, runs] of [
    ['5 KB', 5e3, 300],
    ['170 KB', 170e3, 150],
  ] as const) {
    const { text, line } = sourceOfSize(bytes);
    write(dir, { 'edited.clj': text, 'edited.edn': text });
    const replacing = (filePath) => (n) =>
      succeeding(
        agent.call('replace_top_level_form', { filePath, line, targetLineText: TARGET, newForm: target(n + 1) }),
      );
    const [checked, bare] = await medians(runs, replacing('edited.clj'), replacing('edited.edn'));
    row(
      `A checked edit in ${label}, beside an unchecked one`,
      ms(checked),
      ms(bare),
      `${figure(checked / bare)}× the time`,
      '1.2×',
    );
  }
}

export const CHECK = { check: scale, 'checked-edits': inEdits };
