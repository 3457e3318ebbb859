// Bodies of a file that requires LIBRARY. `check.test.ts` holds them against the check, and against Clojure itself.
export const LIBRARY = `(ns shop.cart)
(defn total [items] (count items))
(defn price ([item] 1) ([item tax] 2))
(defn- secret [] 1)
(defprotocol Priced (cost [this]))
(defrecord Order [id])
(defmulti fee (fn [order] 1))
(defmethod fee 1 [order] 1)
(defmacro twice [& body] \`(do ~@body ~@body))
(defmacro with-cart [[name value] & body] \`(let [~name ~value] ~@body))
(defmacro aif [test then] \`(let [~'it ~test] (when ~'it ~then)))
(defmacro quoted [form] \`(quote ~form))
(defmacro sql [& words] (pr-str words))
(defmacro pipe [value & steps] (reduce (fn [done [f & args]] \`(~f ~done ~@args)) value steps))
(defmacro defentity [name] \`(defn ~(symbol (str "find-" name)) []))
(defmacro defpair [a b] \`(do (def ~a 1) (def ~b 2)))`;

export const header = (name: string) =>
  `(ns ${name} (:require [shop.cart :as cart :refer [total]] [clojure.test :refer [is are]]))\n`;

/** Each fails to load, or throws when `f` is called. */
export const FAULTY = [
  ['(defn f [] (totl []))', 'Unresolved symbol totl. Did you mean total?'],
  ['(defn f [] (let [items []] itmes))', 'Unresolved symbol itmes. Did you mean items?'],
  ['(defn f [] (price 1))', 'Unresolved symbol price. Did you mean cart/price?'],
  ['(defn f [] (blank? ""))', 'Unresolved symbol blank?. Require [clojure.string :refer [blank?]].'],
  ['(defn f [] (if-let [x nil] x x))', 'Unresolved symbol x.'],
  ['(defn f [] (is (nowhere? 1)))', 'Unresolved symbol nowhere?.'],
  ['(defn f [] (File. "a"))', 'Unresolved symbol File.'],
  ['(defn f [] (Instant/now))', 'Unresolved symbol Instant.'],
  ['(comment (def only-here 1)) (defn f [] only-here)', 'Unresolved symbol only-here.'],
  ['(defn f [] (cart/totals []))', 'shop.cart has no var totals. Did you mean total?'],
  ["(defn f [] #'cart/gone)", 'shop.cart has no var gone.'],
  ["(require '[shop.cart :refer [gone]])", 'shop.cart has no var gone.'],
  ['(defn f [] (clojure.string/joint []))', 'clojure.string has no var joint. Did you mean join?'],
  ['(defn f [] (str/join []))', 'str is neither an alias nor a namespace. Require [clojure.string :as str].'],
  ['(defn f [] ::order/id)', 'order is neither an alias nor a namespace.'],
  ["(require 'shop.carrt)", 'No file has the namespace shop.carrt. Did you mean shop.cart?'],
  ['(defn f [] (total))', 'total is called with 0 arguments, and takes [items].'],
  ['(defn f [] (-> 1 (cart/price 2 3)))', 'cart/price is called with 3 arguments, and takes [item] or [item tax].'],
  ['(defn f [] (cond->> [] true (total 1)))', 'total is called with 2 arguments, and takes [items].'],
  ['(defn f [] (cart/->Order))', 'cart/->Order is called with 0 arguments, and takes [id].'],
  ['(defn f [] (cart/cost 1 2))', 'cart/cost is called with 2 arguments, and takes [this].'],
  ['(defn f [] (cart/fee))', 'cart/fee is called with 0 arguments, and takes [order].'],
  ['(defn f [] (assoc {} :a))', 'assoc is called with 2 arguments, and takes 3 or more.'],
  ['(defn f [] (if 1 2 3 4))', 'if is called with 4 arguments, and takes 2 or 3.'],
  ['(defn f [] (are [n xs] (= n xs) 0 (total)))', 'total is called with 0 arguments, and takes [items].'],
  ['(defn f [] (g))\n(defn g [])', 'g is used before its definition at line 3. Move it up, or declare it.'],
  ['(defn f [] (cart/secret))', 'shop.cart/secret is private.'],
  ['(defn f [] (reduce and []))', 'and is a macro, so it cannot be passed as a value.'],
  ['(defn f [] (cart/twice (nowhere)))', 'Unresolved symbol nowhere.'],
  ['(defn f [] (cart/with-cart [c []] (total c c)))', 'total is called with 2 arguments, and takes [items].'],
  ['(cart/defpair a b) (defn f [] [a b nowhere])', 'Unresolved symbol nowhere.'],
  ['(defn f [] (total [])', 'This ( is never closed.'],
];

/** Each loads, and its `f` runs. */
export const SOUND = [
  '(defn f [] (let [total (fn [a b])] (total 1 2)))',
  '(declare g) (defn f [] (g)) (defn g [])',
  "(defn f [] (#'cart/secret) (with-redefs [cart/secret inc]))",
  '(defn f [] (-> [] total (cart/price 2) (as-> n (+ n n))))',
  "(defn f [] ['(nowhere 1) `(total) #_(total) (comment (nowhere))])",
  '(defn f [] (case 1 (nowhere) 2 3))',
  '(defn f [] (cart/with-cart [c []] (total c)))',
  '(defn f [] (cart/aif 1 it))',
  '(defn f [] (cart/quoted (totl)) (cart/quoted (total)))',
  '(defn f [] (cart/sql (select (count) from itmes (totl))))',
  '(defn f [] (cart/pipe [] (total) (inc)))',
  '(cart/defentity user) (defn f [] (find-user))',
  "(intern *ns* 'made 1) (defn f [] made)",
  '(defn f [] (is (thrown? clojure.lang.ArityException (total))))',
  "(defn f [] (are [form] (seq 'form) (nowhere)))",
  '(defn f [] (reify cart/Priced (cost [_] 1) Object (toString [_] "")))',
  '(defrecord Line [n]) (defn f [] [(Line. 1) (Line/getBasis) (map->Line {}) (Math/abs 1) (java.io.File. "")])',
  '(defn f [] (count [])) (defn count [a b])',
  '(defn ^:dynamic g []) (defn f [] (binding [g inc] (g 1)))',
  "(alias 'order (create-ns 'shop.order)) (defn f [] ::order/id)",
];
