import { describe, expect, it } from 'vitest';
import { analyse, analyseFile } from '../../daemon/clojure/analysis/analyse';
import { readLintAs } from '../../daemon/clojure/analysis/lint-as';
import { Resolver } from '../../daemon/clojure/analysis/resolver';
import { isLocal, nameSpan, qualifierSpan, requiredNamespaces, usagesIn } from '../../daemon/clojure/analysis/usages';

const NS = '(ns a (:require [shop.cart :as c :refer [total] :rename {total sum}]) (:import [shop.order Order]))\n';
const inCode = (code, platform: any = 'clj', options = {}) =>
  usagesIn(analyse(NS + code, platform, options)).filter(({ start }) => start >= NS.length);
const named = (usages) => usages.map(({ namespace, name }) => `${namespace}/${name}`).join(' ');
const free = (code, platform?, options?) =>
  inCode(code, platform, options)
    .filter(({ via, kind }) => via === 'own' && kind === 'var')
    .map(({ name }) => name)
    .join(' ');

describe('locals', () => {
  it.each([
    ['(let [x x, [y & {:keys [z] :or {z d} :as m}] x] [x y z m])', 'x d'],
    ['(if-let [x 1] x x)', 'x'],
    ['(for [x xs :let [y x] :when (p y)] [x y])', 'xs p'],
    ['(fn f ([x] (f x y)) ([x y] {:post [%]} y))', 'y'],
    ['#(f % %2 %&)', 'f'],
    ['(letfn [(f [x] (g x)) (g [x] (f x))] (g x))', 'x'],
    ['(try x (catch Exception e e) (finally e))', 'x e'],
    ['(as-> x y (f y))', 'x f'],
    ['(->> (inc x) (let [x 1]))', ''],
    ['(defrecord R [x] P (m [_ y] [x y z]))', 'P m z'],
    ['(proxy [Object] [] (toString [] (str this)))', ''],
    ['(. x m y) (.. x (m y) n) (.m x)', 'x y x y x'],
    ['(defmacro m [x] `(let [y# ~x] ~&env ~z))', 'z'],
    ['(f #_x #?(:clj y :cljs z))', 'f y'],
  ])('%s leaves free: %s', (code, names) => expect(free(code)).toBe(names));

  it('keeps a binding that only the main platforms have', () => expect(free('(fn [#?(:clj x)] x)', 'other')).toBe(''));

  it('follows :lint-as', () => {
    const lintAs = readLintAs('{:linters {} :lint-as {shop.cart/with clojure.core/let}}');
    expect(free('(c/with [x y] x)', 'clj', { lintAs })).toBe('y');
  });

  it('says which names a usage would meet', () => {
    const { site } = inCode('(fn [x] (c/f))').at(-1)!;
    expect([isLocal(site, 'x'), isLocal(site, 'f')]).toEqual([true, false]);
  });
});

it.each([
  ["[c/f sum #'shop.cart/g `c/h]", 'shop.cart/f shop.cart/total shop.cart/g shop.cart/h'],
  ['[::k ::c/k :x/k :k #::c{:id 1}]', 'a/k shop.cart/k x/k /k shop.cart/id'],
  ['(fn [{::c/keys [id] :keys [x/y]}])', 'clojure.core/fn shop.cart/id x/y'],
  ['[^Order [] (Order.) Order/create #shop.order.Order{}]', Array(4).fill('shop.order/Order').join(' ')],
  ['map (def map 1) map', 'clojure.core/map clojure.core/def a/map'],
])('%s uses %s', (code, names) => expect(named(inCode(code))).toBe(names));

it.each([
  ['c/total', 'c', 'total'],
  ['::c/id', 'c', 'id'],
  ['sum', undefined, 'sum'],
  ['shop.order.Order/create', 'shop.order', 'Order'],
  ['Order.', undefined, 'Order'],
])('%s has the parts %s and %s', (code, qualifier, name) => {
  const [usage] = inCode(code);
  const parts = [qualifierSpan(usage!), nameSpan(usage!)].map(
    (span) => span && (NS + code).slice(span.start, span.end),
  );
  expect(parts).toEqual([qualifier, name]);
});

it.each([
  ['(f 1 2)', 2],
  ['(-> 1 f)', 1],
  ['(some->> 1 (f 2) inc)', 2],
  ['(cond-> 1 true (f 2))', 2],
  ['(doto 1 (-> (f 2 3)))', 3],
  ['(f #?@(:clj [1 2]) #_3)', 2],
])('%s calls f with %i', (code, arity) => expect(inCode(code).find(({ name }) => name === 'f')!.arity).toBe(arity));

it.each([
  ['(def x (f))', 'at-load'],
  ['(defmethod m (f) [])', 'at-load'],
  ['(defn g [] (f))', 'when-called'],
  ['(def g (fn [] (f)))', 'when-called'],
  ['(def x (mapv #(f %) []))', 'either'],
])('in %s f runs %s', (code, runs) => expect(inCode(code).find(({ name }) => name === 'f')!.site.runs).toBe(runs));

it.each([
  ['(defn- f "Doc." ([]) ([x & y]))', ['function f 0,1+ private Doc.']],
  ['(let [x 1] (do (defmacro ^:private m [x])))', ['macro m 1 private']],
  ['(defn #?@(:clj [^long f] :cljs [g]) [x])', ['function f 1']],
  ['(defrecord R [x y])', ['record R', 'constructor ->R 2', 'constructor map->R 1']],
  ['(defprotocol P (m [x] [x y] "Doc."))', ['protocol P', 'protocol-method m 1,2 Doc.']],
  ['(declare x) (defmulti m (fn [x] x)) (c/defthing t)', ['declare x', 'multimethod m 1', 'guess t']],
  ['(c/reg-event ::add) (default-for x) (quote (def y))', ['registration add']],
  ['(defn f [x] (inc x)', ['function f']],
])('%s defines %j', (code, expected) => {
  const described = analyse(NS + code, 'clj').definitions.map(({ kind, name, arities, isPrivate, doc }) => {
    const counts = arities?.map(({ fixed, variadic }) => fixed + (variadic ? '+' : '')).join();
    return [kind, name, counts, isPrivate && 'private', doc].filter(Boolean).join(' ');
  });
  expect(described).toEqual(expected);
});

it.each([
  ['(:require shop.cart :reload)', ['shop.cart']],
  ['(:require [shop.user :as user :refer [core]] #_[old] [shop.spec :as-alias spec])', ['shop.user']],
  ['(:require [shop [stock] [cart :as c]])', ['shop.stock', 'shop.cart']],
  ['(:use (shop stock cart))', ['shop.stock', 'shop.cart']],
  ['(:require #?(:clj [a.b] :cljs a.c) #?@(:clj [[a.d :as d] a.e]))', ['a.b', 'a.d', 'a.e', 'a.c']],
  ['(:require [#?(:clj a.b :cljs a.d) :as b] ["fs" :as fs]) #?(:cljs (:require-macros a.c))', ['a.b', 'a.d', 'a.c']],
  ['"shop.cart" ; shop.cart\n (:import [java.io File]) (:refer-clojure :exclude [user])', []],
  [") (require '[a.b :as b]) (comment (require 'a.c)", ['a.b']],
])('(ns a %s) requires %j', (clauses, requires) => {
  const analyses = analyseFile('a.cljc', `(ns ^:no-doc a ${clauses})`);
  expect([analyses[0]!.namespace!.name, [...new Set(analyses.flatMap(requiredNamespaces))]]).toEqual(['a', requires]);
});

it('keeps the facts of unchanged forms, until what their names mean changes', () => {
  const previous = analyse(`${NS}(def x 1) (def y c/f)`, 'clj');
  const kept = (text) =>
    analyse(text, 'clj', { previous }).forms.map(({ facts }) => previous.forms.some((form) => form.facts === facts));
  expect(kept(`${NS}(def x 12) (def y c/f)`)).toEqual([true, false, true]);
  expect(kept('(ns a) (def x 1) (def y c/f)')).toEqual([false, false, false]);
});

it.each(['(f ', '[', "'", '(let [x 1] ', '(fn [[', '(-> 1 ', '#?(:clj ', '^:m ', '(clojure.test/is '])(
  'finds a usage under %s nested to the limit',
  (opener) => {
    const closer = [...opener.replace('[x 1]', '').replace(/[^([]/g, '')].reverse().map((c) => (c === '(' ? ')' : ']'));
    const times = Math.floor(9990 / Math.max(closer.length, 1));
    const usages = inCode(`${opener.repeat(times)}c/deep${closer.join('').repeat(times)}`);
    expect(usages.filter(({ name }) => name === 'deep')).toHaveLength(1);
  },
);

it('takes only the start of a giant form', () => {
  const text = `(def data [${'x '.repeat(600_000)}])`;
  const analysis = analyse(text, 'clj');
  expect(analysis.definitions).toMatchObject([{ name: 'data', start: 0, end: text.length }]);
  expect(usagesIn(analysis).length).toBeLessThan(10_000);
});

it('resolves across files, and is unsure inside their macros', () => {
  const files = [
    '(ns lib) (defn f [x]) (defmacro m [x] (list x)) (defn- hidden []) (load "part")',
    "(in-ns 'lib) (defn part [])",
    '(ns a (:use lib)) (f part) (m hidden) (other/g f)',
  ].map((text) => analyse(text, 'clj'));
  const resolver = new Resolver((name) => files.filter(({ namespace }) => namespace?.name === name));
  const usages = usagesIn(files[2]!, ({ kind, via }) => kind === 'var' && via !== 'core');
  expect(named(usages.map((usage) => resolver.resolve(usage)))).toBe('lib/f lib/part lib/m a/hidden other/g lib/f');
  expect(usages.map((usage) => resolver.isUnsure(usage))).toEqual([false, false, false, true, false, true]);
});
