import { expect, test } from 'vitest';
import { planned } from './planned';

const DEPS = '{:paths ["src"]\n :deps {a/a {:mvn/version "1"} ; pinned\n        b/b {:mvn/version "2"}}}\n';
const LEIN = '(def v 1)\n(defproject shop "1.0"\n  :dependencies [[a/a "1"]]\n  :main shop)\n';
const setting = (before, path, newForm, name?) => planned(before, { type: 'set', path, newForm, name });

// prettier-ignore
test.each([
  ['a leaf', DEPS, '[:deps a/a :mvn/version]', '"9"', DEPS.replace('"1"', '"9"')],
  ['a new key', DEPS, '[:deps c/c]', '{:local/root "c"}', DEPS.replace('"2"}', '"2"}\n        c/c {:local/root "c"}')],
  ['missing maps', '{:a 1}', '[:b :c]', '{:d 1\n :e 2}', '{:a 1\n :b {:c {:d 1\n         :e 2}}}'],
  ['an index', DEPS, '[:paths 0]', '"lib"', DEPS.replace('src', 'lib')],
  ['one past the last index', DEPS, '[:paths 1]', '"test"', DEPS.replace('"src"', '"src" "test"')],
  ['a removal, with its comment', DEPS, '[:deps a/a]', '', '{:paths ["src"]\n :deps {b/b {:mvn/version "2"}}}\n'],
  ['the removal of the last key', DEPS, ':deps', '', '{:paths ["src"]}\n'],
  ['the removal of the only key', '{:a 1}', '[:a]', '', '{}'],
  ['into an empty map', '{}', '[:a]', '1', '{:a 1}'],
  ['with commas', '{:a 1, :b 2}', '[:c]', '3', '{:a 1, :b 2, :c 3}'],
  ['past discards and metadata', '^:m {#_#_:a 0 :a ^:n [#_0 1]}', '[:a 0]', '2', '^:m {#_#_:a 0 :a ^:n [#_0 2]}'],
  ['a composite key', '{[:a, 1] 0}', '[[:a 1]]', '2', '{[:a, 1] 2}'],
  ['in a namespaced map', '{:a #:mvn{:version "1"}}', '[:a :mvn/version]', '"2"', '{:a #:mvn{:version "2"}}'],
  ['with CRLF', '{:a 1\r\n :b 2}\r\n', '[:c]', '[1\n 2]', '{:a 1\r\n :b 2\r\n :c [1\r\n     2]}\r\n'],
  ['a key of project.clj', LEIN, '[:aot]', ':all', LEIN.replace('shop)', 'shop\n  :aot :all)')],
  ['the first key of project.clj', '(defproject a "1")', '[:aot]', ':all', '(defproject a "1" :aot :all)'],
  ["a dependency's version", LEIN, '[:dependencies a/a 1]', '"2"', LEIN.replace('a/a "1"', 'a/a "2"')],
  ['a new dependency', LEIN, '[:dependencies b/b]', '[b/b "2"]', LEIN.replace('"1"]]', '"1"]\n                 [b/b "2"]]')],
])('set makes %s', (_, before, path, newForm, after) => expect(setting(before, path, newForm)).toMatchObject({ text: after }));

test("set reaches a def's literal, several times in a batch", () => {
  const edits = [':a', ':b'].map((path) => ({ type: 'set', name: 'm', path, newForm: '2' }));
  expect(planned('(def n {})\n(def m "Doc." {:a 1})', edits).text).toBe(
    '(def n {})\n(def m "Doc." {:a 2\n               :b 2})',
  );
});

test.each([
  [DEPS, '[:deps z/z]', '', undefined, 'no z/z in [:deps]'],
  [DEPS, '[:paths 5]', '1', undefined, 'no 5 in [:paths]'],
  [DEPS, '[:paths 0 :a]', '1', undefined, '[:paths 0] is not a literal'],
  [DEPS, '[:paths]', '1 2', undefined, 'exactly one value'],
  [DEPS, '[:paths', '1', undefined, 'path is not'],
  [LEIN, '[:dependencies a/a]', '"2"', undefined, 'whole entry'],
  ['(def m (merge {:a 1}))', '[:a]', '2', 'm', 'not a literal'],
  ['(defn f [] {:a 1})', '[:a]', '2', undefined, 'neither one EDN value'],
])('set refuses, in %j, %s', (before, path, newForm, name, error) => {
  expect(setting(before, path, newForm, name).bad[0].error).toContain(error);
});
