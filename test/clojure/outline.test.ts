import { expect, it } from 'vitest';
import { outline } from '../../daemon/clojure/syntax/outline';

it.each([
  ['(ns ^{:doc "x"} a.b)', 'ns', 'a.b'],
  ['(defn ^:private #_old f [])', 'defn', 'f'],
  ['(s/def ::id int?)', 's/def', '::id'],
  ['(extend-protocol P String)', 'extend-protocol', 'P'],
  ['(defn f [x', 'defn', 'f'],
  ['#_(def a 1)', 'def', undefined],
  ['(default-port config)', 'default-port', undefined],
  ['((f) a)', undefined, undefined],
])('names %j', (text, head, name) => {
  expect(outline(text).entries.map((entry) => [entry.head, entry.name])).toEqual([[head, name]]);
});

it('keeps dispatch values as written', () => {
  const { entries } = outline('(defmethod show #?(:clj Long :cljs js/Number) [n] n)\n(defmethod show :default [_])');
  expect(entries.map(({ dispatch }) => dispatch)).toEqual(['#?(:clj Long :cljs js/Number)', ':default']);
});

it('lists the members of comments and the branches of conditionals', () => {
  const { entries } = outline('(comment\r\n  (def a\r\n    1)\r\n  ,)\r\n#?(:clj (def b 1) :cljs (def b 2))');
  expect(entries.map((entry) => [entry.name, entry.line, entry.endLine, entry.parent, entry.feature])).toEqual([
    [undefined, 1, 4, undefined, undefined],
    ['a', 2, 3, entries[0], undefined],
    [undefined, 5, 5, undefined, undefined],
    ['b', 5, 5, entries[2], ':clj'],
    ['b', 5, 5, entries[2], ':cljs'],
  ]);
});

it('finds the broken member of a broken comment', () => {
  const { entries } = outline('(comment\n  (def a (inc 1)\n  (def b 2))\n(def c 3)');
  expect(entries.map(({ name, error }) => [name, error !== undefined])).toEqual([
    [undefined, true],
    ['a', true],
    ['b', false],
    ['c', false],
  ]);
});

it('stops descending into deeply nested comments', () => {
  expect(outline('(comment '.repeat(5000) + ')'.repeat(5000)).entries).toHaveLength(9);
});

it.each([
  ['(do (println 1) (defn f []) (defn g []))', ['', ' f', ' g']],
  ['(let [cache (atom {})] (when (defined? x) (defn f [])))', ['', ' ', '  f']],
  ['#?(:clj (do (defn f [])) :cljs (def g 1))', ['', ' ', '  f', ' g']],
  ['(do #?@(:clj [(def a 1) (def b 2)]))', ['', ' ', '  ', '   a', '   b']],
  ['(macros/deftime (defmacro m []))', ['m'].flatMap((name) => ['', ` ${name}`])],
  ["(do '(def a 1) `(do (def b 2)) #_(def c 3) (fn [] (def d 4)))", ['']],
  ['(defn f [] (def inner 1))', ['f']],
  ['(defn- #?@(:clj [^long f] :cljs [f]) [])', ['f']],
  ['(goog-define DEBUG false)', ['DEBUG']],
  ['(rf/reg-event-fx\n  ::add (fn [_ _]))', ['::add']],
  ['(reg-thing handler)', ['']],
  ['(def schema::label 1)', ['schema::label']],
])('finds the definitions in %j', (text, names) => {
  const depth = (entry) => (entry.parent ? ` ${depth(entry.parent)}` : '');
  const { entries, errors } = outline(text);
  expect([errors, entries.map((entry) => depth(entry) + (entry.name ?? ''))]).toEqual([[], names]);
});

it("takes no map of options for another library's dispatch value", () => {
  const { entries } = outline('(x/defmethod ::login {:a 1} [a])\n(defmethod show {:a 1} [a])');
  expect(entries.map(({ dispatch }) => dispatch)).toEqual([undefined, '{:a 1}']);
});

it("reads Basilisp's escapes and numbers", () => expect(outline('(def a ["\\a" 21J])').errors).toEqual([]));

it('keeps a long run of bare tokens as one entry', () => {
  const run = 'a 1 ()\n'.repeat(5000);
  const { entries } = outline(`(def a 1)\n${run}(def b 2)\n(comment (f 1) ${run})`);
  expect(entries.map(({ name, tokens }) => name ?? tokens)).toEqual(['a', 15_000, 'b', undefined, undefined, 15_000]);
});
