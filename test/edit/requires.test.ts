import { expect, test } from 'vitest';
import { withoutLibspec, withoutReferred } from '../../daemon/clojure/edit/requires';
import { planned } from './planned';

const ns = (...specs) => `(ns a\n  (:require ${specs.join('\n            ')}))\n`;
const requiring = (before, code) => planned(before, { type: 'require', code });

// prettier-ignore
test.each([
  ['in sorted order', ns('[b :as b]', '[d :as d]'), '[c :as c]', ns('[b :as b]', '[c :as c]', '[d :as d]')],
  ['first', ns('[c :as c]'), '[b :as b]', ns('[b :as b]', '[c :as c]')],
  ['last', ns('[b :as b]'), "'[c :as c]", ns('[b :as b]', '[c :as c]')],
  ['several', ns('[c]'), '[d] [b]', ns('[b]', '[c]', '[d]')],
  ['beside its relatives when unsorted', ns('[x.b]', '[x.a]', '[m.a]'), '[x.c]', ns('[x.b]', '[x.a]', '[x.c]', '[m.a]')],
  ['a module among modules', ns('["a" :as a]', '["c" :as c]', '[a.b]'), '["b" :as b]', ns('["a" :as a]', '["b" :as b]', '["c" :as c]', '[a.b]')],
  ['on lines of their own', '(ns a\n  (:require\n   ;; Why c.\n   [c]))', '[b]', '(ns a\n  (:require\n   [b]\n   ;; Why c.\n   [c]))'],
  ['on one line', '(ns a (:require [b] [d]))', '[c]', '(ns a (:require [b] [c] [d]))'],
  ['after a comment', ns('[b] ; why', '[d]'), '[c]', ns('[b] ; why', '[c]', '[d]')],
  ['with CRLF and tabs', '(ns a\r\n\t(:require [b]))\r\n', '[c]', '(ns a\r\n\t(:require [b]\r\n\t          [c]))\r\n'],
  ['with CRLF after a one-line ns', '(ns a)\r\n', '[c]', '(ns a\r\n  (:require [c]))\r\n'],
  ['a first clause', '(ns a) ; mine\n', '[b :as b]', '(ns a\n  (:require [b :as b])) ; mine\n'],
  ['between the doc and the imports', '(ns ^:m a\n  "Doc."\n  (:import X))', 'b', '(ns ^:m a\n  "Doc."\n  (:require b)\n  (:import X))'],
  ['an empty clause', '(ns a (:require))', '[b]', '(ns a (:require [b]))'],
  ['nothing that is there', ns('[b :as b :refer [x]]'), '[b :refer [x]]', ns('[b :as b :refer [x]]')],
  ['referred names in order', ns('[b :refer [w y]]'), '[b :refer [z x]]', ns('[b :refer [w x y z]]')],
  ['an alias before the refers', ns('[b :refer [x]]'), '[b :as b]', ns('[b :as b :refer [x]]')],
  ['options to a bare name', ns('b'), '[b :as c :refer [x]]', ns('[b :as c :refer [x]]')],
  ['nothing to :refer :all', ns('[b :refer :all]'), '[b :refer [x]]', ns('[b :refer :all]')],
  ['a load to a mere alias', ns('[b :as-alias b]'), '[b :as b]', ns('[b :as b]')],
  ['into a prefix list', ns('[clojure set [string :as s]]'), '[clojure.set :as set]', ns('[clojure [set :as set] [string :as s]]')],
  ['for all platforms', ns('#?(:clj [b :as b])'), '[b :as b]', ns('#?(:clj [b :as b])', '[b :as b]')],
  ['a conditional once', ns('#?(:clj [b :as b])'), '#?(:clj [b :as b]) #?(:cljs [c :as b])', ns('#?(:clj [b :as b])', '#?(:cljs [c :as b])')],
  ['to the clause of each platform', '(ns a #?(:clj (:require [b] [d]) :cljs (:require [e] [f])))', '[c]', '(ns a #?(:clj (:require [b] [c] [d]) :cljs (:require [c] [e] [f])))'],
  ['no second clause for ClojureScript', '(ns a\n  #?(:cljs (:require [b] [d])))', '[c]', '(ns a\n  #?(:clj (:require [c]))\n  #?(:cljs (:require [b] [c] [d])))'],
  ['a shared clause beside one for Clojure', '(ns a\n  #?(:clj (:require [b])))', '[c]', '(ns a\n  (:require [c])\n  #?(:clj (:require [b])))'],
])('require adds %s', (_, before, code, after) => expect(requiring(before, code)).toMatchObject({ text: after }));

test.each([
  [ns('[b :as x]'), '[c :as x]', 'x already means b'],
  [ns('[b :as x]'), '[b :as y]', 'already required as x'],
  [ns('[b :refer [x]]'), '[c :refer [x]]', 'already referred from b'],
  [ns('[b]'), '[c :as]', 'not a libspec'],
  [ns('[b]'), '[c as c]', 'not a libspec'],
  [ns('[b]'), '(:require [c])', 'not a libspec'],
  ['(def a 1)', '[c]', 'no ns form'],
])('require refuses, in %j, %s', (before, code, error) =>
  expect(requiring(before, code).bad[0].error).toContain(error),
);

test('requires and a patch of the ns form go together', () => {
  const edits = [
    { type: 'require', code: '[d]' },
    { type: 'patch', name: 'ns', oldText: '[b]', newText: '[c]' },
    { type: 'require', code: '[b]' },
  ];
  expect(planned(ns('[b]'), edits).text).toBe(ns('[b]', '[c]', '[d]'));
});

// prettier-ignore
test.each([
  ['the first', ns('[b :as b]', '[c]'), ns('[c]')],
  ['a middle one, with its comment', ns('[a]', '[b] ; why', '[c]'), ns('[a]', '[c]')],
  ['the last', ns('[a]', 'b'), ns('[a]')],
  ['the last, after a comment', ns('[a] ; why', '[b]'), ns('[a] ; why', '')],
  ['the only one, with its clause', ns('[b]'), '(ns a)\n'],
  ['a clause before another', '(ns a\n  (:require [b])\n  (:import X))', '(ns a\n  (:import X))'],
  ['a branch', ns('#?(:clj [b] :cljs [c])'), ns('#?(:cljs [c])')],
  ['all branches', ns('[a]', '#?(:clj [b] :cljs [b :include-macros true])'), ns('[a]')],
  ['from a spliced branch', ns('#?@(:clj [[a] [b]] :cljs [[b]])'), ns('#?@(:clj [[a]])')],
])('a libspec is removed: %s', (_, before, after) => expect(withoutLibspec(before, 'b')).toBe(after));

test.each([
  [ns('[b :refer [x y]]'), ns('[b :refer [y]]')],
  [ns('[b :refer [w x]]'), ns('[b :refer [w]]')],
  [ns('[b :refer [x] :as b]'), ns('[b :as b]')],
  [ns('[b :as b :refer [x]]', '[c :refer [x]]'), ns('[b :as b]', '[c :refer [x]]')],
  ['(ns a (:use [b :only [x]]))', '(ns a (:use [b :only []]))'],
])('a referred name is removed from %j', (before, after) => expect(withoutReferred(before, 'b', 'x')).toBe(after));
