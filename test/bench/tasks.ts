// Whole tasks on Instaparse, through the relay and with a shell. Each side learns what it needs from its own replies.
import { sourcesOf } from '../support/corpus';
import { clojureClasspath } from '../support/needs';
import { contents, type Home, project, run, write } from '../support/product';
import { startJvm } from '../support/repls';
import { figure, ms, quantile, row, succeeding, table, timeOf } from './measure';

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const READER_JAR = '/usr/share/java/tools.reader.jar';
const FAILURE = 'src/instaparse/failure.cljc';
const FAILURE_TEST = 'test/instaparse/failure_test.clj';

// The jar has no tests, so these stand in for the library's own.
const TESTS = {
  'test/instaparse/core_test.clj': `(ns instaparse.core-test
  (:require [clojure.test :refer [deftest is]]
            [instaparse.core :as insta]))

(deftest parses
  (is (= [:S "a" "a"] ((insta/parser "S = 'a'+") "aa")))
  (is (= [:S "a"] ((insta/parser "S = %x61" :input-format :abnf) "a"))))
`,
  [FAILURE_TEST]: `(ns instaparse.failure-test
  (:require [clojure.test :refer [deftest is]]
            [instaparse.failure :as failure]))

(deftest marks-the-column
  (is (= "  ^" (failure/marker 3))))
`,
};

/** A shell agent would type something as short, such as `clojure -X:test`, so its text does not count as sent. */
const TEST_SCRIPT = `exec java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$CP:src:test" clojure.main -e "
  (require 'clojure.test 'instaparse.core-test 'instaparse.failure-test)
  (System/exit (if (clojure.test/successful? (clojure.test/run-all-tests (re-pattern (str 'instaparse.*-test)))) 0 1))"`;

const SUMMARY = '(defn summary [{:keys [line column]}]\n  (str/join ":" [line column]))';
const SUMMARY_TEST = '(deftest summarises\n  (is (= "1:2" (failure/summary {:line 1 :column 2}))))';
const [RIGHT, WRONG] = ['(repeat (dec n) \\space)', '(repeat n \\space)'];
const RENAMED = 'apply-standard-reductions';

/**
 * `shell` is a list of rounds. The commands of a round need no reply of each other, so an agent may join them into one
 * call. `shows` must be in the replies, and `holds` of the files afterwards.
 */
const TASKS: Record<string, any> = {
  'Get oriented': {
    tools: [['clojure_find', {}]],
    shell: [["grep -rA1 '^(ns ' src test"]],
    shows: ['instaparse.failure', 'failure.cljc', 'Facilities for printing'],
  },
  "Find a function's callers": {
    tools: [['clojure_find', { symbol: `instaparse.reduction/${RENAMED}` }]],
    shell: [[`grep -rn ${RENAMED} src test`]],
    shows: ['abnf.cljc', 'cfg.cljc', '109', '128', '267', '35', '284', '292'],
  },
  "Read a dependency's function": {
    tools: [['clojure_symbol_info', { clojureSymbol: 'clojure.tools.reader.reader-types/read-line', source: true }]],
    shell: [
      [
        "unzip -p $(echo $CP | tr : '\\n' | grep tools.reader) clojure/tools/reader/reader_types.clj | sed -n '/^(defn read-line/,/^$/p'",
      ],
    ],
    shows: ['(defn read-line', '(recur (read-char rdr)'],
  },
  'Fix a bug from a failing test': {
    prepare: (dir) => write(dir, { [FAILURE]: contents(dir, FAILURE).replace(RIGHT, WRONG) }),
    tools: [
      ['clojure_run_tests', {}],
      ['clojure_symbol_info', { clojureSymbol: 'instaparse.failure/marker', source: true }],
      [
        'clojure_edit_files',
        { edits: [{ type: 'patch', filePath: FAILURE, oldText: 'repeat n', newText: 'repeat (dec n)' }], test: true },
      ],
    ],
    shell: [
      ['./test.sh'],
      ["grep -rA6 '(defn marker' src -h"],
      [`sed -i 's/repeat n/repeat (dec n)/' ${FAILURE}`, './test.sh'],
    ],
    shows: ['marks-the-column', '(defn marker'],
    holds: (dir) => contents(dir, FAILURE).includes(RIGHT),
  },
  'Add a function, its require and a test': {
    tools: [
      [
        'clojure_edit_files',
        {
          edits: [
            { type: 'require', filePath: FAILURE, code: '[clojure.string :as str]' },
            { type: 'append', filePath: FAILURE, code: SUMMARY },
            { type: 'append', filePath: FAILURE_TEST, code: SUMMARY_TEST },
          ],
          test: true,
        },
      ],
    ],
    shell: [
      [`head -5 ${FAILURE}`],
      [
        `sed -i 's/(:require \\[insta/(:require [clojure.string :as str]\\n            [insta/' ${FAILURE}`,
        `cat >> ${FAILURE} <<'E'\n\n${SUMMARY}\nE`,
        `cat >> ${FAILURE_TEST} <<'E'\n\n${SUMMARY_TEST}\nE`,
        './test.sh',
      ],
    ],
    holds: (dir) =>
      contents(dir, FAILURE).includes('(defn summary') && contents(dir, FAILURE_TEST).includes('summarises'),
  },
  'Rename a var': {
    tools: [['clojure_rename', { symbol: `instaparse.reduction/${RENAMED}`, to: 'with-reductions', test: true }]],
    shell: [
      [`grep -rn ${RENAMED} src test`],
      [`sed -i s/${RENAMED}/with-reductions/g src/instaparse/*.cljc`, './test.sh'],
    ],
    holds: (dir) =>
      ['reduction', 'cfg', 'abnf'].every((name) => !contents(dir, `src/instaparse/${name}.cljc`).includes(RENAMED)),
  },
  'Move a var': {
    tools: [['clojure_move', { symbols: ['instaparse.reduction/singleton?'], to: 'instaparse.util', test: true }]],
    shell: [
      ["grep -rnA1 'singleton?' src test", "grep -rn '\\[instaparse.\\(util\\|reduction\\)' src"],
      [
        'cd src/instaparse; sed -n 6,8p reduction.cljc >> util.cljc; sed -i 7,9d reduction.cljc',
        "sed -i 's/:refer \\[singleton? /:refer [/; s/util :refer \\[/&singleton? /' src/instaparse/combinators_source.cljc",
        "sed -i 's/red\\/singleton?/util\\/singleton?/; s/:as red]/&\\n    [instaparse.util :as util]/' src/instaparse/gll.cljc",
        './test.sh',
      ],
    ],
    holds: (dir) =>
      contents(dir, 'src/instaparse/util.cljc').includes('(defn singleton?') &&
      !contents(dir, 'src/instaparse/reduction.cljc').includes('singleton?'),
  },
};

const library = () =>
  project({
    ...Object.fromEntries(sourcesOf(['instaparse']).map(({ path, text }) => [`src/${path}`, text])),
    ...TESTS,
    'test.sh': TEST_SCRIPT,
  });

const shellIn = (cwd) => async (command) => {
  const env = { ...process.env, CP: `${clojureClasspath}:${READER_JAR}` };
  const { stdout, stderr, code } = await run('bash', ['-c', command.replace('./test.sh', 'bash test.sh')], {
    cwd,
    env,
  });
  return { sent: JSON.stringify({ command }), received: stdout + stderr, code };
};

async function attempt(name, dir, steps: (() => Promise<{ sent: string; received: string }>)[]) {
  const { prepare, shows = [], holds } = TASKS[name];
  prepare?.(dir);
  const exchanges: any[] = [];
  const time = await timeOf(async () => {
    for (const step of steps) exchanges.push(await step());
  });
  const replies = exchanges.map(({ received }) => received).join('\n');
  if (process.env.SHOW_REPLIES) console.log(`${name}\n${replies}\n`);
  const isGreen = async () =>
    /"fail":0,"error":0|0 failures, 0 errors/.test(exchanges.at(-1).received) &&
    (await shellIn(dir)('./test.sh')).code === 0;
  if (!shows.every((text) => replies.includes(text)) || (holds && !(holds(dir) && (await isGreen()))))
    throw new Error(`"${name}" was not done:\n${replies}`);
  const bytes = (side) => Buffer.byteLength(exchanges.map((exchange) => exchange[side]).join(''));
  return { calls: steps.length, sent: bytes('sent'), received: bytes('received'), time };
}

/** All tasks once, on new copies. The REPL has run the tests before, as one that is in use has. */
async function round(home: Home) {
  const [ourDir, theirDir] = [library(), library()];
  const repl = await startJvm(ourDir, [], [READER_JAR]);
  try {
    const agent = await home.connect(ourDir, { env: { PATH: '' } });
    await succeeding(agent.call('clojure_run_tests', { timeoutMs: 120_000 }));
    const viaTool =
      ([name, input]) =>
      async () => ({
        sent: JSON.stringify(input),
        received: (await succeeding(agent.call(name, input))).text,
      });
    const results = [];
    for (const [name, { tools, shell }] of Object.entries(TASKS)) {
      const ours = await attempt(name, ourDir, tools.map(viaTool));
      const theirs = await attempt(
        name,
        theirDir,
        shell.flat().map((command) => () => shellIn(theirDir)(command)),
      );
      results.push({ ours, theirs: { ...theirs, joined: shell.length } });
    }
    return results;
  } finally {
    await repl.stop();
  }
}

export async function tasks(home: Home) {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await round(home));
  const medianOf = (i, side) =>
    Object.fromEntries(
      Object.keys(rounds[0][i][side]).map((key) => [
        key,
        quantile(
          rounds.map((one) => one[i][side][key]),
          0.5,
        ),
      ]),
    );
  const rows = Object.keys(TASKS).map((name, i) => ({
    name,
    ours: medianOf(i, 'ours'),
    theirs: medianOf(i, 'theirs'),
  }));
  const sumOf = (side) =>
    Object.fromEntries(
      Object.keys(rows[0][side]).map((key) => [key, rows.reduce((sum, one) => sum + one[side][key], 0)]),
    );
  const all = { name: 'All', ours: sumOf('ours'), theirs: sumOf('theirs') };
  const bytes = ({ sent, received }: any) => `${sent.toLocaleString('en')} + ${received.toLocaleString('en')}`;
  table('Task', 'Calls', 'Shell', 'Shell, joined', 'Bytes sent + received', 'Shell', 'Time', 'Shell');
  for (const { name, ours, theirs } of [...rows, all])
    row(name, ours.calls, theirs.calls, theirs.joined, bytes(ours), bytes(theirs), ms(ours.time), ms(theirs.time));
  const { ours, theirs } = all;
  const share = (a, b) => figure(a / b);
  const byteShare = share(ours.sent + ours.received, theirs.sent + theirs.received);
  row(
    "Ours as a share of the shell's",
    '',
    share(ours.calls, theirs.calls),
    share(ours.calls, theirs.joined),
    '',
    byteShare,
    '',
    share(ours.time, theirs.time),
  );
}
