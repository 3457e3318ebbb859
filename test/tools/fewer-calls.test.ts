// Calls that an agent makes on its first try, and that must not need a second.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { write } from '../support/product';
import { startJvm, startNbb } from '../support/repls';
import { served } from '../support/served';

describe('without a REPL', () => {
  const it = served({
    'deps.edn': '{:paths ["src"]\n :deps {my/lib {:mvn/version "1"}}}\n',
    'src/shop/cart.clj': '(ns shop.cart)\n(defn total [] 1)\n',
    'src/shop/host.clj': '(ns shop.host)\n',
    'src/shop/host.cljs': '(ns shop.host)\n',
  });
  const textOf = (path) => readFileSync(join(it.dir, path), 'utf8');

  test('deps.edn is shown, not outlined', async () => {
    expect((await it.agent.call('clojure_read_forms', { filePath: 'deps.edn' })).text).toContain('2 |  :deps {my/lib');
  });

  test('an edit takes a namespace for its file, unless it has several', async () => {
    await it.agent.edit([{ type: 'append', filePath: 'shop.cart', code: '(def tax 2)' }]);
    expect(textOf('src/shop/cart.clj')).toContain('(def tax 2)');
    const { edits } = await it.agent.edit([{ type: 'append', filePath: 'shop.host', code: '(def a 1)' }]);
    expect(edits[0].remedy).toBe('Give its path: src/shop/host.clj, src/shop/host.cljs.');
  });

  test.each([
    ['(def a \n  [1\t \n   2])  \n', '[1\n   2]', '(def a \n  [3])  \n'],
    ['(def a  \r\n  [1 ; one \r\n   2]) \r\n', '[1 ; one\n   2]', '(def a  \r\n  [3]) \r\n'],
    ['(def a ["x  \ny"])\n', '["x\ny"]', undefined],
    ['(def a [[1 \n2] [1  \n2]])\n', '[1\n2]', undefined],
  ])('a patch of %j overlooks spaces at line ends only where that is sure', async (before, oldText, after) => {
    write(it.dir, { 'spaces.clj': before });
    const reply = await it.agent.edit([{ type: 'patch', filePath: 'spaces.clj', oldText, newText: '[3]' }]);
    expect([Boolean(reply.isError), textOf('spaces.clj')]).toEqual([!after, after ?? before]);
  });

  test("a rename does not list what is in the tools' caches", async () => {
    const mention = 'shop.cart/total';
    write(it.dir, { '.shadow-cljs/builds/cart.js.map': mention, '.lsp/.cache/db.json': mention, 'README.md': mention });
    const reply = await it.agent.call('clojure_rename', { symbol: mention, to: 'sum', dryRun: true });
    expect(reply['not-changed']).toEqual([`README.md:1 ${mention}`]);
  });
});

describe.runIf(hasJvm())('with a Clojure and a ClojureScript REPL', () => {
  async function startBoth(dir) {
    const jvm = await startJvm(dir);
    const nbb = await startNbb(dir);
    writeFileSync(join(dir, '.nrepl-port'), String(jvm.port));
    writeFileSync(join(dir, '.bb-nrepl-port'), String(nbb.port));
    return { stop: () => Promise.all([jvm.stop(), nbb.stop()]) };
  }
  const it = served(
    {
      'src/shop/db.clj': '(ns shop.db)\n(defn- fetch [] :db)\n',
      'src/shop/ui.cljs': '(ns shop.ui)\n(defn view [] :ui)\n',
      'src/shop/price.cljc': '(ns shop.price)\n(defn half [n] n)\n',
      'test/shop/price_test.cljc':
        '(ns shop.price-test (:require [clojure.test :refer [deftest is]] [shop.price :as price]))\n' +
        '(deftest halves (is (= 0.5 (price/half 1))))\n',
      'test/shop/ui_test.cljs':
        '(ns shop.ui-test (:require [clojure.test :refer [deftest is]]))\n(deftest shows (is (some? js/process)))\n',
    },
    startBoth,
  );

  test("a namespace's file chooses the session, and nothing else is guessed", async () => {
    expect(await it.agent.evaluate('(fetch)', { namespace: 'shop.db' })).toMatchObject({ result: ':db' });
    expect(await it.agent.evaluate('(view)', { namespace: 'shop.ui' })).toMatchObject({ result: ':ui' });
    expect((await it.agent.call('clojure_run_tests', { vars: ['shop.ui-test/shows'] })).summary.pass).toBe(1);
    expect((await it.agent.evaluate('1', { namespace: 'shop.price' })).error).toContain('More than one');
  });

  test('whichever session knows a symbol describes it', async () => {
    expect(await it.agent.call('clojure_symbol_info', { clojureSymbol: 'pmap' })).toMatchObject({ ns: 'clojure.core' });
  });

  test('a loaded var is not called unloaded for being asked for by its bare name', async () => {
    await it.agent.call('clojure_load_file', { filePath: 'shop.db' });
    const info = await it.agent.call('clojure_symbol_info', { clojureSymbol: 'fetch', replSessionKey: 'clj' });
    expect([info.ns, info.loaded]).toEqual(['shop.db', undefined]);
  });

  test('an edit of a .cljc file is tested in both', async () => {
    const edit = { type: 'replace', filePath: 'shop.price', name: 'half', newForm: '(defn half [n] (/ n 2))' };
    const reply = await it.agent.edit([edit], { test: true });
    const runs = [reply.tests, ...reply['tests-in-other-sessions']];
    // A ratio equals no float on the JVM.
    expect(Object.fromEntries(runs.map((run) => [run['session-key'], run.status]))).toEqual({
      clj: 'failed',
      cljs: 'ok',
    });
  });

  test("a test whose var names no real file is placed in its namespace's", async () => {
    const code = `(alter-meta! #'halves assoc :file "shop/price_test.cljs")`;
    await it.agent.evaluate(code, { namespace: 'shop.price-test', replSessionKey: 'clj' });
    const reply = await it.agent.call('clojure_run_tests', { replSessionKey: 'clj' });
    expect(reply.failures).toMatchObject([{ file: 'test/shop/price_test.cljc', line: 2 }]);
    expect(reply.isError).toBeFalsy();
  });
});
