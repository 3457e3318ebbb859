// Every tool that needs no editor, through MCP and the CLI, on an input and on one ten times as large.
import { type Home, project } from '../support/product';
import { startJvm } from '../support/repls';
import { openWindow } from '../support/window';
import { messages, sourceOfSize, target } from './inputs';
import { medians, ms, row, succeeding, table } from './measure';

const repeat = (count, make) => [...Array(count).keys()].map(make);
const definitions = (count) => repeat(count, (n) => `(defn f${n} [x]\n  (+ x ${n}))\n`).join('\n');

function filesOf(scale) {
  const tests = repeat(20 * scale, (n) => `(deftest t${n} (is (= ${n} ${n})))`).join('\n');
  return {
    'real.clj': sourceOfSize(200e3 * scale).text,
    'src/many.clj': `(ns many)\n${definitions(100 * scale)}`,
    'src/users.clj': `(ns users (:require [many]))\n${repeat(100 * scale, (n) => `(defn g${n} [] (many/f0 ${n}))`).join('\n')}`,
    'test/many_test.clj': `(ns many-test (:require [clojure.test :refer :all]))\n${tests}`,
  };
}

const edit = (one) => ['clojure_edit_files', { edits: [one].flat() }];

/** Each case gives the calls of one run. */
const CASES = {
  'Evaluate: print 5,000 lines': (scale) => [
    ['clojure_evaluate_code', { code: `(dotimes [i ${5000 * scale}] (println i))` }],
  ],
  'Evaluate: a 100 KB value': (scale) => [
    ['clojure_evaluate_code', { code: `(apply str (repeat ${1e4 * scale} "0123456789"))` }],
  ],
  'Evaluate: an error 100 frames deep': (scale) => [
    ['clojure_evaluate_code', { code: `((fn f [n] (inc (if (zero? n) nil (f (dec n))))) ${100 * scale})` }, true],
  ],
  'Load a changed function of 100': (_, run) => [
    edit({ type: 'replace', filePath: 'src/many.clj', name: 'f1', newForm: `(defn f1 [x] ${run})` }),
    ['clojure_load_file', { filePath: 'src/many.clj' }],
  ],
  'Run 20 tests': () => [['clojure_run_tests', {}]],
  'Start and interrupt': () => [
    ['clojure_evaluate_code', { code: '(Thread/sleep 60000)', background: true }],
    ['clojure_interrupt', {}],
  ],
  'List sessions': () => [['clojure_list_sessions', {}]],
  'Symbol info': () => [['clojure_symbol_info', { clojureSymbol: 'map' }]],
  'Log: search 10,000 entries': () => [['clojure_repl_output_log', { contains: 'absent' }]],
  'Log: Datalog on them': () => [
    ['clojure_repl_output_log', { query: '[:find (count ?e) . :where [?e :output/text ?t] [(re-find #"77 " ?t)]]' }],
  ],
  'Outline 200 KB': () => [['clojure_read_forms', { filePath: 'real.clj' }]],
  'Read a form of it': () => [['clojure_read_forms', { filePath: 'real.clj', names: ['bench-target'] }]],
  'Insert in it and undo': () => [
    edit({ type: 'insert', filePath: 'real.clj', name: 'bench-target', newForm: target(1) }),
    ['clojure_undo_edit', {}],
  ],
  '100 edits of one file': (scale, run) => [
    edit(
      repeat(100 * scale, (n) => ({
        type: 'replace',
        filePath: 'src/many.clj',
        name: `f${n}`,
        newForm: `(defn f${n} [x]\n  ${run})`,
      })),
    ),
  ],
  '100 files in a batch': (scale, run) => [
    edit(
      repeat(100 * scale, (n) => ({
        type: 'create',
        filePath: `made/f${n}.edn`,
        content: `[${run}]`,
        overwrite: true,
      })),
    ),
  ],
  'Find 100 uses': () => [['clojure_find', { symbol: 'many/f0' }]],
  'Check 200 functions': () => [['clojure_check', { paths: ['src'] }]],
  'Rename 100 uses and undo': () => [
    ['clojure_rename', { symbol: 'many/f0', to: 'first-one' }],
    ['clojure_undo_edit', {}],
  ],
  'Move a var with 100 uses and undo': () => [
    ['clojure_move', { symbols: ['many/f0'], to: 'few' }],
    ['clojure_undo_edit', {}],
  ],
  'Repair a 10 KB form': (scale) => [
    ['clojure_balance_brackets', { text: `(do\n${definitions(330 * scale).replace(/^(?=.)/gm, '  ')}` }],
  ],
};

export async function tools(home: Home) {
  const cells = Object.keys(CASES).map((): string[] => []);
  for (const scale of [1, 10]) {
    const dir = project(filesOf(scale));
    const repl = await startJvm(dir);
    try {
      const agent = await home.connect(dir, { env: { PATH: '' } });
      const ways = [
        [9, (tool, input) => agent.call(tool, input)],
        [
          3,
          (tool, input) => home.cli(['call', tool, '-'], { cwd: dir, input: JSON.stringify(input), env: { PATH: '' } }),
        ],
      ] as const;
      let run = 0;
      for (const [i, [name, callsOf]] of Object.entries<any>(CASES).entries()) {
        if (name.startsWith('Log: search')) await (await openWindow(home, [dir])).emit(messages(10_000 * scale));
        for (const [runs, call] of ways) {
          const [time] = await medians(runs, async () => {
            for (const [tool, input, fails] of callsOf(scale, run++))
              await (fails ? call(tool, input) : succeeding(call(tool, input)));
          });
          cells[i].push(ms(time));
        }
      }
    } finally {
      await repl.stop();
    }
  }
  table('Work', 'MCP', 'CLI', 'MCP, 10× the size', 'CLI, 10× the size');
  Object.keys(CASES).forEach((name, i) => row(name, ...cells[i]));
}
