import { describe, expect, test } from 'vitest';
import { contents, write } from '../support/product';
import { served } from '../support/served';

const it = served();
const filePath = 'src/a.cljc';
const at = (line, targetLineText) => ({ line, targetLineText });
const replace = (target, newForm) => ({ type: 'replace', ...target, newForm });
const insert = (target, newForm, position?) => ({ type: 'insert', ...target, newForm, position });
const remove = (name) => ({ type: 'delete', name });
const patch = (name, oldText, newText) => ({ type: 'patch', name, oldText, newText });

async function edited(text, edits, options = {}) {
  write(it.dir, { [filePath]: text });
  const reply = await it.agent.edit(
    [edits].flat().map((edit) => ({ filePath, ...edit })),
    options,
  );
  return { ...reply, after: contents(it.dir, filePath) };
}

const METHODS = '(defmethod show #?(:clj Long :cljs js/Number) [n] n)\n(defmethod show :default [_] nil)\n';
const BLOCK = '(comment\n  (go 1)\n  ,)\n';
const THREE = '(def a 1)\n\n(def b 2)\n\n(def c 3)\n';

// prettier-ignore
test.each([
  ['a trailing comment stays', '(def retries 3) ; per host', replace(at(1, '(def retries 3)'), '(def retries 5)'), '(def retries 5) ; per host'],
  ['the target may have the comment', '(def retries 3) ; per host', replace(at(1, '(def retries 3) ; per host'), '(def retries 5)'), '(def retries 5) ; per host'],
  ['resent comments are not doubled', ';; Why.\n(def a 1) ; one\n', replace({ name: 'a' }, ';; Why.\n(def a 2) ; one'), ';; Why.\n(def a 2) ; one\n'],
  ['a comment stays with its form', ';; Why.\n(def a 1)', insert(at(2, '(def a 1)'), '(def z 0)'), '(def z 0)\n\n;; Why.\n(def a 1)'],
  ['a string is no comment', '(def s "x\n;; y")\n(def a 1)', insert({ name: 'a' }, '(z)'), '(def s "x\n;; y")\n(z)\n\n(def a 1)'],
  ['insert after', '(def a 1) ; one\n', insert({ name: 'a' }, '(z)', 'after'), '(def a 1) ; one\n\n(z)\n'],
  ['insert at a blank line', '(a)\n\n(b)\n', insert(at(2, ''), '(z)'), '(a)\n\n(z)\n\n(b)\n'],
  ['insert last in a comment block', '(comment\n  (a))\n', insert(at(2, '(a))'), '(z)', 'after'), '(comment\n  (a)\n  (z))\n'],
  ['the requested line wins', '(go)\n(go)\n(go)\n', replace(at(2, '(go)'), '(stop)'), '(go)\n(stop)\n(go)\n'],
  ['the line may be two off', THREE, replace(at(5, '(def b 2)'), '(z)'), '(def a 1)\n\n(z)\n\n(def c 3)\n'],
  ['other bytes stay', '(def m {:a   1\n        :bcd 2})\n(def n 0)', replace({ name: 'n' }, '(def n 1)'), '(def m {:a   1\n        :bcd 2})\n(def n 1)'],
  ['indents to the column, but not strings', BLOCK, replace(at(2, '(go 1)'), '(go "x\ny"\n    2)'), '(comment\n  (go "x\ny"\n      2)\n  ,)\n'],
  ['indents a body', BLOCK, replace(at(2, '(go 1)'), '(when x\n  2)'), '(comment\n  (when x\n    2)\n  ,)\n'],
  ['does not indent twice', BLOCK, replace(at(2, '(go 1)'), '(when x\n    2)'), '(comment\n  (when x\n    2)\n  ,)\n'],
  ['takes an indented form', BLOCK, replace(at(2, '(go 1)'), '  (when x\n    2)'), '(comment\n  (when x\n    2)\n  ,)\n'],
  ['a new comment does not swallow a closer', '(comment (a))', replace(at(1, '(a)'), '(b) ; why'), '(comment (b) ; why\n         )'],
  ['CRLF throughout', '(def a 1)\r\n(def b 2)\r\n', replace({ name: 'a' }, '(def a\n  9)'), '(def a\r\n  9)\r\n(def b 2)\r\n'],
  ['a BOM stays', '\uFEFF(def a 1)\n', insert(at(1, '(def a 1)'), '(def é "ü")'), '\uFEFF(def é "ü")\n\n(def a 1)\n'],
  ['a method by dispatch', METHODS, replace({ name: 'show', dispatch: '#?(:clj Long :cljs js/Number)' }, '(x)'), '(x)\n(defmethod show :default [_] nil)\n'],
  ['a prefix belongs to its form', '^:a\n(def a 1)\n', replace(at(2, '(def a 1)'), '(z)'), '(z)\n'],
  ['a discarded form is no definition', '#_(def a 0)\n(def a 1)\n', replace({ name: 'a' }, '(z)'), '#_(def a 0)\n(z)\n'],
  ['a branch of a conditional', '#?(:clj (def a 1)\n   :cljs (def b 2))', replace({ name: 'b' }, '(def b\n  3)'), '#?(:clj (def a 1)\n   :cljs (def b\n           3))'],
  ['a branch goes with its feature', '#?(:clj (def a 1) :cljs (def b 2))', remove('a'), '#?( :cljs (def b 2))'],
  ['delete', THREE, remove('b'), '(def a 1)\n\n(def c 3)\n'],
  ['delete the last', THREE, remove('c'), '(def a 1)\n\n(def b 2)\n'],
  ['delete neighbours', THREE, [remove('a'), remove('b')], '(def c 3)\n'],
  ['an empty newForm deletes', THREE, replace({ name: 'a' }, ''), '(def b 2)\n\n(def c 3)\n'],
  ['two patches of one form', '(defn f []\r\n  [1 2])', [patch('f', '[]\n  [1', '[x]\n  [x'), patch('f', '2', '3')], '(defn f [x]\r\n  [x 3])'],
  ['a slip in a patch is repaired there', '(defn f []\n  (dec 1))', patch('f', '(dec 1)', '(inc 1'), '(defn f []\n  (inc 1))'],
  ['append', '(a)', { type: 'append', code: '(b)' }, '(a)\n\n(b)\n'],
  ['a broken form is mended by replacing it', '(defn f [x]\n  (inc x)\n\n(defn g [] 1)\n', replace({ name: 'f' }, '(defn f [x] x)'), '(defn f [x] x)\n\n(defn g [] 1)\n'],
])('%s', async (_, before, edits, after) => {
  expect(await edited(before, edits)).toMatchObject({ isError: false, after });
  expect((await it.agent.call('clojure_undo_edit')).isError).toBe(false);
  expect(contents(it.dir, filePath)).toBe(before);
});

// prettier-ignore
test.each([
  ['inside a form', '(defn f [x]\n  (inc x))', insert(at(2, '(inc x))'), '(z)'), 'Line 2 is inside `defn f` (lines 1-2)'],
  ['a blank target inside a form', '(defn f [x]\n  (inc x))\n', insert(at(2, ''), '(z)'), 'inside `defn f` (lines 1-2)'],
  ['two near matches', '(go)\n\n(go)\n', replace(at(2, '(go)'), '(z)'), 'fits more than one form'],
  ['a bare method name', METHODS, replace({ name: 'show' }, '(z)'), '`defmethod show :default` (line 2)'],
  ['an unknown name', THREE, remove('z'), 'No form defines `z`'],
  ['overlapping edits', THREE, [remove('a'), replace({ name: 'a' }, '(z)')], 'touch the same form'],
  ['an open string', THREE, replace({ name: 'a' }, '(def s "abc)'), 'Line 1, column 8'],
  ['a patch that matches twice', '(def a [1 1])', patch('a', '1', '2'), 'more than once'],
  ['a patch that unbalances a map', '(def a {:a 1})', patch('a', ' 1', ''), 'does not read'],
  ['a patch whose repair would lie outside it', '(def a (f (dec n) 2))', patch('a', '(dec ', ''), 'unbalances the form'],
  ['two forms for a branch', '#?(:clj (def a 1))', replace({ name: 'a' }, '(x) (y)'), 'exactly one form'],
  ['create over a file', THREE, { type: 'create', content: '(z)' }, 'already exists'],
  ['a missing field', THREE, { type: 'replace', name: 'a' }, 'needs newForm'],
  ['one bad edit among good ones', THREE, [remove('a'), remove('z')], 'No form defines'],
])('refuses %s', async (_, before, edits, error) => {
  const reply = await edited(before, edits);
  expect(reply).toMatchObject({ isError: true, after: before });
  expect(reply.edits).toMatchObject([{ error: expect.stringContaining(error), remedy: expect.any(String) }]);
});

test('a patch is repaired within its own text', async () => {
  const reply = await edited('(def a (+ (dec n) 2))', patch('a', '(dec n)', '(inc n'));
  expect(reply).toMatchObject({ after: '(def a (+ (inc n) 2))', summary: expect.stringContaining('repaired') });
});

test('targets refer to the file as it was, and the reply has the new lines', async () => {
  const grow = replace(at(1, '(def a 1)'), `(def a [${'\n  1'.repeat(10)}])`);
  const reply = await edited(THREE, [replace(at(3, '(def b 2)'), '(def b 9)'), grow], { diff: true });
  expect(reply.files[0].edits).toEqual([
    { index: 0, lines: '13' },
    { index: 1, lines: '1-11' },
  ]);
  expect(reply.files[0].diff).toContain('@@ -3 +13 @@\n-(def b 2)\n+(def b 9)');
  expect(reply.files[0].diagnostics).toEqual(expect.stringMatching(/^not linted|^none added/));
});

test('dryRun shows the diff and writes nothing', async () => {
  const reply = await edited(THREE, remove('b'), { dryRun: true });
  expect(reply).toMatchObject({ after: THREE, files: [{ diff: expect.stringContaining('-(def b 2)') }] });
});

test('a miss has 21 lines of context and a remedy', async () => {
  write(it.dir, { [filePath]: [...Array(40).keys()].map((n) => `(def a${n + 1} 0)\n`).join('') });
  const reply = await it.agent.call('replace_top_level_form', { filePath, ...at(17, '(def a30 0)'), newForm: '(z)' });
  const lines = reply['file-context'].split('\n');
  expect([lines.length, lines[0], lines[10]]).toEqual([21, '  7 | (def a7 0)', '→17 | (def a17 0)']);
  expect(reply).toMatchObject({ isError: true, remedy: expect.stringContaining('line 30') });
});

test('a formHash holds until its own form changes', async () => {
  write(it.dir, { [filePath]: THREE });
  const formHash = /formHash (\w+)/.exec(
    (await it.agent.call('clojure_read_forms', { filePath, names: ['b'] })).text,
  )![1];
  const edit = replace({ name: 'b', formHash }, '(def b 5)');
  expect((await edited(`(new)\n${THREE}`, edit)).isError).toBe(false);
  expect((await edited(THREE.replace('b 2', 'b 7'), edit)).edits[0]['current-form']).toBe('(def b 7)');
});

describe('reading', () => {
  const read = async (input = {}) => (await it.agent.call('clojure_read_forms', { filePath, ...input })).text;

  test('outlines a file, also a broken one', async () => {
    write(it.dir, { [filePath]: '(ns a)\n(defn f [x]\n  (inc x)\n\n(comment\n  (f 1))\n' });
    expect(await read()).toMatch(
      /^;; src\/a.cljc: 6 lines, does not read\n1 ns a\n2-3 defn f \[broken at line 2: .*\]\n5-6 \(comment\n {2}6 \(f 1\)$/,
    );
    expect(await read({ contains: 'f 1' })).toMatch(/\n;; 6 \(f 1\) formHash \w+\n6 \| {3}\(f 1\)$/);
  });

  test('pages a long form without losing a line', async () => {
    write(it.dir, { [filePath]: `(def big [${[...Array(3000).keys()].map((n) => `\n  :item-${n}`).join('')}])` });
    const seen: string[] = [];
    for (let fromLine: number | undefined = 1; fromLine;) {
      const text = await read({ names: ['big'], fromLine });
      expect(text.length).toBeLessThan(20_000);
      seen.push(...text.match(/:item-\d+/g));
      fromLine = Number(/fromLine (\d+)/.exec(text)?.[1]);
    }
    expect(seen).toEqual([...Array(3000).keys()].map((n) => `:item-${n}`));
  });
});

describe('balancing', () => {
  const balance = (text) => it.agent.call('clojure_balance_brackets', { text });

  test.each([
    '(comment\n  (f 1)\n  )',
    '(send! c {:op :put\n  :id 1})',
    '(defn f [x]\n(inc x))',
    '(f [1 2 ] )',
    '(f\n\t1)',
  ])('leaves %j alone', async (text) =>
    expect(JSON.parse((await balance(text)).text)).toEqual({ note: 'The text reads as it is.' }),
  );

  test.each([
    ['(def pipe\n  ;; 3" wide\n  3', '(def pipe\n  ;; 3" wide\n  3)'],
    ['(defn f [x]\n  (inc x)\n\n(defn g [] 1)', '(defn f [x]\n  (inc x))\n\n(defn g [] 1)'],
    ['(let [a (inc 1\n      b 2]\n  (+ a b))', '(let [a (inc 1)\n      b 2]\n  (+ a b))'],
    ['(def m (assoc {} :a\n  1))\n\n(defn g [] 1', '(def m (assoc {} :a\n  1))\n\n(defn g [] 1)'],
    ['(def  xs [1   2]', '(def  xs [1   2])'],
  ])('repairs %j', async (text, repaired) => expect((await balance(text))['balanced-text']).toBe(repaired));

  test('says where an open string starts', async () => {
    expect(await balance('(def s "abc)')).toMatchObject({ isError: true, line: 1, column: 8 });
  });

  test('a repair too large to return comes as its changes', async () => {
    const reply = await balance(`(def a [${'\n        :item'.repeat(3000)}]`);
    expect(reply.changes).toEqual(['line 3001, column 15: added )']);
    expect(reply).not.toHaveProperty('balanced-text');
  });
});
