import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { project, scratch, write } from '../support/product';
import { served } from '../support/served';
import { openWindow } from '../support/window';

const lines = (...all: string[]) => all.join('\n');

const it = served({
  'src/shop/cart.clj': lines(
    '(ns shop.cart',
    '  "The cart.\n  More words.")',
    '(defprotocol Priced',
    '  (price [this] "In cents."))',
    '(defn total',
    '  "Sums."',
    '  [items]',
    '  (reduce + (map price items)))',
    '(defrecord Item [id cents]',
    '  Priced',
    '  (price [_] cents))',
    '(defmulti fee ::kind)',
    '(defmethod fee :card [_] 1)',
  ),
  'src/shop/api.clj': lines(
    '\uFEFF(ns shop.api',
    '  (:require [shop.cart :as cart]))',
    '(defn checkout [items]',
    '  (cart/total items))',
    '(defn shadowed [total] ; total',
    '  (str "cart/total" total #_cart/total))',
    '(defmacro totalled [& items]',
    '  `(cart/total [~@items]))',
    "(def handle #'cart/total)",
    '(defn kind [{::cart/keys [kind]}]',
    '  (cart/->Item kind ::cart/kind))',
    '',
  ).replaceAll('\n', '\r\n'),
  'src/shop/report.cljc': lines(
    '(ns shop.report',
    '  (:require [shop.cart :refer [total] :rename {total sum}]))',
    '(defn total [] (sum []))',
    '(defn broken [] (sum (',
    '(let [n 1]',
    '  (defn after [] (sum [n])))',
  ),
  'test/shop/old_test.clj': '(ns shop.old-test (:use shop.cart))\n(def t (total []))\n(lib/with [total 1])',
  'src/shop/events.cljs': '(ns shop.events (:require [re-frame.core :as rf]))\n(rf/reg-sub\n ::items\n  :items)',
  'resources/config.edn': '{:shop.cart/kind :card\n :handler shop.cart/total :other total}',
});
const find = async (input) => (await it.agent.call('clojure_find', input)).text;
const read = async (filePath, input = {}) => (await it.agent.call('clojure_read_forms', { filePath, ...input })).text;
const info = (clojureSymbol, input = {}) => it.agent.call('clojure_symbol_info', { clojureSymbol, ...input });

describe('clojure_find', () => {
  test('resolves a var through aliases, refers, :use and quotes, and past a broken form', async () => {
    const found = await find({ symbol: 'shop.cart/total' });
    expect(found).toBe(
      lines(
        ';; shop.cart/total: 1 definition, 11 uses',
        'src/shop/cart.clj',
        '6 (defn total',
        'src/shop/api.clj',
        '4 checkout: (cart/total items)',
        '8 totalled: `(cart/total [~@items])',
        "9 handle: (def handle #'cart/total)",
        'src/shop/report.cljc',
        '2 ns: (:require [shop.cart :refer [total] :rename {total sum}])',
        '3 total: (defn total [] (sum []))',
        '4 broken: (defn broken [] (sum (',
        '6 after: (defn after [] (sum [n]))',
        'test/shop/old_test.clj',
        '2 t: (def t (total []))',
        '3 (lib/with [total 1]) ;; unsure',
        'resources/config.edn',
        '2 :handler shop.cart/total :other total',
      ),
    );
    expect(await find({ symbol: 'cart/total' })).toBe(found);
    expect(await find({ symbol: 'sum', namespace: 'shop.report' })).toBe(found);
  });

  test.each([
    [{ symbol: 'total' }, ['shop.cart/total: 1 definition, 11 uses', 'shop.report/total: 1 definition, 0 uses']],
    [{ symbol: 'total', namespace: 'shop.report' }, ['shop.report/total: 1 definition, 0 uses']],
    [{ symbol: 'shop.cart/total', paths: ['test'] }, ['shop.cart/total: 0 definitions, 2 uses']],
    [{ symbol: ':shop.cart/kind' }, [':shop.cart/kind: 0 definitions, 4 uses']],
    [{ symbol: '::kind', namespace: 'shop.cart' }, [':shop.cart/kind: 0 definitions, 4 uses']],
    [{ symbol: '::cart/kind' }, [':shop.cart/kind: 0 definitions, 4 uses']],
    [{ symbol: '::items' }, [':shop.events/items: 1 definition, 0 uses']],
    [{ symbol: ':kind' }, [':kind: 0 definitions, 0 uses. Did you mean :shop.cart/kind?']],
    [{ symbol: 'shop.cart.Item' }, ['shop.cart/Item: 1 definition, 1 use']],
    [{ symbol: 'price' }, ['shop.cart/price: 1 definition, 2 uses']],
    [{ symbol: 'reduce' }, ['clojure.core/reduce: 0 definitions, 1 use']],
    [{ symbol: 'shop.cart', paths: ['shop.api'] }, ['shop.cart: 0 definitions, 7 uses']],
    [{ symbol: '.toString' }, ['".toString": 0 lines']],
    [{ symbol: 'cart/->Item' }, ['shop.cart/->Item: 1 definition, 1 use']],
    [{ symbol: 'chekout' }, ['chekout: 0 definitions, 0 uses. Did you mean shop.api/checkout?']],
  ])('%j', async (input, headings) => {
    expect((await find(input)).match(/(?<=^;; ).*/gm)).toEqual(headings);
  });

  test('finds literal text, over line breaks too, with context', async () => {
    expect(await find({ text: '"cart/' })).toBe(
      ';; "\\"cart/": 1 line\nsrc/shop/api.clj\n6 shadowed: (str "cart/total" total #_cart/total))',
    );
    expect(await find({ text: '[items]\n  (cart', context: 1 })).toContain(
      '\n2-   (:require [shop.cart :as cart]))\n3 (defn checkout [items]\n4-   (cart/total items))',
    );
  });

  test("gives the project's map", async () => {
    expect(await find({ paths: ['src/shop/cart.clj', 'test'] })).toBe(
      ';; 2 files with a namespace\nshop.cart src/shop/cart.clj ;; The cart.\nshop.old-test test/shop/old_test.clj',
    );
  });

  test.each([
    [{ symbol: 'a', text: 'b' }, 'two searches'],
    [{ symbol: 'a', namespace: 'shop.crat' }, 'Did you mean shop.cart?'],
    [{ text: 'a', paths: ['nowhere'] }, 'no Clojure file in nowhere'],
    [{ text: 'a', paths: ['/etc'] }, 'no Clojure file in /etc'],
    [{ text: 'a', dependencies: true }, 'no REPL'],
  ])('refuses %j', async (input, error) => expect(await find(input)).toContain(error));

  test("sees a window's unsaved text for as long as the window has it", async () => {
    const window = await openWindow(it.home, [it.dir]);
    await window.type(join(it.dir, 'src/shop/api.clj'), '(ns shop.api)\n(def typed 1)');
    expect(await find({ symbol: 'typed' })).toContain('src/shop/api.clj\n2 (def typed 1)');
    window.close();
    await expect.poll(() => find({ symbol: 'typed' }), { timeout: 15_000 }).toContain('0 definitions');
  });

  test('quotes nothing from outside the workspace that only a build file names', async () => {
    const outside = write(scratch(), { 'secret.clj': '(ns secret) (def password "hunter2")' });
    const agent = await it.home.connect(write(scratch(), { 'deps.edn': `{:paths [${JSON.stringify(outside)}]}` }));
    const replies = [
      await agent.call('clojure_find', { text: 'hunter' }),
      await agent.call('clojure_find', { symbol: 'password', paths: [outside] }),
      await agent.call('clojure_read_forms', { filePath: 'secret', names: ['password'] }),
      await agent.call('clojure_read_forms', { filePath: join(outside, 'secret.clj:1') }),
      await agent.call('clojure_symbol_info', { clojureSymbol: 'secret/password', source: true }),
    ];
    expect(replies.map(({ text }) => text).join()).not.toContain('hunter2');
    expect(replies[0].text).toContain('Not searched, as they are outside the workspace');
  });

  test('names the files whose forms are too large to resolve', async () => {
    const data = `[${'1 '.repeat(600_000)}:deep/key]`;
    const agent = await it.home.connect(project({ 'a.clj': `(def a ${data})`, 'b.edn': data }));
    expect((await agent.call('clojure_find', { symbol: ':deep/key' })).text).toMatch(
      /\n;; Not searched, .*: a.clj, b.edn$/,
    );
    expect((await agent.call('clojure_find', { text: ':deep/key' })).text).toMatch(
      /2 lines\na.clj\n1 …[ 1]{1,160}:deep\/key/,
    );
  });

  test('pages without losing a row, and the command prints them all', async () => {
    const uses = Array.from({ length: 1500 }, (_, i) => `(def v${i} [many many])`);
    write(it.dir, { 'lots/many.clj': lines('(ns many.uses)', '(def many 1)', ...uses) });
    expect(await find({ symbol: 'many' })).toMatch(/\n;; \d+ more: repeat the call with offset \d+\.$/);
    for (const args of [['many'], ['--text', 'many', '--in', 'lots']]) {
      const { code, stdout } = await it.home.cli(['find', ...args], { cwd: it.dir });
      expect([code, stdout.match(/^\d+ .*\[many many]/gm)!.length, stdout.match(/^\D.*\n/gm)!.length]).toEqual([
        0, 1500, 2,
      ]);
    }
    expect((await it.home.cli(['find', 'nothing-such'], { cwd: it.dir })).code).toBe(1);
  });
});

describe('clojure_symbol_info with no REPL', () => {
  test.each([
    ['cart/total', { doc: 'Sums.', 'arglists-str': '([items])', file: 'src/shop/cart.clj', line: 6 }],
    ['Item', { kind: 'record', fields: '[id cents]', implements: ['Priced'] }],
    ['Priced', { kind: 'protocol', methods: ['price [this]'], implementations: ['Item'] }],
    ['price', { doc: 'In cents.', protocol: 'Priced', line: 5 }],
    ['fee', { 'dispatch-values': [':card'] }],
    ['shop.api', { kind: 'namespace', vars: ['checkout', 'shadowed', 'totalled', 'handle', 'kind'] }],
    [':shop.events/items', { kind: 're-frame.core/reg-sub', line: 2 }],
    ['total', { error: 'total may mean shop.cart/total or shop.report/total.' }],
    ['inc', { error: expect.stringContaining('No REPL') }],
  ])('describes %s', async (symbol, expected) => expect(await info(symbol)).toMatchObject(expected));

  test('gives the source', async () => {
    expect((await info('checkout', { namespace: 'shop.api', source: true })).source).toBe(
      '(defn checkout [items]\n  (cart/total items))',
    );
  });
});

describe('clojure_read_forms', () => {
  test.each([
    'src/shop/cart.clj:8',
    'src/shop/cart.clj:9:3',
    'shop/cart.clj:6',
    'cart.clj:7',
    'shop.cart/total',
    'shop.cart:7',
  ])('reads the location %s', async (location) => {
    expect(await read(location)).toMatch(
      /^;; src\/shop\/cart.clj: 14 lines\n;; 6-9 defn total formHash \w+\n6 \| [^]*\n9 \| .*$/,
    );
  });

  test('outlines a namespace, and finds the names that no form starts with', async () => {
    expect(await read('shop.report')).toContain('\n5-6 (let [n 1]\n  6 defn after');
    expect(await read('shop.cart', { names: ['price', '->Item'] })).toMatch(
      /4-5 defprotocol Priced[^]*10-12 defrecord/,
    );
    expect(await read('shop.events', { names: ['ns', ':shop.events/items'] })).toMatch(
      /1 ns [^]*2-4 rf\/reg-sub ::items/,
    );
    expect(await read('shop.cartt')).toContain('Did you mean shop.cart?');
  });

  test('reads part of a form', async () => {
    const numbers = async (input) => (await read('shop.cart', input)).match(/^\d+(?= \|)/gm).map(Number);
    expect(await numbers({ names: ['total'], fromLine: 7, toLine: 8 })).toEqual([7, 8]);
    expect(await numbers({ contains: 'Sums', context: 1 })).toEqual([6, 7, 8]);
    expect(await numbers({ contains: 'price', context: 0 })).toEqual([5, 9, 12]);
    expect(await numbers({ fromLine: 13, toLine: 99 })).toEqual([13, 14]);
    expect(await read('src/shop/cart.clj:99')).toContain('only 14 lines');
  });

  test.each([
    ...['.cljd', '.cljr', '.lpy', '.jank', '.joke', '.fiddle', '.calva-repl', '.clj_kondo', '.ly'].map((end) => [
      `a${end}`,
      '',
    ]),
    ['bin/script', '#!/usr/bin/env bb\n'],
  ])('serves %s', async (name, start) => {
    write(it.dir, { [join('other', name)]: `${start}(def a 1)\n` });
    const edit = { type: 'replace', filePath: `other/${name}`, name: 'a', newForm: '(def a 2)' };
    expect((await it.agent.edit([edit])).isError).toBe(false);
    expect(await read(`other/${name}`, { names: ['a'] })).toContain('(def a 2)');
  });

  test('a nested definition can be edited, but not so that the branches of an `if` shift', async () => {
    const filePath = 'other/nested.clj';
    write(it.dir, { [filePath]: '(do\n  (def a 1))\n(if x\n  (def b 1)\n  (def c 1))\n' });
    const edit = (type, name, more = {}) => it.agent.edit([{ type, filePath, name, ...more }]);
    expect((await edit('delete', 'b')).text).toContain('would shift');
    expect((await edit('insert', 'b', { newForm: '(def d 1)' })).text).toContain('would shift');
    expect((await edit('replace', 'b', { newForm: '(def b 1) (def d 1)' })).text).toContain('exactly one form');
    await edit('replace', 'b', { newForm: '(def b 2)' });
    await edit('insert', 'a', { newForm: '(def d 1)', position: 'after' });
    expect(await read(filePath, { toLine: 5 })).toContain(
      '2 |   (def a 1)\n3 |   (def d 1))\n4 | (if x\n5 |   (def b 2)',
    );
  });
});
