import { describe, expect, it } from 'vitest';
import { codebaseOf, findingsAddedBy, findingsOf } from '../support/codebase';
import { clojureClasspath, hasJvm } from '../support/needs';
import { run, scratch, write } from '../support/product';
import { FAULTY, header, LIBRARY, SOUND } from './check-cases';

const CART = { 'src/shop/cart.clj': LIBRARY };
const messages = (files) => findingsOf(codebaseOf(files)).map(({ message }) => message);
const kinds = (findings) => findings.map(({ path, line, kind }) => `${path}:${line} ${kind}`);

it.each(FAULTY)('%s: %s', (code, message) => {
  expect(messages({ ...CART, 'src/app.clj': header('app') + code })).toEqual([message]);
});

it.each(SOUND)('is silent on %s', (code) =>
  expect(messages({ ...CART, 'src/app.clj': header('app') + code })).toEqual([]),
);

it.runIf(hasJvm())('agrees with Clojure on those cases', { timeout: 120_000 }, async () => {
  const cases = [...FAULTY.map(([code]) => code), ...SOUND];
  const dir = write(scratch(), {
    ...CART,
    ...Object.fromEntries(cases.map((code, i) => [`${i}.clj`, header(`c${i}`) + code])),
  });
  // `is` catches what its form throws, and reports it.
  const program = `(require 'clojure.test) (defmethod clojure.test/report :error [{:keys [actual]}] (throw actual))
    (dotimes [i ${cases.length}]
      (println (try (load-file (str i ".clj")) ((resolve (symbol (str "c" i) "f"))) :works (catch Throwable _ :fails))))`;
  const { stdout } = await run(
    'java',
    ['-cp', `${clojureClasspath}:src`, 'clojure.main', '-e', `(do ${program} nil)`],
    { cwd: dir },
  );
  const verdicts = stdout.trim().split('\n');
  expect(cases.map((code, i) => [code, verdicts[i]])).toEqual(
    cases.map((code, i) => [code, i < FAULTY.length ? ':fails' : ':works']),
  );
});

it.each([
  '(lib/with-thing [x 1] (inc x))',
  '(lib/select users (where (= id 1)) (count))',
  '(lib/defthing thing [total] (total 1 2)) (defn g [] (thing) (thing-made))',
  '(defn g [] (lib/x-> 1 (inc) (cond-> true (dec))))',
  '(lib/deftype+ T [] Counted (count [this] 1) (assoc [this k v]))',
  '(lib/defunit px) (defn g [] px*)',
  '(lib/def-queries "a.sql") (defn g [] (find-all))',
])('is silent in the library macro of %s', (code) => {
  expect(messages({ 'a.clj': `(ns a (:require lib)) (defn total [x]) ${code}` })).toEqual([]);
});

it("finds a slip and a wrong arity in a library's call", () => {
  const text = '(ns a (:require lib)) (defn total [x]) (defn g [] (lib/save! (totla 1) (total)))';
  expect(findingsOf(codebaseOf({ 'a.clj': text })).map(({ subject }) => subject)).toEqual(['totla', 'total']);
});

it.each([
  [
    { 'src/a.clj': '(ns a (:require b))', 'src/b.clj': '(ns b\n(:require a))', 'src/c.clj': '(ns c (:require a))' },
    ['src/a.clj:1 circular-require', 'src/b.clj:2 circular-require'],
  ],
  [{ 'src/a.clj': '(ns a (:require [b :as-alias b]))', 'src/b.clj': '(ns b (:require a))' }, []],
  [
    {
      'src/tax-rate.clj': '(ns tax-rate)',
      'src/x/y.clj': '(ns y)',
      'src/x/z.clj': '(ns x.z)',
      'src/main/w.clj': '(ns w)',
      'script.clj': '(ns any)',
    },
    ['src/tax-rate.clj:1 file-name', 'src/x/y.clj:1 file-name'],
  ],
  [
    {
      'src/a.clj': '(ns a (:require [clojure.set :as s])) (defn f []) (load "b")',
      'src/b.clj': "(in-ns 'a) (f) (s/union)\n(f 1)",
    },
    ['src/b.clj:2 wrong-arity'],
  ],
  [
    {
      'project.clj': '(defproject a "1" :dependencies [[b/c "1"]])',
      'a.edn': '(nowhere)',
      'template.clj': '(ns {{name}}.core)',
      'a.cljd': '(ns a) (nowhere)',
    },
    [],
  ],
  [
    {
      'a.cljs':
        '(ns a (:require ["fs" :as fs] [goog.string :as g])) (fs/x) (g/y) (js/z) (clj->js 1) (array)\n(slurp "")',
    },
    ['a.cljs:2 unresolved-symbol'],
  ],
  [
    { 'a.cljs': '(ns a (:require-macros [m :refer [m]])) (m 1)\n(m)', 'm.clj': '(ns m) (defmacro m [x] x)' },
    ['a.cljs:2 wrong-arity'],
  ],
  [
    { 'a.cljc': '(ns a) (defmacro m [] (slurp ""))\n#?(:clj (clj->js 1) :cljs (clj->js 1))\n(inc)' },
    ['a.cljc:2 unresolved-symbol', 'a.cljc:3 wrong-arity'],
  ],
  [
    { 'a.clj': '(ns a)\n(defn f [x] (inc x)\n\n(defn g [] (f 1 2) (h))' },
    ['a.clj:2 syntax', 'a.clj:4 unresolved-symbol'],
  ],
  [{ 'a.clj': '\ufeff(ns a)\r\n(defn é [])\r\n(é 1)' }, ['a.clj:3 wrong-arity']],
])('in %j finds %j', (files, expected) => expect(kinds(findingsOf(codebaseOf(files)))).toEqual(expected));

it.each([
  ['(ns a) (defmacro m [x] `(m (do ~x ~x))) (m (nowhere))', []],
  [`(ns a) (defmacro m [x] \`${'['.repeat(1400)}~x${']'.repeat(1400)}) (m (m (m nowhere)))`, []],
  [`(ns a (:require lib)) ${'(lib/f '.repeat(9990)}(inc)${')'.repeat(9990)}`, []],
])('ends on runaway macros and deep nesting (%#)', (text, expected) =>
  expect(messages({ 'a.clj': text })).toEqual(expected),
);

describe('an edit', () => {
  const A = '(ns a)\n(defn f [x] x)\n(defn g [] (f 1))\n(defn old [] (nowhere))';
  const B = '(ns b (:require [a] [lib]))\n(a/f 1)\n(lib/with-x (a/f 1))\n(defmacro m [] `(a/f 1))';
  const base = codebaseOf({ 'a.clj': A, 'b.clj': B, 'c.clj': '(ns c (:use a))\n(f 1)' });
  const inB = (kind, ...lines) => lines.map((line) => `b.clj:${line} ${kind}`);

  it.each([
    ['changes a body', '[x] x', '[x] (inc x)', []],
    ['moves an old finding', '(defn old []', '\n(defn old [y]', []],
    ['repeats an old finding', '[x] x', '[x] (nowhere)', ['a.clj:2 unresolved-symbol']],
    [
      'deletes a function',
      '(defn f [x] x)',
      '',
      ['a.clj:3 unresolved-symbol', ...inB('unresolved-var', 2, 3, 4), 'c.clj:2 unresolved-symbol'],
    ],
    ['drops a parameter', '[x] x', '[] 1', ['a.clj:3 wrong-arity', ...inB('wrong-arity', 2, 3), 'c.clj:2 wrong-arity']],
    ['makes it private', 'defn f', 'defn- f', ['b.clj:2 private-var', 'c.clj:2 unresolved-symbol']],
    [
      'swaps two forms',
      '(defn f [x] x)\n(defn g [] (f 1))',
      '(defn g [] (f 1))\n(defn f [x] x)',
      ['a.clj:2 use-before-definition'],
    ],
    ['closes a circle', '(ns a)', '(ns a (:require b))', ['a.clj:1 circular-require']],
    ['breaks a form', '[x] x)', '[x] x', ['a.clj:2 syntax']],
  ])('that %s', (_, from, to, expected) => {
    expect(kinds(findingsAddedBy(base, { 'a.clj': A.replace(from, to) }))).toEqual(expected);
  });

  it.each([
    ['(declare f)', []],
    ['(defn f [])', ['a.clj:2 unresolved-var']],
  ])('that takes %s from a declared function', (form, expected) => {
    const text = '(ns a) (declare f) (defn f [])\n(defn g [] (f))\n(defmacro m [] `(f))';
    expect(kinds(findingsAddedBy(codebaseOf({ 'a.clj': text }), { 'a.clj': text.replace(form, '') }))).toEqual(
      expected,
    );
  });

  it('that hands a name to a macro adds nothing', () => {
    expect(
      findingsAddedBy(base, { 'a.clj': A.replace('(defn f [x] x)', '(other.lib/import-fn other.lib/f)') }),
    ).toEqual([]);
  });

  it('that removes a file names its requires', () => {
    expect(kinds(findingsAddedBy(base, { 'a.clj': undefined }))).toEqual(
      expect.arrayContaining(['b.clj:1 unresolved-namespace', 'c.clj:1 unresolved-namespace']),
    );
  });

  it('that moves a function and its callers adds nothing', () => {
    const texts = { 'a.clj': '(ns a)', 'b.clj': '(ns b) (defn f [x]) (f 1)', 'c.clj': '(ns c (:use b)) (f 1)' };
    expect(findingsAddedBy(base, texts)).toEqual([]);
  });
});

it("reports another dialect's tokens", () => {
  const code = String.raw`(def p ["C:\var" 21J 'a::b])`;
  expect(messages({ 'src/a.clj': `(ns a) ${code}`, 'src/b.lpy': `(ns b) ${code}` })).toEqual([
    String.raw`\v is not a valid escape in a string.`,
    '21J is not a valid number.',
    'a::b is not a valid symbol.',
  ]);
});
