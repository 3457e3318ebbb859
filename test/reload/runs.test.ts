import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { write } from '../support/product';
import { freshHome, served, SOON } from '../support/served';
import { REPLS, testFile, verdictOf } from './support';

describe.each(REPLS)('on %s', (kind, start) => {
  const it = served({ 'src/.keep': '' }, start);
  const run = (input = {}) => it.agent.call('clojure_run_tests', input);
  /** Writes one test namespace, and runs it. */
  const runFile = (name, body, input = {}, requires = '') => {
    write(it.dir, { [`test/${name}_test.cljc`]: testFile(`${name}-test`, requires, body) });
    return run({ namespaces: [`${name}-test`], ...input });
  };

  test('finds tests in every shape and folder, and reports the file that it cannot run', async () => {
    write(it.dir, {
      'src/app/adapter/out/db.cljc': '(ns app.adapter.out.db) (def n 1)',
      'test/app/adapter/out/db_test.cljc': testFile(
        'app.adapter.out.db-test',
        'app.adapter.out.db',
        '(deftest one (is (= 1 app.adapter.out.db/n)))',
      ),
      'test/macros.cljc': testFile('macros', '', '(defmacro example [n x] `(deftest ~n (is ~x)))'),
      'test/examples.cljc': '(ns examples (:require [macros :refer [example]])) (example made true)',
      'test/hooked.cljc': testFile('hooked', '', '(defn test-ns-hook [] (is true))'),
      'test/opener_test.cljc': 'ns opener-test)\n(deftest lost)',
      'test/unloadable_test.cljc': testFile('unloadable-test', '', '(nope)'),
      'test/fixture_test.cljc': testFile(
        'fixture-test',
        '',
        '(use-fixtures :once (fn [f] (assert false "no db"))) (deftest never)',
      ),
      'other/deps.edn': '{}',
      'other/test/other_test.cljc': testFile('other-test', '', '(deftest elsewhere (is false))'),
    });
    const reply = await run();
    expect(reply.summary, reply.text).toEqual({ test: 2, pass: 3, fail: 0, error: 3 });
    expect(reply.failures).toMatchObject([
      { error: expect.stringContaining('test/opener_test.cljc does not read') },
      { error: expect.stringMatching(/nope.*unloadable_test.cljc:2/s), 'not-run': ['unloadable-test'] },
      { message: 'In a fixture of fixture-test', actual: expect.stringContaining('no db') },
    ]);
    expect(reply.notes).toEqual(['The tests in other are for another REPL, and were not run.']);

    write(it.dir, { 'src/app/adapter/out/db.cljc': '(ns app.adapter.out.db) (def n 2)' });
    expect((await run()).summary.fail).toBe(1);
  });

  test.runIf(kind === 'jvm')('a file with no ns form is reported, unless a test namespace loads it', async () => {
    write(it.dir, {
      'test/shared.clj': '(deftest shared (is true))',
      'test/stray.clj': '(deftest stray (is true))',
      'test/sharing_test.clj': testFile('sharing-test', '', '(load "shared")'),
    });
    const nameless = (await run()).failures.filter(({ error }) => error?.includes('no ns form'));
    expect(nameless).toMatchObject([{ file: 'test/stray.clj' }]);
    for (const name of ['shared', 'stray', 'sharing_test']) rmSync(join(it.dir, `test/${name}.clj`));
    expect((await run()).reloaded).toContain('test/sharing_test.clj');
  });

  test('a script that has a test in it is named, and never loaded', async () => {
    write(it.dir, { 'scripts/deploy.cljc': testFile('deploy', '', '(def deployed true) (deftest inside)') });
    expect((await run()).notes).toContainEqual(expect.stringContaining('scripts/deploy.cljc was not run'));
    expect((await it.agent.evaluate("(find-ns 'deploy)")).result).toBe('nil');
    rmSync(join(it.dir, 'scripts/deploy.cljc'));
  });

  test.runIf(kind === 'jvm')("a library's namespace is not replaced by a copy that has a test in it", async () => {
    write(it.dir, { 'test/copy.clj': testFile('clojure.string', '', '(def trim nil) (deftest inside)') });
    expect((await run()).notes).toContainEqual(expect.stringContaining('clojure.string comes from another file'));
    expect((await it.agent.evaluate('(clojure.string/trim " a")')).result).toBe('"a"');
    rmSync(join(it.dir, 'test/copy.clj'));
  });

  test('a green run is one line', async () => {
    const { text } = await runFile('green', '(deftest ok (println (range 999)) (is true))');
    expect(JSON.parse(text)).toEqual({
      status: 'ok',
      summary: { test: 1, pass: 1, fail: 0, error: 0 },
      'session-key': expect.any(String),
      notes: [expect.stringContaining('clojure_repl_output_log')],
    });
  });

  test('a namespace with an underscore in its name sees its dependency change', async () => {
    write(it.dir, {
      'test/app/util_test.cljc': testFile('app.util_test', 'app.util', '(deftest one (is (= 1 app.util/n)))'),
    });
    for (const n of [1, 2]) {
      write(it.dir, { 'src/app/util.cljc': `(ns app.util) (def n ${n})` });
      expect((await run({ namespaces: ['app.util_test'] })).summary.fail).toBe(n - 1);
    }
  });

  test('a named namespace with no tests is not green', async () => {
    expect((await runFile('empty', '')).error).toBe('There are no tests in empty-test.');
    const reply = await run({ namespaces: ['empty-test', 'green-test'] });
    expect(reply.notes).toContain('There are no tests in empty-test.');
  });

  test("a failure after a call of another test is the caller's", async () => {
    const { failures } = await runFile('nested', '(deftest inner (is true))\n(deftest outer\n(inner)\n(is (= 1 2)))');
    expect(failures).toMatchObject([{ var: 'nested-test/outer', line: 5 }]);
  });

  test('a report method that counts a failure by itself gives one', async () => {
    const method =
      kind === 'jvm'
        ? '(defmethod clojure.test/report :odd [m] (clojure.test/inc-report-counter :fail))'
        : '(defmethod cljs.test/report [:cljs.test/default :odd] [m] (cljs.test/inc-report-counter! :fail))';
    const reply = await runFile(
      'counts',
      `${method} (deftest odd (#?(:clj clojure.test/report :cljs cljs.test/report) {:type :odd}))`,
    );
    expect(reply).toMatchObject({ summary: { fail: 1, error: 0 }, failures: [{ var: 'counts-test/odd' }] });
  });

  test.runIf(kind === 'jvm')('a test may require a library that extends report', async () => {
    write(it.dir, {
      'src/pretty.clj': '(ns pretty (:require clojure.test)) (defmethod clojure.test/report :pretty [m])',
    });
    const reply = await runFile('late', "(deftest late (require 'pretty) (is true))");
    expect(reply.summary).toEqual({ test: 1, pass: 1, fail: 0, error: 0 });
    expect((await it.agent.evaluate('(contains? (methods clojure.test/report) :pretty)')).result).toBe('true');
  });

  test("an error shows each cause and the project's frames, at the lines that they have now", async () => {
    const source = `(ns wraps)
(defn low [] (throw (ex-info "disk full" {:free 0})))
(defn high [] (try (low) (catch #?(:clj Exception :cljs :default) e (throw (ex-info "not saved" {:id 7} e)))))`;
    for (const above of [0, 3]) {
      write(it.dir, { 'src/wraps.cljc': '\n'.repeat(above) + source });
      const reply = await runFile('wraps', `${'\n'.repeat(above)}(deftest saves\n(is (wraps/high)))`, {}, 'wraps');
      expect(reply.failures[0]).toMatchObject({
        line: 3 + above,
        actual: expect.stringMatching(/not saved.*:id 7.*disk full.*:free 0/s),
      });
      if (kind === 'jvm') expect(reply.failures[0].actual).toContain(`wraps/low (src/wraps.cljc:${2 + above})`);
      expect(reply).not.toHaveProperty('stderr');
      expect(reply).not.toHaveProperty('reloaded');
      expect((await it.agent.evaluate("(:line (meta #'wraps/low))")).result).toBe(String(2 + above));
    }
  });

  test('large values show where they differ', async () => {
    const { failures } = await runFile(
      'large',
      `(def big (into {} (for [i (range 200)] [i {:items (vec (range 9))}])))
       (deftest maps (is (= big (assoc-in big [150 :items 4] :x))))`,
    );
    expect(failures[0].diff).toEqual([{ path: '[150 :items 4]', expected: '4', actual: ':x' }]);
    expect(failures[0]).not.toHaveProperty('actual');
  });

  test('failures of one kind are grouped, and any amount gives a small reply', async () => {
    const tests = [...Array(65).keys()].map((n) => `(deftest t${n} (is (boom)))`).join('\n');
    const grouped = await runFile('many', `(defn boom [] (throw (ex-info "no db" {})))\n${tests}`);
    expect(grouped.failures).toMatchObject([{ var: 'many-test/t0', count: 65 }]);
    const huge = await runFile(
      'huge',
      '(def s (apply str (repeat 40000 "x"))) (deftest all (dotimes [i 1000] (is (nil? [i s]))))',
    );
    expect(huge).toMatchObject({ summary: { fail: 1000 }, failures: [{ var: 'huge-test/all' }] });
    expect(huge.text.length).toBeLessThan(2000);
  });

  test('selectors choose by metadata, and say what they left out', async () => {
    const body = '(deftest ^:slow slow (is false)) (deftest quick (is true))';
    expect(await runFile('tagged', body, { exclude: [':slow'] })).toMatchObject({
      summary: { test: 1, fail: 0 },
      notes: ['The selectors left out 1 of the tests.'],
    });
    expect((await runFile('tagged', body, { include: ['slow'] })).summary).toMatchObject({ test: 1, fail: 1 });
    expect((await runFile('tagged', body, { include: ['none'] })).isError).toBe(true);
  });

  test('only runs what failed, or what a change can affect', async () => {
    const namespaces = ['left-test', 'right-test'];
    for (const side of ['left', 'right']) {
      write(it.dir, { [`src/${side}.cljc`]: `(ns ${side}) (defn n [] 1)` });
      await runFile(side, `(deftest one (is (= 1 (${side}/n)))) (deftest other (is true))`, {}, side);
    }
    expect((await run({ namespaces, only: 'affected' })).notes).toEqual(['No test is affected.']);
    write(it.dir, { 'src/left.cljc': '(ns left) (defn n [] 2)' });
    expect((await run({ namespaces, only: 'affected' })).summary).toMatchObject({ test: 2, fail: 1 });
    expect((await run({ namespaces, only: 'failed' })).summary).toMatchObject({ test: 1, fail: 1 });

    const { tests } = await it.agent.edit([{ type: 'patch', filePath: 'src/left.cljc', oldText: '2', newText: '1' }], {
      test: true,
    });
    // The edited file goes without saying.
    expect(tests).not.toHaveProperty('reloaded');
    expect(tests.summary).toMatchObject({ test: 2, pass: 2, fail: 0 });
    expect((await run({ namespaces, only: 'failed' })).notes).toEqual(['No test has failed.']);
  });

  test('a deadline keeps the failures so far, and names the test that was running', async () => {
    const waits = kind === 'jvm' ? '(Thread/sleep 60000)' : '(cljs.test/async done)';
    const reply = await runFile(
      'hangs',
      `(deftest wrong (is false))\n(deftest waits ${waits})\n(deftest last-one (is false))`,
      { timeoutMs: 3000 },
    );
    expect(reply).toMatchObject({
      status: 'interrupted',
      running: 'hangs-test/waits',
      failures: [{ var: 'hangs-test/wrong' }],
    });
    expect(verdictOf(await runFile('next', '(deftest ok (is true))'))).toBe('passes');
  });

  test.runIf(kind === 'jvm')('a run that makes progress outlives the default deadline', async () => {
    const body = [...Array(40).keys()].map((n) => `(deftest t${n} (deref user/release 250 nil) (is (pos? ${n})))`);
    await it.agent.evaluate('(def release (promise))', { namespace: 'user' });
    write(it.dir, { '.vscode/settings.json': JSON.stringify({ 'calva-backseat-driver.evaluation.timeoutMs': 4000 }) });
    const impatient = await freshHome().connect(it.dir);
    await runFile('long', '(deftest one (is true))');
    write(it.dir, { 'test/long_test.cljc': testFile('long-test', '', body.join('\n')) });
    await impatient.call('clojure_load_file', { filePath: 'test/long_test.cljc', timeoutMs: 30_000 });
    const reply = await impatient.call('clojure_run_tests', { namespaces: ['long-test'] });
    rmSync(join(it.dir, '.vscode'), { recursive: true });
    expect(reply).toMatchObject({ status: 'running', failures: [{ var: 'long-test/t0' }] });
    await it.agent.evaluate('(deliver user/release 1)');
    const logged = () => impatient.call('clojure_repl_output_log', { contains: '"test":40' });
    await expect.poll(async () => (await logged()).entries?.length, SOON).toBe(1);
  });

  test.runIf(kind === 'jvm')('a deadline inside a require does not spoil the next run', async () => {
    await it.agent.evaluate('(def gate (promise))', { namespace: 'user' });
    write(it.dir, { 'src/slow.clj': '(ns slow) @user/gate (def n 1)' });
    const late = await runFile('slow', '(deftest one (is (= 1 slow/n)))', { timeoutMs: 2000 }, 'slow');
    expect(late.status).toBe('interrupted');
    await it.agent.evaluate('(deliver user/gate 1)');
    expect(verdictOf(await run({ namespaces: ['slow-test'] }))).toBe('passes');
  });

  test.runIf(kind === 'nbb')("a promise that rejects before done is that test's error", async () => {
    const reply = await runFile(
      'rejects',
      `(deftest rejects (cljs.test/async done (.then (js/Promise.reject (js/Error. "refused")) done)))
       (deftest after (is true))`,
    );
    expect(reply).toMatchObject({
      summary: { test: 2, pass: 1, error: 1 },
      failures: [{ var: 'rejects-test/rejects', actual: expect.stringContaining('refused') }],
    });
    expect((await it.agent.evaluate('(inc 1)')).result).toBe('2');
  });
});
