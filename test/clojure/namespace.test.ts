import { expect, it } from 'vitest';
import { namespaceOf } from '../../daemon/clojure/analysis/namespace';

it.each([
  ['(:require shop.cart :reload)', ['shop.cart']],
  ['(:require [shop.user :as user :refer [core]] #_[old] [shop.spec :as-alias spec])', ['shop.user']],
  ['(:require [shop [stock] [cart :as c]])', ['shop.stock', 'shop.cart']],
  ['(:use (shop stock cart))', ['shop.stock', 'shop.cart']],
  ['(:require #?(:clj [a.b] :cljs a.c) #?@(:clj [[a.d :as d] a.e]))', ['a.b', 'a.c', 'a.d', 'a.e']],
  ['(:require [#?(:clj a.b :cljs a.d) :as b] ["fs" :as fs]) #?(:cljs (:require-macros a.c))', ['a.b', 'a.d', 'a.c']],
  ['"shop.cart" ; shop.cart\n (:import [java.io File]) (:refer-clojure :exclude [user])', []],
])('(ns a %s) requires %j', (clauses, requires) => {
  expect(namespaceOf(`(ns ^:no-doc a ${clauses})`)).toEqual({ name: 'a', requires });
});
