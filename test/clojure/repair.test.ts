import fc from 'fast-check';
import parinfer from 'parinfer';
import { expect, it } from 'vitest';
import { Habits } from '../../daemon/clojure/repair/habits';
import { repair } from '../../daemon/clojure/repair/repair';
import { read } from '../../daemon/clojure/syntax/reader';

it.each([
  '(comment\n  (f 1)\n  )',
  '(send! c {:op :put\n  :id 1})',
  '(defn f [x]\n(inc x))',
  '(f [1 2 ] )',
  '(f\n\t1)',
])('leaves %j alone', (text) => expect(repair(text)).toEqual({ outcome: 'reads' }));

it.each([
  ['(def pipe\n  ;; 3" wide\n  3', '(def pipe\n  ;; 3" wide\n  3)'],
  ['(defn f [x]\n  (inc x)\n\n(defn g [] 1)', '(defn f [x]\n  (inc x))\n\n(defn g [] 1)'],
  ['(let [a (inc 1\n      b 2]\n  (+ a b))', '(let [a (inc 1)\n      b 2]\n  (+ a b))'],
  ['(def m (assoc {} :a\n  1))\n\n(defn g [] 1', '(def m (assoc {} :a\n  1))\n\n(defn g [] 1)'],
  ['(def  xs [1   2]', '(def  xs [1   2])'],
  ['(def a 1\n(def b 2))]', '(def a 1)\n(def b 2)'],
  ['(when a\r\n\t(f 1 ; why\r\n\t(g 2))', '(when a\r\n\t(f 1) ; why\r\n\t(g 2))'],
  ['(defn f []\n  (let [a 1]))\n    (inc a)))', '(defn f []\n  (let [a 1]\n    (inc a)))'],
  ['(let [a (inc 1\n          b 2]\n      (+ a b))', '(let [a (inc 1)\n          b 2]\n      (+ a b))'],
  ['(comment\n  (f 1\n  )', '(comment\n  (f 1)\n  )'],
  ['(comment\n  (f 1))\n  )', '(comment\n  (f 1)\n  )'],
  ['(defn f [x (inc x))', '(defn f [x] (inc x))'],
  ['(if (zero? n 1 2)', '(if (zero? n) 1 2)'],
  ['(defn f [xs]\n  (< (count xs 2))', '(defn f [xs]\n  (< (count xs) 2))'],
  ['(defn f\n  ([ 0)\n  ([x] x))', '(defn f\n  ([] 0)\n  ([x] x))'],
  ['(when a\n  (take! (chs i)) (done i)))', '(when a\n  (take! (chs i) (done i)))'],
  ['(reify P\n  (close [_ (stop! ch)))', '(reify P\n  (close [_] (stop! ch)))'],
  ['(-> x (inc 2', '(-> x (inc 2))'],
  ['(= (:a m 1)', '(= (:a m) 1)'],
  ['(+ 1', '(+ 1)'],
  ['(f [1 {:a (g 2', '(f [1 {:a (g 2)}])'],
  ['(f [1 2)]', '(f [1 2])'],
])('mends %j', (broken, text) => expect(repair(broken)).toMatchObject({ outcome: 'repaired', text }));

it('reports each change at its place in the input', () => {
  expect(repair('(let [a 1)\n  (f a)))')).toMatchObject({
    changes: [
      { line: 1, column: 10, removed: ')', added: ']' },
      { line: 2, column: 9, removed: ')' },
    ],
  });
});

it.each([
  ['an unclosed string', '(def s "abc)'],
  ['a lost quote', '(f "abc (g "a;b"))'],
  ['an odd map', '{:a 1 :b'],
  ['a bad token', '(f 1x'],
  ['a lost opener', 'defn f [x] x)'],
  ['a misshapen result', '(let [a]'],
  ['a form that is too large', `(f${' a'.repeat(70_000)}`],
])('refuses %s', (_, text) => expect(repair(text)).toMatchObject({ outcome: 'refused', candidates: [] }));

it.each([['(defn f [x]\n(inc x)', ['(defn f [x]\n(inc x))', '(defn f [x])\n(inc x)']]])(
  'shows the equally plausible repairs of %j',
  (broken, texts) => {
    const result = repair(broken);
    expect(result.outcome === 'refused' && result.candidates.map(({ text }) => text).sort()).toEqual(texts);
  },
);

it('keeps valid text, changes only closers, and gives text that reads', () => {
  const unit = fc.constantFrom(...'(()))[]{}', ' a ', ' 1', '\n', '\n  ', '\t', '"s)"', '\\)', ';)\n', '#_', "'", '#(');
  const withoutClosers = (text: string) => text.replace(/[)\]}]/g, '');
  const property = fc.property(fc.string({ unit, maxLength: 20 }), (text) => {
    const result = repair(text);
    expect(result.outcome === 'reads').toBe(read(text).errors.length === 0);
    const repairs = result.outcome === 'refused' ? result.candidates : result.outcome === 'repaired' ? [result] : [];
    for (const repaired of repairs) {
      expect(withoutClosers(repaired.text)).toBe(withoutClosers(text));
      expect(repair(repaired.text)).toEqual({ outcome: 'reads' });
    }
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

it('gives text with no closers the reading of Parinfer', () => {
  const broken = '(defn f [x\n  (let [a {:b [1 2\n           :c (g x\n    (when a\n      (h a';
  expect(repair(broken)).toMatchObject({ outcome: 'repaired', text: parinfer.indentMode(broken).text });
});

it('shows the line that each candidate changes, cut to a width', () => {
  const result = repair(`(defn f [x]\n(str ${'x '.repeat(200)}x)`);
  const shows = result.outcome === 'refused' ? result.candidates.map((candidate) => candidate.shows).sort() : [];
  expect(shows).toEqual(['1: (defn f [x])', expect.stringMatching(/^2: …[x ]{150,160}\)\)$/)]);
});

it('finds a slip inside a line among thousands of sound forms', () => {
  const sound = '  (defn g [a]\n    (str (inc a) a))\n'.repeat(1500);
  const text = `(comment\n${sound}  (defn f [a]\n    (str (inc a) a))\n${sound}  (f 1))`;
  expect(repair(text.replace('f [a]\n    (str (inc a)', 'f [a]\n    (str (inc a'))).toMatchObject({ text });
});

it('does the same with any old text, habits and patch as evidence', () => {
  const unit = fc.constantFrom(
    ...'(()))[]{}',
    ' a ',
    'let ',
    'defn ',
    '-> ',
    ':k ',
    '\n',
    '\n  ',
    '"s"',
    '#_',
    '^',
    '#?(',
    '~@',
  );
  const code = fc.string({ unit, maxLength: 16 });
  const property = fc.property(code, code, code, fc.boolean(), (start, was, now, isPatch) => {
    const [old, text] = [was, now].map((middle) => `(do ${start}\n  ${middle}\n  (f a))`);
    const habits = new Habits();
    Array.from(habits.learning(old));
    const within = isPatch ? [{ start: start.length + 7, end: start.length + 7 + now.length }] : undefined;
    const result = repair(text, { old, within, habits, forWriting: true });
    const repairs = result.outcome === 'refused' ? result.candidates : result.outcome === 'repaired' ? [result] : [];
    for (const repaired of repairs) {
      expect(repaired.text.replace(/[)\]}]/g, '')).toBe(text.replace(/[)\]}]/g, ''));
      expect(read(repaired.text).errors).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 4000 });
});
