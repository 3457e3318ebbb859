import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sourceOf, textOf } from '../../daemon/clojure/edit/address';
import { plan } from '../../daemon/clojure/edit/plan';
import { applySplices, invert } from '../../daemon/clojure/syntax/splice';

const SEEDED = { seed: 7, numRuns: 1000 };
const body = fc.constantFrom('1', '\n  [x]\n  (inc x)', '"a\n  ; b"', '\\)', '; c\n\t2', '{:a   1\n      :b 2}', '\n0');
const gap = fc.constantFrom('', ' ', '\n', '\n\n', '\n  ', ' ; c\n', '\n;; d\n', '\n\n\n');
const wrapping = fc.constantFrom('_', '_', '(comment\n  _\n  )', '(comment _)', '^:m _');

const file = fc
  .tuple(fc.array(fc.tuple(body, gap, wrapping), { minLength: 1, maxLength: 6 }), fc.boolean())
  .map(([parts, crlf]) => {
    const text = parts
      .map(([inside, after, around], i) => around.replace('_', `(def f${i} ${inside})`) + after)
      .join('');
    return { text: crlf ? text.replaceAll('\n', '\r\n') : text, count: parts.length };
  });

const kind = fc.constantFrom('replace', 'delete', 'before', 'after', 'patch', 'keep', 'swap');
const batch = file.chain(({ text, count }) =>
  fc.array(fc.tuple(kind, body, fc.constantFrom('', ' ; t')), { minLength: count, maxLength: count }).map((choices) => {
    const edits = choices.flatMap(([type, inside, trail], index): any[] => {
      const edit = {
        index,
        name: `f${index}`,
        newForm: `(def g${index} ${inside})${trail}`,
        oldText: ` f${index}`,
        newText: ` g${index}`,
      };
      if (type === 'keep') return [];
      if (type === 'swap') {
        return [
          { ...edit, type: 'delete' },
          { ...edit, type: 'insert', position: 'after' },
        ];
      }
      return [type === 'before' || type === 'after' ? { ...edit, type: 'insert', position: type } : { ...edit, type }];
    });
    const names = choices.flatMap(
      ([type], i) =>
        ({ keep: [`f${i}`], delete: [], before: [`g${i}`, `f${i}`], after: [`f${i}`, `g${i}`] })[type as string] ?? [
          `g${i}`,
        ],
    );
    return { text, edits, names };
  }),
);

test('replacing a form with itself changes no byte', () => {
  fc.assert(
    fc.property(file, ({ text }) => {
      const source = sourceOf(text);
      for (const entry of source.entries.filter(({ name }) => name)) {
        const edit = { index: 0, type: 'replace' as const, name: entry.name, newForm: textOf(source, entry) };
        expect(plan(source, [edit], 2)).toMatchObject({ text, refusals: [] });
      }
    }),
    SEEDED,
  );
});

test('a batch gives a file that reads, with just the forms that it should have, and can be undone', () => {
  fc.assert(
    fc.property(batch, ({ text, edits, names }) => {
      const planned = plan(sourceOf(text), edits, 2);
      const after = sourceOf(planned.text);
      expect([planned.refusals, after.errors]).toEqual([[], []]);
      expect(after.entries.flatMap(({ name }) => name ?? [])).toEqual(names);
      expect(applySplices(planned.text, invert(text, planned.changes))).toBe(text);
    }),
    SEEDED,
  );
});

test('the order of a batch does not matter', () => {
  fc.assert(
    fc.property(batch, ({ text, edits }) => {
      const reversed = edits.toReversed().map((edit, index) => ({ ...edit, index }));
      expect(plan(sourceOf(text), reversed, 2).text).toBe(plan(sourceOf(text), edits, 2).text);
    }),
    SEEDED,
  );
});

test('a comment at the end of new code does not swallow the next form', () => {
  const edits = [
    { index: 0, type: 'delete' as const, name: 'b' },
    { index: 1, type: 'insert' as const, name: 'b', position: 'after' as const, newForm: '(def z 9) ; note' },
  ];
  const { text } = plan(sourceOf('(def a 1)\n\n(def b 2)\n\n(def c 3)\n'), edits, 2);
  expect(sourceOf(text).entries.map(({ name }) => name)).toEqual(['a', 'z', 'c']);
});
