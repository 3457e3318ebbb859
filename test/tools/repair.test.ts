// What an edit with a slip writes, and what it only offers.
import { afterAll, expect, test } from 'vitest';
import { contents, Home, project, write } from '../support/product';

const home = new Home();
afterAll(() => home.dispose());

const folder = project({
  'src/shop/tax.clj': '(ns shop.tax)\n\n(defn rate [region] region)\n\n(defn both [a b] [a b])\n\n(defn save! [x] x)\n',
});
const connecting = home.connect(folder);
const FILE = 'src/shop/cart.clj';
const NS = '(ns shop.cart\n  (:require [shop.tax :as tax :refer [save!]]))\n\n';

async function edited(old, edit) {
  write(folder, { [FILE]: `${NS}${old}\n` });
  const reply = await (await connecting).edit([{ filePath: FILE, ...edit }]);
  return { ...reply, after: contents(folder, FILE).slice(NS.length, -1) };
}

const STUB = '(defn f [x]\n  x)';
const replace = (newForm) => ({ type: 'replace', name: 'f', newForm });
const patch = (oldText, newText) => ({ type: 'patch', name: 'f', oldText, newText });
const overwrite = (code) => ({ type: 'create', overwrite: true, content: NS + code });

test.each([
  [
    'an arity from another file',
    STUB,
    replace('(defn f [x]\n  (vector (tax/rate x x))'),
    '(defn f [x]\n  (vector (tax/rate x) x))',
  ],
  [
    'the same with two arguments',
    STUB,
    replace('(defn f [x]\n  (vector (tax/both x x))'),
    '(defn f [x]\n  (vector (tax/both x x)))',
  ],
  [
    'a line that the old form has',
    '(defn f [g h]\n  (prn 1)\n  (g (h 1) 2))',
    replace('(defn f [g h]\n  (prn 2)\n  (g (h 1 2))'),
    '(defn f [g h]\n  (prn 2)\n  (g (h 1) 2))',
  ],
  [
    'the same line, as the old form closes it',
    '(defn f [g h]\n  (prn 1)\n  (g (h 1 2)))',
    replace('(defn f [g h]\n  (prn 2)\n  (g (h 1 2))'),
    '(defn f [g h]\n  (prn 2)\n  (g (h 1 2)))',
  ],
  [
    'a closer that was moved on purpose',
    '(defn f [g h]\n  (g (h 1 2))\n  (prn 1))',
    replace('(defn f [g h]\n  (g (h 1) 2)\n  (prn 2)'),
    '(defn f [g h]\n  (g (h 1) 2)\n  (prn 2))',
  ],
  ['the end of a patch', '(defn f [g n]\n  (g (dec n) 2))', patch('(dec n)', '(g n'), '(defn f [g n]\n  (g (g n) 2))'],
  [
    'a function of the same text',
    STUB,
    overwrite('(defn one [a] a)\n\n(defn f [x]\n  (vector (one x x))\n'),
    '(defn one [a] a)\n\n(defn f [x]\n  (vector (one x) x))',
  ],
])('a slip is mended by %s', async (_, old, edit, after) => {
  expect(await edited(old, edit)).toMatchObject({ isError: false, after });
});

const LET = '(defn f [x]\n  (let [y 1]\n    (println y)\n    (save! y)))';

test.each([
  [
    'a new form that breaks off in mid-word',
    STUB,
    replace('(defn f [x]\n  (let [y (inc x)]\n    (printl'),
    'break off',
  ],
  ['one that breaks off in a name', STUB, replace('(defn f [x]\n  (inc x)\n  :unfini'), 'break off'],
  ['one that breaks off in a comment', STUB, replace('(defn f [x]\n  (inc x)\n  ;; and th'), 'break off'],
  ['one that stops at a line of the old form', LET, replace('(defn f [x]\n  (let [y 1]\n    (println y)'), 'break off'],
  ['a file that breaks off', LET, overwrite('(defn f [x]\n  (let [y 1]\n    (map inc (ma'), 'does not read'],
  ['a patch that takes an opener away', LET, patch('(let [y 1]\n    (println y)', '(println x)'), 'does not read'],
  [
    'the same, with nothing for the check to find',
    LET.replace('(save! y)', '(save! x)'),
    patch('(let [y 1]\n    (println y)', '(println x)'),
    'does not read',
  ],
  ['a closer that may end the form early', STUB, replace('(defn f [x]\n(println x))\n(save! 1))'), 'More than one'],
  [
    'bad indentation beside a slip',
    STUB,
    replace(
      '(defn f [x]\n  (let [y (inc x]\n    (if y)\n      (prn 1)\n      (prn 2)\n    (if x\n    (prn 3)\n    (prn 4)\n  (prn 5))))',
    ),
    'indentation asks',
  ],
  ['a repair that adds a finding', STUB, replace('(defn f [x]\n  (inc y)'), 'y'],
])('nothing is written for %s', async (_, old, edit, error) => {
  const reply = await edited(old, edit);
  expect(reply).toMatchObject({ isError: true, after: old, edits: [{ error: expect.stringContaining(error) }] });
});

test('the closer that a patch left over is the first one offered', async () => {
  const reply = await edited(
    LET.replace('(save! y)', '(save! x)'),
    patch('(let [y 1]\n    (println y)', '(println x)'),
  );
  expect(reply.edits[0].candidates[0].shows).toBe('3: (save! x))');
});

test("text with no closers is offered in Parinfer's reading", async () => {
  const reply = await edited(STUB, replace('(defn f [x\n  (let [y (inc x\n    (save! y'));
  expect(reply).toMatchObject({ isError: true, after: STUB });
  await (await connecting).call('clojure_edit_files', { pick: [reply.edits[0].candidates[0].pick] });
  expect(contents(folder, FILE)).toBe(`${NS}(defn f [x]\n  (let [y (inc x)]\n    (save! y)))\n`);
});
