import { expect, test } from 'vitest';
import { planned } from './planned';

const at = (line, targetLineText) => ({ line, targetLineText });
const replace = (target, newForm) => ({ type: 'replace', ...target, newForm });
const remove = (name) => ({ type: 'delete', name });
const patch = (oldText, newText, more = {}) => ({ type: 'patch', oldText, newText, ...more });

const THREE = '(def a 1)\n\n(def b 2)\n\n(def c 3)\n';
const HINT = '#_{:clj-kondo/ignore [:unused-private-var]}\n';
const HINTED = `(def a 1)\n\n;; Why.\n${HINT}(def b 2)\n\n(def c 3)\n`;
const MULTI = '(defmulti fee :kind)\n(defmethod fee [:a, :b] [_] 1)\n(defmethod fee :c [_] 2)\n';
const COMMENTS = '(comment\n  (a))\n(comment\n  (b))\n';
const UNCLOSED = '(defn f [x]\n  (inc x)\n\n  (defn g [] 1)\n  (defn h [] 2)\n';
const UNQUOTED = '(defn f []\n  (println "hi))\n\n(defn g [] 1)\n;; 3" wide\n(defn h [] 2)\n';

// prettier-ignore
test.each([
  ['new code with a comment in place of a deleted form', THREE, [remove('b'), { type: 'insert', name: 'b', position: 'after', newForm: '(def z 9) ; note' }], '(def a 1)\n\n(def z 9) ; note\n\n(def c 3)\n'],
  ['a form under a #_ stays discarded', '#_\n(def a 1)\n', replace(at(2, '(def a 1)'), '(def a 2)'), '#_\n(def a 2)\n'],
  ['a #_ that is sent again is not doubled', '#_\n(def a 1)\n', replace(at(1, '#_'), '#_\n(def a 2)'), '#_\n(def a 2)\n'],
  ['an insertion goes above a hint', HINTED, { type: 'insert', name: 'b', newForm: '(z)' }, HINTED.replace(';; Why', '(z)\n\n;; Why')],
  ['a hint goes with its form', HINTED.replace(';; Why.\n', ''), remove('b'), '(def a 1)\n\n(def c 3)\n'],
  ['a hint stays over a replaced form', HINTED, replace({ name: 'b' }, '(def b 5)'), HINTED.replace('b 2', 'b 5')],
  ['a hint that is sent again is not doubled', HINTED, replace({ name: 'b' }, `;; Why.\n${HINT}(def b 5)`), HINTED.replace('b 2', 'b 5')],
  ['the later lines of a target choose', COMMENTS, replace(at(1, '(comment\n  (b))'), '(z)'), '(comment\n  (a))\n(z)\n'],
  ['a conditional goes with its only branch', '(a)\n\n#?(:clj (def b 1))\n\n(c)\n', remove('b'), '(a)\n\n(c)\n'],
  ['a conditional goes with all its branches', '#?(:clj (def a 1) :cljs #?(:node (def b 1)))\n(c)\n', [remove('a'), remove('b')], '(c)\n'],
  ['a patch finds the method that has its text', MULTI, patch('2', '3', { name: 'fee' }), MULTI.replace('2', '3')],
  ['a dispatch value in another spelling', MULTI, { ...remove('fee'), dispatch: '[:a :b]' }, '(defmulti fee :kind)\n(defmethod fee :c [_] 2)\n'],
  ['a name means the definition', '(defprotocol P)\n(extend-protocol P)\n', replace({ name: 'P' }, '(z)'), '(z)\n(extend-protocol P)\n'],
  ['ns names the ns form', '(ns a.b)\n', replace({ name: 'ns' }, '(ns c)'), '(ns c)\n'],
  ['a patch with no target', THREE, patch('b 2', 'b 5'), THREE.replace('b 2', 'b 5')],
  ['a patch of a comment', '(a) ; olde\n(b)\n', patch('olde', 'new'), '(a) ; new\n(b)\n'],
  ['a patch over two forms', THREE, patch('1)\n\n(def b', '1)\n(def z'), '(def a 1)\n(def z 2)\n\n(def c 3)\n'],
  ['a patch of all in the file', `; def\n${THREE}`, patch('def', 'defonce', { all: true }), `; def\n${THREE}`.replaceAll('def', 'defonce')],
  ['a patch of all in a form', '(def a [1 1])\n(def b 1)', patch('1', '2', { name: 'a', all: true }), '(def a [2 2])\n(def b 1)'],
  ['a patch closes a form that held its neighbours', UNCLOSED, patch('(inc x)', '(inc x))'), UNCLOSED.replace('x)', 'x))')],
  ['a patch puts a quote back', UNQUOTED, patch('"hi', '"hi"'), UNQUOTED.replace('"hi', '"hi"')],
  ['an old duplicate key is no reason to refuse', '(def m [{:a 1 :a 2} 0])', patch('0', '1'), '(def m [{:a 1 :a 2} 1])'],
  ['keys that only look alike', '(def m 0)', patch('0', '#{#"a" #"a" #?(:clj 1) #?(:clj 1)}'), '(def m #{#"a" #"a" #?(:clj 1) #?(:clj 1)})'],
  ['empty fields say nothing', THREE, { ...remove('a'), line: 0, targetLineText: '', oldText: '', all: false }, '(def b 2)\n\n(def c 3)\n'],
  ['a created file ends in a newline', '', { type: 'create', content: '(a)', overwrite: true }, '(a)\n'],
])('%s', (_, before, edits, text) => expect(planned(before, edits)).toMatchObject({ text }));

// prettier-ignore
test.each([
  ['a form that holds indented neighbours', UNCLOSED, replace({ name: 'f' }, '(defn f [x] x)'), 'seems to hold the form at line 4'],
  ['a form whose string ends in a later comment', '(def f "a)\n(def g 1)\n;; (println "x)\n', remove('f'), 'seems to hold the form at line 2'],
  ['a target whose later lines are elsewhere', `${COMMENTS}\n\n\n(comment\n  (c))`, replace(at(1, '(comment\n  (c))'), '(z)'), 'No top-level form starts'],
  ['a name and a text that disagree', THREE, { ...remove('a'), targetLineText: '(def b 2)' }, 'is not the start of'],
  ['a duplicate key', '(def m {:a 1 :b 2})', patch(':b', ':a'), 'does not read. Line 1, column 14: the key :a occurs twice'],
  ['a duplicate member', '', { type: 'create', content: '#{[1 2] [1, 2]}', overwrite: true }, 'occurs twice'],
  ['two forms under a #_', '#_\n(a)\n', replace(at(2, '(a)'), '(b) (c)'), 'hides exactly one'],
  ['a patch that joins two forms', ':a :b', patch(':a ', ':z'), 'would also change `:b`'],
])('refuses %s', (_, before, edits, error) => {
  expect(planned(before, edits).bad).toMatchObject([{ error: expect.stringContaining(error) }]);
});

test('replacing a form that lost a quote keeps its neighbours, or is refused', () => {
  const { text = UNQUOTED } = planned(UNQUOTED, replace({ name: 'f' }, '(defn f [] 0)'));
  expect(text).toContain('(defn g [] 1)\n;; 3" wide\n(defn h [] 2)\n');
});

test.each([
  [{ ...remove('a'), oldText: '1' }, 'delete does not use oldText'],
  [{ type: 'append', code: '(z)', name: 'a' }, 'append does not use name'],
  [{ type: 'delete', ...at(1, '(def a 1)'), dispatch: ':x' }, 'only with name'],
  [{ type: 'patch', line: 1, oldText: '1', newText: '2' }, 'no target'],
])('a field that is not used is refused: %j', (edit, error) => expect(() => planned(THREE, edit)).toThrow(error));

const LONG = `(defn f [order]\n${'  (log order)\n'.repeat(30)}  (let [total (sum order)]\n    (charge! total)))\n(def g 7)\n`;

test.each([
  ['(let [total (sum order)]\n(charge! total))', '32 |   (let [total (sum order)]\n33 |     (charge! total)))'],
  ['(charge total)', '33 |     (charge! total)))'],
  ['(def g 7)', undefined],
])('a patch that misses with %j shows the nearest match', (oldText, nearest) => {
  const [bad] = planned(LONG, patch(oldText, '', { name: 'f' })).bad;
  expect([bad.nearest, bad['file-context']]).toEqual([nearest, undefined]);
  expect(bad.remedy.includes('It does occur in `def g`')).toBe(!nearest);
});

test('a patch that matches twice shows each occurrence', () => {
  expect(planned(LONG, patch('total', 'sum')).bad[0].occurrences).toEqual([
    '32 |   (let [total (sum order)]',
    '33 |     (charge! total)))',
  ]);
});

test('a long run of bare tokens can be appended to, and a form in it replaced', () => {
  const tokens = 'a b\n'.repeat(20_000);
  const edits = [{ type: 'append', code: 'z' }, replace({ name: 'x' }, 'y')];
  expect(planned(`${tokens}(def x)\n${tokens}`, edits).text === `${tokens}y\n${tokens}\nz\n`).toBe(true);
});

test.each([
  [String.raw`"C:\var\app"`, ['lpy']],
  ['21J', ['lpy']],
  ['schema::label', ['cljs', 'cljc', 'lpy']],
  [String.raw`["C:\\var" #"\a" \a ::a #::{:b 1} 36rJ "21J a::b"]`, ['clj', 'bb', 'cljs', 'cljc', 'lpy']],
])('%s is written only to %j', (token, endings) => {
  const isWritten = (ending) => !planned('', { type: 'append', code: `(def p ${token})` }, `a.${ending}`).bad;
  expect(['clj', 'bb', 'cljs', 'cljc', 'lpy'].filter(isWritten)).toEqual(endings);
});
