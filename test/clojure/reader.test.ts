import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Lines } from '../../daemon/clojure/syntax/lines';
import { children, describeError, read } from '../../daemon/clojure/syntax/reader';

const spans = (text: string, forms = read(text).forms) => forms.map(({ start, end }) => text.slice(start, end));

describe('read', () => {
  it.each([
    ['(a) [b], {c d} ; (e', ['(a)', '[b]', '{c d}']],
    ['\ufeff#!/usr/bin/env bb\n(a)', ['(a)']],
    ['(a \\( \\" \\;) "b\\")" #"\\d\\""', ['(a \\( \\" \\;)', '"b\\")"', '#"\\d\\""']],
    ["^:a ^{:b 1} c #^d e '#_f g", ['^:a ^{:b 1} c', '#^d e', "'#_f g"]],
    ['#_ #_ a b c', ['#_ #_ a b', 'c']],
    ['#:a{:b 1} #::{} #js [] #=(a) ##Inf', ['#:a{:b 1}', '#::{}', '#js []', '#=(a)', '##Inf']],
    ['{:a #_b 1} {#?@(:clj [:a 1])}', ['{:a #_b 1}', '{#?@(:clj [:a 1])}']],
    ['String/1 ; a\r(b)', ['String/1', '(b)']],
  ])('reads %j', (text, forms) => {
    expect(read(text).errors).toEqual([]);
    expect(spans(text)).toEqual(forms);
  });

  it('tells kinds, bodies and discards', () => {
    const { forms } = read('\'() [] {} #{} #() #?(:clj 1) "" #"" #_a');
    expect(forms.map(({ kind }) => kind).join(' ')).toBe('list vector map set fn conditional string regex token');
    expect(forms[0]).toMatchObject({ start: 0, bodyStart: 1, discarded: false });
    expect(forms.at(-1)!.discarded).toBe(true);
  });

  it.each([
    ['(def s "abc)', 'Line 1, column 8: this string is never closed'],
    ['(f "a [x] (g "b"))', 'Line 1, column 4: this string is never closed'],
    ['(a\n  #{b', 'Line 2, column 3: this #{ is never closed'],
    ['(a [b)', 'Line 1, column 6: this ) does not match the open [, which needs ]'],
    ['(a))', 'Line 1, column 4: this ) closes nothing'],
    ['(a #_)', 'Line 1, column 4: this #_ has no form after it'],
    ['{:a #_1}', 'Line 1, column 1: this map has an odd number of forms'],
    ['"\\d"', 'Line 1, column 2: \\d is not a valid escape in a string'],
    ['\\ab', 'Line 1, column 1: \\ab is not a valid character'],
    ['1x', 'Line 1, column 1: 1x is not a valid number'],
    [':a:', 'Line 1, column 1: :a: is not a valid keyword'],
  ])('explains %j', (text, message) => {
    expect(read(text).errors.map((error) => describeError(text, error))).toEqual([message]);
  });

  it.each([
    '(defn f [x]\n  (inc x)',
    '(defn f [x]\n  (let [a 1]))\n    (inc a)))',
    '(let [a (inc 1\n      b 2]\n  (+ a b))',
    '(def s "abc)',
    '^:private\n(defn f []\n  "Like\n(f)."\n  (g)',
  ])('keeps the neighbours of %j intact', (broken) => {
    const text = `(def a 1)\n\n${broken}\n\n;; Why.\n(defn g "Doc." [] 1)\n`;
    expect(spans(text)).toEqual(['(def a 1)', broken, '(defn g "Doc." [] 1)']);
    expect(read(text).errors).toHaveLength(1);
  });

  it('limits nesting', () => {
    const nested = (depth: number) => read('['.repeat(depth) + ']'.repeat(depth)).errors;
    expect(nested(10_000)).toEqual([]);
    expect(nested(10_001)).toMatchObject([{ message: expect.stringContaining('10,000') }]);
  });

  it('recovers from thousands of errors', () => {
    const { forms, errors } = read('(a\n(b)\n'.repeat(20_000));
    expect([forms.length, errors.length]).toEqual([40_000, 20_000]);
  });

  it('never throws, and gives ordered spans', () => {
    const unit = fc.constantFrom(...'()[]{}"\\;#_^\'@~?:/!a1 \n\r', '#_', '#?(', '\n(');
    const property = fc.property(
      fc.oneof(fc.string({ unit, maxLength: 30 }), fc.string({ unit: 'binary' })),
      (text) => {
        let previousEnd = 0;
        for (const form of read(text).forms) {
          if (form.start < previousEnd || form.end <= form.start || form.end > text.length) return false;
          if (children(text, form).some(({ start, end }) => start <= form.start || end > form.end)) return false;
          previousEnd = form.end;
        }
        return true;
      },
    );
    fc.assert(property, { seed: 1, numRuns: 10_000 });
  });
});

it('lists children', () => {
  const text = '^:m #{a #_b [c]}';
  expect(spans(text, children(text, read(text).forms[0]!))).toEqual(['a', '#_b', '[c]']);
});

it('counts lines', () => {
  const lines = new Lines('ab\r\n\ncd');
  expect([lines.count, lines.text(1), lines.text(2), lines.text(3)]).toEqual([3, 'ab', '', 'cd']);
  expect([lines.lineAt(3), lines.position(6)]).toEqual([1, { line: 3, column: 2 }]);
});
