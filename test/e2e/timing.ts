// Times each Language Model tool in a real editor: `make vsix && npx tsx test/e2e/timing.ts [TOOL]`.
import { cpus } from 'node:os';
import { join } from 'node:path';
import { project, removeScratches } from '../support/product';
import { startJvm } from '../support/repls';
import { connectCalva, controlCalva, setSetting, showFile, startStage } from './stage';

const ROUNDS = 15;
const WARM_UP = 3;

const repeat = (count: number, part: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => part(n)).join('');
const defns = (count: number) => repeat(count, (n) => `(defn f${n} [x]\n  (let [y (inc x)]\n    (* y ${n})))\n\n`);
const tests = (ns: string, count: number) =>
  `(ns ${ns} (:require [clojure.test :refer :all]))\n${repeat(count, (n) => `(deftest t${n} (is (= ${n} ${n})))\n`)}`;

/** `library` defines two functions, and each of `count` namespaces calls both. */
const callers = (library: string, count: number) => ({
  [`src/${library}.clj`]: `(ns ${library})\n\n(defn price [x] x)\n\n(defn tax [x] x)\n`,
  [`src/${library}/extra.clj`]: `(ns ${library}.extra)\n`,
  ...Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `src/${library}/user${n}.clj`,
      `(ns ${library}.user${n}\n  (:require [${library} :as lib]))\n\n${defns(20)}(defn total [x]\n  (+ (lib/price x) (lib/tax x)))\n`,
    ]),
  ),
});

const files = {
  ...callers('few', 10),
  ...callers('many', 100),
  'src/small.clj': `(ns small)\n\n${defns(5)}`,
  'src/large.clj': `(ns large)\n\n${defns(1000)}`,
  'src/closed_small.clj': `(ns closed-small)\n\n${defns(5)}`,
  'src/closed_large.clj': `(ns closed-large)\n\n${defns(1000)}`,
  'test/small_test.clj': tests('small-test', 1),
  'test/large_test.clj': tests('large-test', 100),
};

type Call = [tool: string, input: object];
/** The calls of one round, of which the last is timed. */
type Round = (size: 'small' | 'large', n: number) => Call[];

const pick = <T>(size: string, small: T, large: T) => (size === 'small' ? small : large);
const replace = (filePath: string, n: number): Call => [
  'clojure_edit_files',
  { edits: [{ type: 'replace', filePath, name: 'f2', newForm: `(defn f2 [x] ${n})` }] },
];
const atLine = (size: string, newForm: string) => ({
  filePath: `src/${size}.clj`,
  line: 1,
  targetLineText: `(ns ${size})`,
  newForm,
});
const library = (size: string) => pick(size, 'few', 'many');
const CALLERS = '10 files / 100 files of 85 lines';
const FILES = '22 lines / 4,002 lines';

const cases: [label: string, inputs: string, round: Round][] = [
  [
    'clojure_evaluate_code',
    'one value / 1,000 printed lines',
    (size) => [['clojure_evaluate_code', { code: pick(size, '(+ 1 2)', '(dotimes [i 1000] (println i))') }]],
  ],
  [
    'clojure_load_file',
    `one changed form in ${FILES}`,
    (size, n) => [replace(`src/${size}.clj`, 100 + n), ['clojure_load_file', { filePath: `src/${size}.clj` }]],
  ],
  ['clojure_run_tests', '1 test / 100 tests', (size) => [['clojure_run_tests', { namespaces: [`${size}-test`] }]]],
  ['clojure_interrupt', 'nothing running', () => [['clojure_interrupt', {}]]],
  [
    'clojure_list_sessions',
    'plain / all runtimes',
    (size) => [['clojure_list_sessions', { includeAllRuntimes: size === 'large' }]],
  ],
  [
    'clojure_repl_output_log',
    'newest 10 / search of 100,000',
    (size) => [['clojure_repl_output_log', pick<object>(size, { limit: 10 }, { contains: 'line 99' })]],
  ],
  [
    'clojure_symbol_info',
    '`inc` / `for`',
    (size) => [['clojure_symbol_info', { clojureSymbol: pick(size, 'inc', 'for') }]],
  ],
  ['clojuredocs_info', '`map`', () => [['clojuredocs_info', { clojureSymbol: 'map' }]]],
  ['clojure_editor_context', FILES, () => [['clojure_editor_context', {}]]],
  ['clojure_find', `a var used in ${CALLERS}`, (size) => [['clojure_find', { symbol: `${library(size)}/price` }]]],
  ['clojure_check', CALLERS, (size) => [['clojure_check', { paths: [`src/${library(size)}`] }]]],
  [
    'clojure_rename',
    `a var used in ${CALLERS}`,
    (size) => [
      ['clojure_rename', { symbol: `${library(size)}/price`, to: 'cost' }],
      ['clojure_rename', { symbol: `${library(size)}/cost`, to: 'price' }],
    ],
  ],
  [
    'clojure_move',
    `a var used in ${CALLERS}`,
    (size) => [
      ['clojure_move', { symbols: [`${library(size)}/tax`], to: `${library(size)}.extra` }],
      ['clojure_move', { symbols: [`${library(size)}.extra/tax`], to: library(size) }],
    ],
  ],
  ['clojure_read_forms', FILES, (size) => [['clojure_read_forms', { filePath: `src/${size}.clj` }]]],
  [
    'clojure_balance_brackets',
    '20 lines / 4,000 lines, one bracket short',
    (size) => [['clojure_balance_brackets', { text: defns(pick(size, 5, 1000)).slice(0, -3) }]],
  ],
  ['clojure_edit_files', `closed file, ${FILES}`, (size, n) => [replace(`src/closed_${size}.clj`, n)]],
  ['clojure_edit_files', `open file, ${FILES}`, (size, n) => [replace(`src/${size}.clj`, n)]],
  ['clojure_undo_edit', `open file, ${FILES}`, (size) => [replace(`src/${size}.clj`, -1), ['clojure_undo_edit', {}]]],
  [
    'replace_top_level_form',
    `open file, ${FILES}`,
    (size, n) => [
      ['replace_top_level_form', { ...atLine(size, `(ns ${size} "${n}")`) }],
      ['replace_top_level_form', { ...atLine(size, `(ns ${size})`), targetLineText: `(ns ${size} "${n}")` }],
    ],
  ],
  [
    'insert_top_level_form',
    `open file, ${FILES}`,
    (size, n) => [['insert_top_level_form', { ...atLine(size, `(def v${n} 1)`), line: 1 + 2 * n }]],
  ],
];

/** Runs in the extension host. */
async function timeLast(vscode, _, calls: Call[]) {
  let started = 0;
  for (const [tool, input] of calls) {
    started = performance.now();
    await vscode.lm.invokeTool(tool, { input, toolInvocationToken: undefined });
  }
  return performance.now() - started;
}

async function main() {
  const dir = project(files);
  const stage = await startStage();
  try {
    const [repl, window] = await Promise.all([stage.keep(startJvm(dir)), stage.open(dir)]);
    // Spares the question whether approving everything is really meant.
    await window.run((vscode) =>
      vscode.commands.executeCommand('setContext', 'vscode.chat.tools.global.autoApprove.testMode', true),
    );
    await setSetting(window, 'chat.tools.global.autoApprove', true);
    await connectCalva(window, { port: repl.port, key: 'clj', projectRoot: dir });
    await window.invokeTool('clojure_evaluate_code', { code: '1' });
    if (window.confirmations.length > 0) throw new Error(`The editor still asks: ${window.confirmations}`);
    await controlCalva(window, 'emit', 100_000);

    async function median(round: Round, size: 'small' | 'large') {
      await showFile(window, join(dir, `src/${size}.clj`));
      const times: number[] = [];
      for (let n = 0; n < WARM_UP + ROUNDS; n++) times.push(await window.run(timeLast, round(size, n)));
      return times.slice(WARM_UP).sort((a, b) => a - b)[ROUNDS >> 1];
    }

    console.log(
      `Median of ${ROUNDS} calls of \`vscode.lm.invokeTool\`, on ${cpus().length} cores of ${cpus()[0].model}.\n`,
    );
    console.log('| Tool | Input | Small, ms | Large, ms |\n| --- | --- | ---: | ---: |');
    for (const [tool, inputs, round] of cases.filter(([name]) => name.match(process.argv[2] ?? ''))) {
      const small = (await median(round, 'small')).toFixed(0);
      const large = inputs.includes(' / ') ? (await median(round, 'large')).toFixed(0) : '';
      console.log(`| \`${tool}\` | ${inputs} | ${small} | ${large} |`);
    }
  } finally {
    await stage.stop();
    removeScratches();
  }
}

void main();
