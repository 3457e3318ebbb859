import { describe, expect, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { write } from '../support/product';
import { nbbHold, startJvm, startNbb } from '../support/repls';
import { served, SOON } from '../support/served';

const FILES = {
  'src/shop/cart.cljc': `(ns shop.cart)
(defn check "Refuses." [n]
  (throw (ex-info "no stock" {:sku n})))
(defn buy [n] (str (check n)))
(defn twice [n] (* 2 n))
`,
  'src/shop/broken.cljc': '(ns shop.broken)\n(def a 1)\n\n(defn f [] (no-such-thing))\n',
  'src/marked/price.cljc': '\uFEFF;; é\r\n(ns marked.price)\r\n(def price 3)',
  'src/marked/stock.cljc': '\uFEFF(ns marked.stock)\n(def stock 4)\n',
  'test/shop/cart_test.cljc': `(ns shop.cart-test
  (:require [clojure.test :refer [deftest is testing use-fixtures]] [shop.cart :as cart]))
(def ready (atom false))
(use-fixtures :each (fn [f] (reset! ready true) (f)))
(deftest doubles-it (is @ready) (is (= 4 (cart/twice 2))))
(deftest is-wrong
  (testing "sums"
    (is (= 5 (cart/twice 2)) "off by one")))
(deftest throws
  (is (cart/buy 1)))
`,
};
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

describe.each([['nbb', startNbb], ...(hasJvm() ? [['the JVM', startJvm] as const] : [])] as const)(
  'on %s',
  (_, startRepl) => {
    const it = served(FILES, startRepl);

    test.each([
      ['(count {:a 1\n:b 2})', '2'],
      ['(def x 1) ; one\n#_(skipped) (inc x)', '2'],
      ['(str "é😀" \\))', '"é😀)"'],
      [`(count "${'é'.repeat(20_000)}")`, '20000'],
      ['(range)', `(${[...Array(25).keys()].join(' ')} ...)`],
      ['(count (pr-str (range 100)))', '291'],
      ['(nth (iterate vector 1) 9)', '[[[[[[[#]]]]]]]'],
      ["(require '[clojure.string :as s]) ::s/k", ':clojure.string/k'],
    ])('evaluates case %#', async (code, result) => {
      expect(await it.agent.evaluate(code)).toMatchObject({ status: 'ok', result, isError: false });
    });

    test('gives output exactly as printed, and takes limits from the call', async () => {
      const reply = await it.agent.evaluate('(print "a") (println " b") (range 9)', { maxLength: 2 });
      expect(reply).toMatchObject({ stdout: 'a b\n', result: '(0 1 ...)' });
      expect((await it.agent.evaluate('(range 30)', { maxLength: 0 })).result).toContain('29)');
    });

    test.each([
      '(for [_ [1]] (save))',
      '{:a [(map (fn [_] (save)) [1])]}',
      '(atom (lazy-seq [(save)]))',
      '(eduction (map (fn [_] (save))) [1])',
      '(concat [1] (lazy-seq [(save)]))',
    ])('print limits do not reach the lazy code in %s', async (code) => {
      await it.agent.evaluate(`(def saved (atom [])) (def data [(vec (range 30)) (nth (iterate vector 1) 9)])
        (defn save [] (swap! saved conj (str data) (pr-str data)) :saved)`);
      expect((await it.agent.evaluate(code)).result).toContain(':saved');
      expect((await it.agent.evaluate('(= @saved [(str data) (str data)])')).result).toBe('true');
    });

    test.each([
      '{:a/b [1 #{2} (list "3" \\4 nil)], :a/c {}}',
      '(do (defrecord Point [x]) [(->Point 1) (sorted-map 1 2) (first {1 2}) #"a" (range 0)])',
      "(atom {'a 1.5})",
      '#?(:cljs #js {:a #js [1]} :clj [(java.util.ArrayList. [1]) (java.util.HashMap. {1 2}) (delay 1)])',
    ])('prints %s as the platform does', async (code) => {
      const { result } = await it.agent.evaluate(code);
      expect((await it.agent.evaluate('(print (pr-str *1))')).stdout).toBe(result);
    });

    test.each([
      ['{:msg "see (a b ...)"}', undefined],
      ['(vec (range 30))', ['... marks a cut after 25 of 30 items; raise maxLength for more.']],
      ['(range)', ['... marks a cut after 25 items; raise maxLength for more.']],
      ['(nth (iterate vector 1) 9)', ['# marks a cut; raise maxDepth for more.']],
    ])('notes a cut in %s only if there is one', async (code, notes) => {
      expect((await it.agent.evaluate(code)).notes).toEqual(notes);
    });

    test('keeps the current namespace and *1', async () => {
      await it.agent.evaluate('(ns scratch) (+ 1 2)', { who: 'mover' });
      expect(await it.agent.evaluate('*1', { who: 'mover' })).toMatchObject({ ns: 'scratch', result: '3' });
      expect((await it.agent.evaluate('(str *ns*)')).result).toBe('"user"');
      expect((await it.agent.evaluate("(in-ns 'user) (str *ns*)", { who: 'mover' })).result).toBe('"user"');
    });

    test('an error has its root cause, data and frames, and ends the evaluation', async () => {
      const reply = await it.agent.evaluate('(def before 1) (buy 7) (def after 1)', { namespace: 'shop.cart' });
      expect(reply).toMatchObject({ status: 'error', isError: true });
      expect(reply.error).toMatch(
        /^\S*ExceptionInfo: no stock\nex-data: \{:sku 7\}\nat shop.cart\/check \(\S*cart.cljc:3\)\nat shop.cart\/buy/,
      );
      const defined = await it.agent.evaluate("(mapv (comp some? resolve) '[before after])", {
        namespace: 'shop.cart',
      });
      expect(defined.result).toBe('[true false]');
    });

    test('errors are described even when the user has redefined core names', async () => {
      await it.agent.evaluate('(def first 1) (def str 2)');
      await it.home.cli(['restart']);
      expect((await it.agent.evaluate('(throw (ex-info "outer" {} (ex-info "inner" {:a 1})))')).error).toMatch(
        /inner\nex-data: \{:a 1\}/,
      );
      await it.agent.evaluate('(def first clojure.core/first) (def str clojure.core/str)');
    });

    test('a namespace that is missing or broken is named, and none is left behind', async () => {
      expect((await it.agent.evaluate('1', { namespace: 'no.such' })).error).toContain('no.such does not exist');
      expect((await it.agent.evaluate('1', { namespace: 'shop.broken' })).error).toMatch(
        /requiring it failed.*no-such-thing/s,
      );
      expect((await it.agent.evaluate("(map find-ns '[no.such shop.broken])")).result).toBe('(nil nil)');
      write(it.dir, { 'src/shop/late.cljc': '(ns shop.late) (nope)' });
      await it.agent.evaluate('1', { namespace: 'shop.late' });
      write(it.dir, { 'src/shop/late.cljc': '(ns shop.late) (def mended 1)' });
      expect((await it.agent.evaluate('mended', { namespace: 'shop.late' })).result).toBe('1');
    });

    test('code that does not read is not run', async () => {
      const reply = await it.agent.evaluate('(def ran 1) (inc 1');
      expect(reply).toMatchObject({ isError: true, 'balanced-code': '(def ran 1) (inc 1)' });
      expect((await it.agent.evaluate("(resolve 'ran)")).result).toBe('nil');
    });

    test('names stay data', async () => {
      const attack = 'x) (def hacked 1) (y';
      for (const [tool, input] of [
        ['clojure_evaluate_code', { code: '1', namespace: attack }],
        ['clojure_symbol_info', { clojureSymbol: 'x z (def hacked 1)' }],
        ['clojure_run_tests', { vars: [`a/${attack}`] }],
      ] as const) {
        expect((await it.agent.call(tool, input)).error).toContain('Wrong arguments');
      }
    });

    test('extracts images and keeps the words after them', async () => {
      const reply = await it.agent.evaluate(`(apply str (repeat 30 "data:image/png;base64,${PNG} and words "))`);
      expect(reply.images).toEqual(Array(10).fill({ type: 'image', mimeType: 'image/png', data: PNG }));
      expect(reply['images-omitted']).toBe(20);
      expect(reply.result.match(/>> and words/g)).toHaveLength(30);
      expect(reply.text).not.toContain('base64');
    });

    test('a large value is cut to the reply limit, and says so', async () => {
      const reply = await it.agent.evaluate('(apply str (repeat 100000 "x"))');
      expect(reply.text.length).toBeLessThan(20_000);
      expect(reply.result).toMatch(/^"x+\n…\[\d+ characters cut\]…\nx+"$/);
      expect(reply.cut).toContain('cut to 20000');
    });

    test('tells who else has evaluated', async () => {
      for (const who of ['ann', 'bo']) await it.agent.evaluate('1', { who });
      expect((await it.agent.evaluate('1', { who: 'ann' }))['other-whos-since-last']).toEqual(['bo']);
      expect(await it.agent.evaluate('1', { who: 'ann' })).not.toHaveProperty('other-whos-since-last');
      expect((await it.agent.evaluate('1', { who: 'ui' })).isError).toBe(true);
    });

    test('parallel calls of one client all get their own result', async () => {
      const replies = await Promise.all([...Array(20).keys()].map((n) => it.agent.evaluate(`(inc ${n})`)));
      expect(replies.map(({ result }) => Number(result))).toEqual([...Array(20).keys()].map((n) => n + 1));
    });

    test('a failed load names the file and line', async () => {
      const reply = await it.agent.call('clojure_load_file', { filePath: 'src/shop/broken.cljc' });
      expect(reply.error).toMatch(/no-such-thing.*src\/shop\/broken.cljc:4/s);
    });

    test('looks up symbols, as a tool and as a resource', async () => {
      await it.agent.call('clojure_load_file', { filePath: 'src/shop/cart.cljc' });
      const info = await it.agent.call('clojure_symbol_info', { clojureSymbol: 'check', namespace: 'shop.cart' });
      expect(info).toMatchObject({ doc: 'Refuses.', line: 2, 'arglists-str': expect.stringContaining('[n]') });
      const key = (await it.agent.call('clojure_list_sessions')).sessions[0].replSessionKey;
      const { contents } = await it.agent.client.readResource({ uri: `/symbol-info/check@${key}@shop.cart` });
      expect(JSON.parse((contents[0] as any).text).doc).toBe('Refuses.');
      expect((await it.agent.call('clojure_symbol_info', { clojureSymbol: 'nope' })).error).toContain('knows no nope');
      expect((await it.agent.call('clojuredocs_info', { clojureSymbol: 'map' })).error).toContain('cider-nrepl');
    });

    test('runs tests, with fixtures, and reports each failure', async () => {
      const reply = await it.agent.call('clojure_run_tests');
      expect(reply).toMatchObject({ isError: false, summary: { test: 3, pass: 2, fail: 1, error: 1 } });
      expect(reply.failures).toEqual([
        {
          var: 'shop.cart-test/is-wrong',
          file: 'test/shop/cart_test.cljc',
          line: 8,
          expected: '(= 5 (cart/twice 2))',
          actual: '(not (= 5 4))',
          message: 'sums: off by one',
        },
        expect.objectContaining({
          var: 'shop.cart-test/throws',
          line: 10,
          actual: expect.stringContaining('no stock'),
        }),
      ]);
      const one = await it.agent.call('clojure_run_tests', { vars: ['shop.cart-test/doubles-it'] });
      expect(one.summary).toEqual({ test: 1, pass: 2, fail: 0, error: 0 });
      expect((await it.agent.call('clojure_run_tests', { vars: ['shop.cart-test/nope'] })).error).toContain(
        'no test named',
      );
    });

    test('a test run sees edited sources, and not deleted tests', async () => {
      await it.agent.edit([
        { type: 'patch', filePath: 'src/shop/cart.cljc', name: 'twice', oldText: '(* 2 n)', newText: '(+ 3 n)' },
        { type: 'delete', filePath: 'test/shop/cart_test.cljc', name: 'throws' },
      ]);
      const reply = await it.agent.call('clojure_run_tests', { namespaces: ['shop.cart-test'] });
      expect(reply).toMatchObject({ reloaded: ['src/shop/cart.cljc'], summary: { test: 2, error: 0 } });
      expect(reply.failures.map((failure) => failure.var)).toEqual(['shop.cart-test/doubles-it']);
    });

    test('a test run sees a change through the files that depend on it, however it was loaded', async () => {
      const rate = (n) => `(ns tax.rate) (defmacro rate [] ${n})`;
      write(it.dir, {
        'src/tax/rate.cljc': rate(1),
        'src/tax/sum.cljc': '(ns tax.sum (:require [tax.rate :refer [rate]])) (defn sum [] (rate))',
        'test/tax/sum_test.cljc': `(ns tax.sum-test (:require [clojure.test :refer [deftest is]] [tax.sum]))
          (deftest sums (is (= 0 (tax.sum/sum))))`,
      });
      const run = async () => {
        const { failures, reloaded } = await it.agent.call('clojure_run_tests', { namespaces: ['tax.sum-test'] });
        return [failures[0].actual, reloaded];
      };
      await run();
      write(it.dir, { 'src/tax/rate.cljc': rate(2) });
      expect(await run()).toEqual(['(not (= 0 2))', ['src/tax/rate.cljc', 'src/tax/sum.cljc']]);
      write(it.dir, { 'src/tax/rate.cljc': rate(3) });
      const loaded = await it.agent.call('clojure_load_file', { filePath: 'src/tax/rate.cljc' });
      expect(loaded.reloaded).toEqual(['src/tax/sum.cljc']);
      expect(await run()).toEqual(['(not (= 0 3))', undefined]);

      write(it.dir, { 'src/tax/rate.cljc': rate(4) });
      await it.home.cli(['restart']);
      expect((await run())[0]).toBe('(not (= 0 4))');
    });

    test('a test run loads a required file that has a byte order mark', async () => {
      write(it.dir, {
        'test/marked/price_test.cljc': `(ns marked.price-test (:require [clojure.test :refer [deftest is]] [marked.price]))
          (deftest costs (is (= 3 marked.price/price)))`,
      });
      expect(await it.agent.call('clojure_run_tests', { namespaces: ['marked.price-test'] })).toMatchObject({
        summary: { pass: 1, fail: 0, error: 0 },
      });
    });

    test("a byte order mark that the REPL's own require trips on is named, and the remedy works", async () => {
      const stock = () => it.agent.evaluate('stock', { namespace: 'marked.stock' });
      for (const { error } of [await stock(), await it.agent.evaluate("(require 'marked.stock)")]) {
        expect(error).toMatch(/stock\.cljc:\d.*byte order mark.*clojure_load_file/s);
      }
      await it.agent.call('clojure_load_file', { filePath: 'src/marked/stock.cljc' });
      expect((await stock()).result).toBe('4');
      expect((await it.agent.evaluate('\uFEFF(inc 1)')).result).toBe('2');
    });

    test('load: true loads in dependency order, keeps a failed edit, and waits on a repair', async () => {
      const create = (name, content) => ({ type: 'create', filePath: `lib/${name}.cljc`, content, overwrite: true });
      const both = [
        create('b', '(ns lib.b (:require [lib.a]))\n(def b lib.a/a)'),
        create('a', '(ns lib.a)\n(def a 5)'),
      ];
      expect((await it.agent.edit(both, { load: true })).load.map(({ status }) => status)).toEqual(['ok', 'ok']);
      expect((await it.agent.evaluate('lib.b/b')).result).toBe('5');
      const failed = await it.agent.edit([create('a', '(ns lib.a)\n(def a (nope))')], { load: true });
      expect(failed).toMatchObject({ isError: false, note: 'The edits are kept, but the load failed.' });
      const repaired = await it.agent.edit([create('a', '(ns lib.a)\n(def a 6')], { load: true });
      expect(repaired.note).toContain('Nothing was loaded');
      expect((await it.agent.evaluate('lib.a/a')).result).toBe('5');
    });

    test('a background result arrives in the log', async () => {
      const reply = await it.agent.evaluate('(* 111 3)', { background: true });
      expect(reply.status).toBe('running');
      const results = () =>
        it.agent.call('clojure_repl_output_log', { sinceLine: reply['last-line'], category: 'evaluationResults' });
      await expect.poll(async () => (await results()).entries[0]?.text, SOON).toBe('333');
    });
  },
);

describe('only on nbb', () => {
  const it = served({}, startNbb);

  test('what cannot be stopped is reported as running, and the session as busy', async () => {
    const { code, release } = nbbHold();
    expect(await it.agent.evaluate(`(println "a") ${code} :done`, { timeoutMs: 1500 })).toMatchObject({
      status: 'running',
      stdout: 'a\n',
      isError: false,
    });
    expect((await it.agent.evaluate('(def twice 1)', { who: 'other' })).error).toMatch(/busy.*not sent/);
    release();
    await expect
      .poll(async () => (await it.agent.call('clojure_repl_output_log', { limit: 1 })).entries[0].text, SOON)
      .toBe(':done');
    expect((await it.agent.evaluate("(resolve 'twice)")).result).toBe('nil');
  });

  test('waits for asynchronous tests', async () => {
    write(it.dir, {
      'test/later_test.cljs': `(ns later-test (:require [cljs.test :refer [deftest is async]]))
(deftest later (async done (js/setTimeout (fn [] (is (= 1 2)) (done)) 50)))`,
    });
    expect((await it.agent.call('clojure_run_tests')).summary).toEqual({ test: 1, pass: 0, fail: 1, error: 0 });
  });

  test('large code with accents runs in its namespace', async () => {
    await it.agent.evaluate('(ns wide) (def a 1)', { who: 'w' });
    expect((await it.agent.evaluate(`(+ a (count "${'é'.repeat(100_000)}"))`, { who: 'w' })).result).toBe('100001');
  });
});
