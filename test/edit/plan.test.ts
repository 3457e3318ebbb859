import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sourceOf, textOf } from '../../daemon/clojure/edit/address';
import { verify } from '../../daemon/clojure/edit/verify';
import { applySplices } from '../../daemon/clojure/syntax/splice';
import { backward, forward, hunksOf } from '../../daemon/edit/hunks';
import { planned } from './planned';

const SEEDED = { seed: Number(process.env.SEED ?? 7), numRuns: Number(process.env.RUNS ?? 1000) };
const body = fc.constantFrom('1', '\n  [x]\n  (inc x)', '"a\n  ; b"', '\\)', '; c\n\t2', '{:a   1\n      :b 2}', '\n0');
const SPACES = ['', ' ', '\n', '\n\n', '\n  ', ' ; c\n', '\n;; d\n', '\n\n\n'];
const DISCARDS = [' #_x ', '\n#_(def old 0)\n', '\n#_\n(old)\n\n', ' #_#_ a b\n', '\n#_{:clj-kondo/ignore [:x]}\n'];
const BROKEN = ['\n(broken [x]\n  (inc x)\n\n', '\n(broken {:odd})\n', '\n(broken 1))\n', '\n(broken [x)\n'];
const wrapping = fc.constantFrom('_', '_', '(comment\n  _\n  )', '(comment _)', '^:m _', '(do _)', '(let [y 1]\n  _)');

const fileWith = (gaps: string[]) =>
  fc
    .tuple(fc.array(fc.tuple(body, fc.constantFrom(...gaps), wrapping), { minLength: 1, maxLength: 6 }), fc.boolean())
    .map(([parts, crlf]) => {
      const text = parts
        .map(([inside, after, around], i) => around.replace('_', `(def f${i} ${inside})`) + after)
        .join('');
      return { text: crlf ? text.replaceAll('\n', '\r\n') : text, count: parts.length };
    });

const lead = fc.constantFrom('', '', ';; l\n', '#_y ');
const trail = fc.constantFrom('', ' ; t', '\n;; u', ' #_z');

/** For each kind of edit of the form `f`: the edits, and the names that then stand in its place. */
const KINDS = {
  keep: (f) => [[], [f]],
  replace: (f, g, newForm) => [[{ type: 'replace', name: f, newForm }], [g]],
  delete: (f) => [[{ type: 'delete', name: f }], []],
  before: (f, g, newForm) => [[{ type: 'insert', name: f, newForm }], [g, f]],
  after: (f, g, newForm) => [[{ type: 'insert', name: f, newForm, position: 'after' }], [f, g]],
  patch: (f, g) => [[{ type: 'patch', name: f, oldText: ` ${f}`, newText: ` ${g}` }], [g]],
  anywhere: (f, g) => [[{ type: 'patch', oldText: ` ${f}`, newText: ` ${g}` }], [g]],
  swapBefore: (f, g, newForm) => [[...KINDS.delete(f)[0], ...KINDS.before(f, g, newForm)[0]], [g]],
  swapAfter: (f, g, newForm) => [[...KINDS.delete(f)[0], ...KINDS.after(f, g, newForm)[0]], [g]],
  both: (f, g, newForm) => [
    [...KINDS.replace(f, g, newForm)[0], ...KINDS.after(f, g, `(def ${g}x 0) ; v`)[0]],
    [g, `${g}x`],
  ],
};

const choice = fc.tuple(fc.constantFrom(...Object.keys(KINDS)), lead, body, trail);
const batchOn = (gaps: string[]) =>
  fileWith(gaps).chain(({ text, count }) =>
    fc.tuple(fc.array(choice, { minLength: count, maxLength: count }), fc.boolean()).map(([choices, appends]) => {
      const steps = choices.map(([kind, above, inside, after], i) =>
        KINDS[kind](`f${i}`, `g${i}`, `${above}(def g${i} ${inside})${after}`),
      );
      if (appends) steps.push([[{ type: 'append', code: '(def last 1) ; w' }], ['last']]);
      return { text, edits: steps.flatMap(([edits]) => edits), names: steps.flatMap(([, names]) => names) };
    }),
  );

const namesIn = (text) => sourceOf(text).entries.flatMap(({ name }) => name ?? []);
const oldDiscardsIn = (text) => text.match(/#_(?:x|\(def old|\s+\(old|#_ a b)/g);
const batch = batchOn([...SPACES, ...DISCARDS]);

test('replacing a form with itself changes no byte', () => {
  fc.assert(
    fc.property(fileWith([...SPACES, ...DISCARDS]), ({ text }) => {
      const source = sourceOf(text);
      for (const entry of source.entries.filter(({ name }) => name)) {
        expect(planned(text, { type: 'replace', name: entry.name, newForm: textOf(source, entry) }).text).toBe(text);
      }
    }),
    SEEDED,
  );
});

test('a batch gives a file that reads, with just the forms that it should have, and can be undone', () => {
  fc.assert(
    fc.property(batch, ({ text, edits, names }) => {
      const plan = planned(text, edits);
      expect(plan.bad).toBeUndefined();
      expect([sourceOf(plan.text).errors, namesIn(plan.text)]).toEqual([[], names]);
      expect(oldDiscardsIn(plan.text)).toEqual(oldDiscardsIn(text));
      const hunks = hunksOf(text, plan.splices);
      expect([applySplices(text, forward(hunks)), applySplices(plan.text, backward(hunks))]).toEqual([plan.text, text]);
    }),
    SEEDED,
  );
});

test('the outline that is read only around the edits is that of the whole new text', () => {
  fc.assert(
    fc.property(batch, ({ text, edits }) => {
      const plan = planned(text, edits);
      expect(plan.outline().entries).toEqual(sourceOf(plan.text).entries);
    }),
    SEEDED,
  );
});

test('the order of a batch does not matter', () => {
  fc.assert(
    fc.property(batch, ({ text, edits }) => {
      expect(planned(text, edits.toReversed()).text).toBe(planned(text, edits).text);
    }),
    SEEDED,
  );
});

test('beside broken forms, a batch is refused or leaves the others as they should be', () => {
  let applied = 0;
  fc.assert(
    fc.property(batchOn([...SPACES, ...DISCARDS, ...BROKEN]), ({ text, edits, names }) => {
      const plan = planned(text, edits);
      if (plan.bad) return;
      applied++;
      expect(plan.text.match(/\(def (?!old)\w+/g) ?? []).toEqual(names.map((name) => `(def ${name}`));
      expect(plan.text.match(/\(broken.*\S/g)).toEqual(text.match(/\(broken.*\S/g));
      expect(sourceOf(plan.text).errors.length).toBeLessThanOrEqual(sourceOf(text).errors.length);
    }),
    SEEDED,
  );
  expect(applied).toBeGreaterThan(SEEDED.numRuns * 0.8);
});

test('whatever text is spliced in, the guard passes it only if all other forms stay', () => {
  const junk = fc.array(fc.constantFrom(';', '"', '(', ')', '#_', "'", '\\', 'x', ' ', '\n', '^'), { maxLength: 4 });
  fc.assert(
    fc.property(fileWith([...SPACES, ...DISCARDS]), fc.nat(), junk, ({ text }, pick, parts) => {
      const source = sourceOf(text);
      const forms = source.entries.filter(({ name }) => name);
      const { start, end, name } = forms[pick % forms.length];
      const splice = { start, end, text: parts.join('') };
      try {
        verify('a.clj', source, [splice], [splice]);
      } catch {
        return;
      }
      const named = (some) => some.entries.flatMap((e) => (e.name && e.name !== name ? textOf(some, e) : []));
      const after = sourceOf(applySplices(text, [splice]));
      expect([after.errors, named(after)]).toEqual([[], named(source)]);
    }),
    SEEDED,
  );
});
