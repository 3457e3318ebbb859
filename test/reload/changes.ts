// Changes to a project whose tests have passed, each with what a fresh process then says.
// A case's files are named by their last part, and `$` stands for its own prefix. `check` is the body of its one test.

export interface Case {
  name: string;
  files: Record<string, string>;
  check: string;
  /** File, old text, new text. */
  change: [string, string, string][];
  verdict: 'passes' | 'fails' | 'does not load';
  /** More of the test's file, above the test. */
  setup?: string;
  only?: 'jvm';
}

const a = (body, requires = '') => ({ a: `(ns $.a ${requires && `(:require ${requires})`})\n${body}` });
const b = (body, name = 'b') => ({ [name]: `(ns $.${name})\n${body}` });
const CALLS = a('(defn g [] 1)\n(defn f [] (g))');
const ALIASED = { ...a('(defn f [] (x/g))', '[$.b :as x]'), ...b('(defn g [] 1)') };
const REFERRED = { ...a('(defn f [] (g))', '[$.b :refer [g]]'), ...b('(defn g [] 1)') };
const FEES = '(defmulti fee :kind)\n(defmethod fee :card [_] 1)\n(defmethod fee :default [_] 0)';
const MULTI = a(`${FEES}\n(defn f [] (fee {:kind :card}))`);
const SHAPES = b('(defprotocol Shape (area [this]))');
const IS_ONE = '(is (= 1 (a/f)))';

const row = (name, files, change, verdict, more = {}): Case => ({
  name,
  files,
  change,
  verdict,
  check: IS_ONE,
  ...more,
});
const taking = (name, taken, body, change = [' 1)', ' 2)']) =>
  row(name, { ...a(body, '[$.b :as x]'), ...b(taken) }, [['b', ...change]], 'fails');

export const CASES: Case[] = [
  row('a function is renamed, and its caller is not', CALLS, [['a', 'defn g', 'defn h']], 'does not load'),
  row('a function of another file is deleted', ALIASED, [['b', '(defn g [] 1)', '']], 'does not load'),
  row('a referred function is deleted', REFERRED, [['b', '(defn g [] 1)', '']], 'does not load'),
  row('a require goes, and its alias is still used', ALIASED, [['a', '[$.b :as x]', '$.b']], 'does not load'),
  row('a refer goes, and is still used', REFERRED, [['a', ':refer [g]', '']], 'does not load'),
  row(
    'a caller moves above its callee',
    CALLS,
    [['a', '(defn g [] 1)\n(defn f [] (g))', '(defn f [] (g))\n(defn g [] 1)']],
    'does not load',
  ),
  row('a declare goes', a('(declare g)\n(defn f [] (g))\n(defn g [] 1)'), [['a', '(declare g)', '']], 'does not load'),
  row(
    'a declared function goes',
    a('(declare g)\n(defn f [] (g))\n(defn g [] 1)'),
    [['a', '(defn g [] 1)', '']],
    'fails',
  ),
  row('a function becomes private', ALIASED, [['b', 'defn', 'defn-']], 'does not load', { only: 'jvm' }),
  row('a function becomes a macro', ALIASED, [['b', '(defn g [] 1)', "(defmacro g [] '(dec 2))"]], 'passes'),
  row(
    'an import goes',
    a('(import java.util.Date)\n(defn f [] (Date.) 1)'),
    [['a', '(import java.util.Date)', '']],
    'does not load',
    { only: 'jvm' },
  ),
  row('a required file is emptied of its ns', ALIASED, [['b', '(ns $.b)', 'ns $.b)']], 'does not load'),
  row('two files require each other', ALIASED, [['b', '(ns $.b)', '(ns $.b (:require $.a))']], 'does not load'),
  row(
    'a namespace is used without a require',
    { ...a('(defn f [] ($.b/g))', '$.b'), ...b('(defn g [] 1)') },
    [['a', '(:require $.b)', '']],
    'does not load',
  ),

  row(
    'a library is used without a require',
    a('(defn f [] (count (clojure.set/union #{1})))', 'clojure.set'),
    [['a', '(:require clojure.set)', '']],
    'does not load',
    { only: 'jvm' },
  ),

  row('a dispatch function changes', MULTI, [['a', 'fee :kind', 'fee :type']], 'fails'),
  row(
    'the first of two defmultis changes',
    a(`${FEES}\n(defmulti fee :type)\n(defn f [] (fee {:kind :card}))`),
    [['a', 'fee :kind', 'fee :type']],
    'fails',
  ),
  row('a method is deleted', MULTI, [['a', '(defmethod fee :card [_] 1)', '']], 'fails'),
  row('a method gets another dispatch value', MULTI, [['a', 'fee :card', 'fee :cash']], 'fails'),
  row(
    'the later of two methods is deleted',
    a(`${FEES}\n(defmethod fee :cash [_] 2)\n(defmethod fee :cash [x] 1)\n(defn f [] (fee {:kind :cash}))`),
    [['a', '(defmethod fee :cash [x] 1)', '']],
    'fails',
  ),
  row(
    'the file with a method is no longer required',
    {
      ...a('(defn f [] (x/fee {:kind :cash}))', '[$.b :as x] $.c'),
      ...b(FEES),
      c: '(ns $.c (:require $.b))\n(defmethod $.b/fee :cash [_] 1)',
    },
    [['a', ' $.c', '']],
    'fails',
  ),
  row(
    'a derive is deleted',
    a(`${FEES}\n(defmethod fee ::card [_] 1)\n(derive ::visa ::card)\n(defn f [] (fee {:kind ::visa}))`),
    [['a', '(derive ::visa ::card)', '']],
    'fails',
  ),
  row(
    'an extension is deleted',
    { ...SHAPES, ...a('(extend-protocol x/Shape nil (area [_] 1))\n(defn f [] (x/area nil))', '[$.b :as x]') },
    [['a', '(extend-protocol x/Shape nil (area [_] 1))', '']],
    'fails',
  ),
  row(
    'a protocol gains a method',
    {
      ...SHAPES,
      ...a('(defrecord Unit [] x/Shape (area [_] 1))\n(def unit (->Unit))\n(defn f [] (x/area unit))', '[$.b :as x]'),
    },
    [['b', '(area [this])', '(area [this]) (sides [this])']],
    'passes',
  ),
  row(
    "a record's method changes",
    {
      ...b('(defprotocol Shape (area [this]))\n(defrecord Unit [] Shape (area [_] 1))'),
      ...a('(def unit (x/->Unit))\n(defn f [] (x/area unit))', '[$.b :as x]'),
    },
    [['b', '[_] 1', '[_] 2']],
    'fails',
  ),
  row(
    'a registration is deleted',
    a(
      '(def handlers (atom {}))\n(defn on! [k f] (swap! handlers assoc k f))\n(on! :a (fn [] 1))\n(defn f [] ((:a @handlers)))',
    ),
    [['a', '(on! :a (fn [] 1))', '']],
    'fails',
  ),

  row(
    'an alias is given to another namespace',
    { ...ALIASED, ...b('(defn g [] 2)', 'c') },
    [
      ['a', '$.b :as', '$.c :as'],
      ['test', '= 1', '= 2'],
    ],
    'passes',
  ),
  row(
    'a referred function moves',
    { ...REFERRED, ...b('', 'c') },
    [
      ['b', '(defn g [] 1)', ''],
      ['c', '\n', '\n(defn g [] 1)'],
      ['a', '$.b :refer', '$.c :refer'],
    ],
    'passes',
  ),
  row(
    "a referred function becomes the namespace's own",
    REFERRED,
    [
      ['a', ' :refer [g]]))\n', ']))\n(defn g [] 1)\n'],
      ['b', '[] 1', '[] 2'],
    ],
    'passes',
  ),
  row(
    'a core name is shadowed above its use',
    a('(defn f [] (inc 0))'),
    [['a', '(defn f', '(defn inc [x] x)\n(defn f']],
    'fails',
  ),
  row(
    'a core name is shadowed below its use',
    a('(defn f [] (inc 0))'),
    [['a', '(inc 0))', '(inc  0))\n(defn inc [x] x)']],
    'passes',
  ),

  taking('a macro changes', '(defmacro g [] 1)', '(defn f [] (x/g))'),
  taking("a macro's helper changes", '(defn h [] 1)\n(defmacro g [] (h))', '(defn f [] (x/g))'),
  taking('a macro that another expands to changes', '(defmacro h [] 1)\n(defmacro g [] `(h))', '(defn f [] (x/g))'),
  taking('a constant changes', '(def ^:const n 1)', '(defn f [] x/n)'),
  taking('a value was computed through two calls', '(defn h [] 1)\n(defn g [] (h))', '(def n (x/g))\n(defn f [] n)'),
  taking('a function was memoized', '(defn h [] 1)\n(defn g [] (h))', '(def f (memoize (fn [] (x/g))))'),
  taking('a function was put in a map', '(defn g [] 1)', '(def routes {:g x/g})\n(defn f [] ((:g routes)))'),
  taking('a value was delayed', '(defn g [] 1)', '(def n (delay (x/g)))\n(defn f [] @n)'),
  taking('an atom was started from a call', '(defn g [] 1)', '(def n (atom (x/g)))\n(defn f [] @n)'),
  taking('a value came from a method', FEES, '(def n (x/fee {:kind :card}))\n(defn f [] n)'),
  row('a def loses its value', a('(def n 1)\n(defn f [] n)'), [['a', 'n 1', 'n']], 'fails'),
  row('a defonce of plain data changes', a('(defonce n 1)\n(defn f [] n)'), [['a', 'n 1', 'n 2']], 'fails'),
  row(
    'an alter-var-root changes',
    a("(def n 0)\n(alter-var-root #'n + 1)\n(defn f [] n)"),
    [['a', '+ 1', '+  1']],
    'passes',
  ),

  row(
    'a fixture is deleted',
    a('(def n (atom 0))\n(defn f [] @n)'),
    [['test', '(use-fixtures', '#_(use-fixtures']],
    'fails',
    {
      setup: '(use-fixtures :each (fn [run] (reset! a/n 1) (run) (reset! a/n 0)))',
    },
  ),
  row(
    'a test-ns-hook is deleted',
    a('(defn f [] 2)'),
    [['test', '(defn test-ns-hook', '#_(defn test-ns-hook']],
    'fails',
    {
      setup: '(defn test-ns-hook [] (is true))',
    },
  ),
  row(
    'a file behind a load changes',
    { ...a('(load "impl")'), impl: "(in-ns '$.a)\n(defn f [] 1)" },
    [['impl', '[] 1', '[] 2']],
    'fails',
    { only: 'jvm' },
  ),
  row(
    'a file behind a top-level require changes',
    { ...a("(require '[$.b :as x])\n(defn f [] (x/g))"), ...b('(defn g [] 1)') },
    [['b', '[] 1', '[] 2']],
    'fails',
  ),
  row(
    'a file that was read at load changes',
    { ...a('(def n (read-string (slurp "src/$/n.edn")))\n(defn f [] n)'), 'n.edn': '1' },
    [['n.edn', '1', '2']],
    'fails',
    { only: 'jvm' },
  ),
  row(
    'the alias of a namespaced map goes',
    { ...a('(defn f [] (count #::x{:n 1}))', '[$.b :as x]'), ...b('') },
    [['a', ':as x', ':as y']],
    'does not load',
  ),
  row(
    'the alias of destructured keys is given to another namespace',
    { ...a('(defn g [{::x/keys [n]}] n)\n(defn f [] (g {:$.b/n 1}))', '[$.b :as x] [$.c]'), ...b(''), ...b('', 'c') },
    [['a', '[$.b :as x] [$.c]', '[$.b] [$.c :as x]']],
    'fails',
  ),
  row(
    'the alias in a syntax quote is given to another namespace',
    {
      ...a('(defmacro m [] `(x/g))\n(defn f [] (m))', '[$.b :as x] [$.c]'),
      ...b('(defn g [] 1)'),
      ...b('(defn g [] 2)', 'c'),
    },
    [['a', '[$.b :as x] [$.c]', '[$.b] [$.c :as x]']],
    'fails',
  ),
  row(
    'a core name that is used is excluded',
    a('(defn f [] (inc 0))'),
    [['a', '(ns $.a ', '(ns $.a (:refer-clojure :exclude [inc])']],
    'does not load',
  ),
  row(
    'a renamed refer changes its var',
    { ...a('(defn f [] (h))', '[$.b :refer [g k] :rename {g h}]'), ...b('(defn g [] 1)\n(defn k [] 2)') },
    [['a', '{g h}', '{k h}']],
    'fails',
  ),
  row(
    'a var stops being dynamic',
    { ...a('(defn f [] (binding [x/n 1] (x/g)))', '[$.b :as x]'), ...b('(def ^:dynamic n 0)\n(defn g [] n)') },
    [['b', '^:dynamic ', '']],
    'fails',
  ),
  taking('a helper that a macro runs changes', '(defn g [] 1)\n(defmacro m [] (g))', '(defn f [] (x/m))'),
  taking('a function was composed', '(defn g [] 1)', '(def f (comp identity x/g))'),
  taking('a function was closed over', '(defn g [] 1)', '(let [h x/g] (defn f [] (h)))'),
  taking('a lazy sequence was realized', '(defn g [] 1)', '(def s (repeatedly 1 #(x/g)))\n(defn f [] (first s))'),
  taking(
    'a dispatch function was taken by name',
    '(defn g [] 1)',
    '(defmulti f x/g)\n(defmethod f 1 [] 1)\n(defmethod f 2 [] 2)',
  ),
  taking(
    'a dispatch value was a constant',
    '(def k (inc 1))',
    '(defmulti m identity)\n(defmethod m x/k [_] 1)\n(defmethod m :default [_] 0)\n(defn f [] (m 2))',
  ),
  taking('a value went into metadata', '(defn g [] 1)', "(def ^{:n (x/g)} v nil)\n(defn f [] (:n (meta #'v)))"),
  taking('a record loses a field', '(defrecord R [n m])', '(def r (x/map->R {:n 1}))\n(defn f [] (dec (count r)))', [
    '[n m]',
    '[n]',
  ]),
  row(
    'a preference is deleted',
    a(
      '(derive ::c ::p)\n(derive ::c ::q)\n(defmulti m identity)\n(defmethod m ::p [_] 1)\n(defmethod m ::q [_] 2)\n' +
        '(prefer-method m ::p ::q)\n(defn f [] (m ::c))',
    ),
    [['a', '(prefer-method m ::p ::q)', '']],
    'fails',
  ),
  row(
    'a watch is deleted',
    a(
      '(def n (atom 0))\n(def s (atom 0))\n(add-watch s :k (fn [& _] (reset! n 1)))\n(defn f [] (reset! n 0) (swap! s inc) @n)',
    ),
    [['a', '(add-watch s :k (fn [& _] (reset! n 1)))', '']],
    'fails',
  ),
  row(
    'a validator is deleted',
    a(
      '(def s (atom 0))\n(set-validator! s number?)\n' +
        '(defn f [] (try (reset! s :x) (reset! s 0) (catch #?(:cljs :default :clj Exception) _ 1)))',
    ),
    [['a', '(set-validator! s number?)', '']],
    'fails',
    { only: 'jvm' },
  ),
  row(
    'a loop interns fewer vars',
    a("(doseq [n '[g h]] (intern '$.a n (fn [] 1)))\n(defn f [] (h))"),
    [['a', '[g h]', '[g]']],
    'does not load',
  ),
  row(
    'a macro defines fewer vars',
    { ...a('(x/both)\n(defn f [] (h))', '[$.b :as x]'), ...b("(defmacro both [] '(do (defn g [] 1) (defn h [] 1)))") },
    [['b', ' (defn h [] 1)', '']],
    'does not load',
  ),
  row(
    'a reified protocol loses its method',
    { ...a('(defn f [] (reify x/Shape (area [_] 1)) 1)', '[$.b :as x]'), ...SHAPES },
    [['b', '(area [this])', '(size [this])']],
    'does not load',
    { only: 'jvm' },
  ),
  row(
    'an import goes that only a hint uses',
    a("(import 'java.io.File)\n(defn g [^File x] (.getName x))\n(defn f [] 1)"),
    [['a', "(import 'java.io.File)", '']],
    'does not load',
    { only: 'jvm' },
  ),
  row(
    'a primitive hint changes',
    { ...a('(defn f [] (x/g 1))', '[$.b :as x]'), ...b('(defn g ^long [^long n] n)') },
    [['b', '^long [^long n]', '[n]']],
    'passes',
    { only: 'jvm' },
  ),
  row(
    'the record of a literal is renamed',
    { ...a('(defn f [] (:n #$.b.R{:n 1}))', '[$.b]'), ...b('(defrecord R [n])') },
    [['b', 'defrecord R', 'defrecord S']],
    'does not load',
    { only: 'jvm' },
  ),
  row(
    'the record of a literal is redefined',
    { ...a('(defn f [] (if (= #$.b.R{:n 1} ($.b/->R 1)) 1 0))', '[$.b]'), ...b('(defrecord R [n])') },
    [['b', '[n]', '[n] Object (toString [_] "")']],
    'passes',
    { only: 'jvm' },
  ),
  row(
    'a printer is deleted',
    a('(deftype T [])\n(defmethod print-method T [_ w] (.write w "t"))\n(defn f [] (count (pr-str (T.))))'),
    [['a', '(defmethod print-method T [_ w] (.write w "t"))', '']],
    'fails',
    { only: 'jvm' },
  ),
  row(
    'a spec that another copies changes',
    a('(s/def ::n int?)\n(s/def ::m (s/and ::n))\n(defn f [] (if (s/valid? ::m 1) 1 0))', '[clojure.spec.alpha :as s]'),
    [['a', 'int?', 'string?']],
    'fails',
    { only: 'jvm' },
  ),
  row(
    'a namespace that is referred whole gains a name that another has',
    { ...a('(defn f [] (g))', '[$.b :refer :all] [$.c :refer :all]'), ...b('(defn g [] 1)'), ...b('(def z 1)', 'c') },
    [['c', '(def z 1)', '(defn g [] 2)']],
    'does not load',
    { only: 'jvm' },
  ),
  row(
    'a function no longer registers what an earlier run of the test did',
    a('(def known (atom {}))\n(defn add! [k] (swap! known assoc k 1))\n(defn f [] (add! :k) (:k @known))'),
    [['a', '(swap! known assoc k 1)', 'k']],
    'fails',
  ),
  row(
    'a test counts from the start',
    a('(def n (atom 0))\n(defn f [] (swap! n inc))'),
    [['a', '(defn f', '\n(defn f']],
    'passes',
  ),
  row(
    'a form that goes through the public vars sees one less',
    a("(defn g [] 1)\n(defn h [] 1)\n(def n (count (filter (ns-publics '$.a) '[g])))\n(defn f [] n)"),
    [['a', 'defn g', 'defn- g']],
    'fails',
  ),
  row(
    'an item of a set is no longer registered',
    {
      ...a('(x/add! :p)\n(x/add! :q)\n(x/add! :r)\n(defn f [] (- (count @x/known) 2))', '[$.b :as x]'),
      ...b('(def known (atom #{}))\n(defn add! [k] (swap! known conj k))'),
    },
    [['a', '(x/add! :q)', '']],
    'fails',
  ),
  row(
    'an item is registered between others',
    {
      ...a('(x/add! :p)\n(x/add! :r)\n(defn f [] (if (#{[:o :p :r] [:o :n :p :q :r]} @x/known) 1 0))', '[$.b :as x]'),
      ...b('(def known (atom []))\n(defn add! [k] (swap! known conj k))\n(add! :o)'),
    },
    [
      ['a', '(x/add! :r)', '(x/add! :q)\n(x/add! :r)'],
      ['b', '(add! :o)', '(add! :o)\n(add! :n)'],
    ],
    'passes',
  ),
  row(
    'the dispatch function of a declared multimethod changes',
    a(`(declare fee)\n(defn f [] (fee {:kind :card}))\n${FEES}`),
    [['a', 'fee :kind', 'fee :type']],
    'fails',
  ),
  row(
    'a function with a def in its body changes',
    a('(defn f [] (def v 1) (#(+ v 0)))'),
    [['a', '(+ v 0)', '(* v 1)']],
    'passes',
  ),
  row(
    'a method inside a let is deleted',
    a(`(defmulti m identity)\n(defmethod m :default [_] 0)\n(let [n 1] (defmethod m :a [_] n))\n(defn f [] (m :a))`),
    [['a', '(let [n 1] (defmethod m :a [_] n))', '']],
    'fails',
  ),
  row(
    'a form changes between two switches of a macro',
    {
      ...a('(x/switch! true)\n(defn f [] (x/m))\n(x/switch! false)', '[$.b :as x]'),
      ...b('(def on (atom false))\n(defn switch! [on?] (reset! on on?))\n(defmacro m [] (if @on 1 0))'),
    },
    [['a', '(x/m)', '(identity (x/m))']],
    'passes',
  ),
  row(
    'a namespace that is required on demand changes',
    { ...a("(defn f [] ((requiring-resolve '$.b/g)))"), ...b('(defn g [] 1)') },
    [['b', '[] 1', '[] 2']],
    'fails',
    { only: 'jvm' },
  ),
  row(
    'a namespace that is required by a computed name no longer compiles',
    { ...a('(defn f [] ((requiring-resolve (symbol "$.b/g"))))'), ...b('(defn g [] 1)') },
    [['b', '[] 1', '[] (nope)']],
    'does not load',
    { only: 'jvm' },
  ),
  row(
    'an assertion of its own changes',
    a(
      "(defn f [] 1)\n(defmethod t/assert-expr '$-one? [m [_ x]] `(t/do-report {:type (if (= 1 ~x) :pass :fail)}))",
      '[clojure.test :as t]',
    ),
    [['a', '(= 1 ~x)', '(= 2 ~x)']],
    'fails',
    { check: '(is ($-one? (a/f)))', only: 'jvm' },
  ),
  row(
    'an assertion of its own is deleted',
    a("(defn f [] 1)\n(defmethod t/assert-expr '$-one? [m _] `(t/do-report {:type :pass}))", '[clojure.test :as t]'),
    [['a', "(defmethod t/assert-expr '$-one? [m _] `(t/do-report {:type :pass}))", '']],
    'does not load',
    { check: '(is ($-one? (a/f)))', only: 'jvm' },
  ),
  row(
    'a function changes under its wrapper',
    a("(defn f [] 0)\n(alter-var-root #'f #(comp inc %))"),
    [['a', '[] 0', '[] (+ 0 0)']],
    'passes',
  ),
  row(
    "a function changes under another file's wrapper",
    { ...a("(alter-var-root #'x/g #(comp inc %))\n(defn f [] (x/g))", '[$.b :as x]'), ...b('(defn g [] 0)') },
    [['b', '[] 0', '[] (+ 0 0)']],
    'passes',
  ),
  row(
    'an instrumented function changes',
    a(
      '(defn g [n] n)\n(s/fdef g :args (s/cat :n int?))\n(st/instrument `g)\n(defn f [] (try (g :x) (catch Exception _ 1)))',
      '[clojure.spec.alpha :as s] [clojure.spec.test.alpha :as st]',
    ),
    [['a', '[n] n', '[m] m']],
    'passes',
    { only: 'jvm' },
  ),
  row(
    'the spec of an instrumented function changes',
    a(
      '(defn g [n] n)\n(s/fdef g :args (s/cat :n int?))\n(st/instrument `g)\n(defn f [] (try (g :x) (catch Exception _ 1)))',
      '[clojure.spec.alpha :as s] [clojure.spec.test.alpha :as st]',
    ),
    [['a', 'int?', 'any?']],
    'fails',
    { only: 'jvm' },
  ),
  row(
    'the spec of a macro changes',
    a('(defmacro m [x] x)\n(s/fdef m :args (s/cat :x int?))\n(defn f [] (m 1))', '[clojure.spec.alpha :as s]'),
    [['a', 'int?', 'string?']],
    'does not load',
    { only: 'jvm' },
  ),
  row(
    "a fixture's function changes",
    a('(def ^:dynamic n 0)\n(defn f [] n)\n(defn fixture [run] (binding [n 1] (run)))'),
    [['a', '[n 1]', '[n 2]']],
    'fails',
    { setup: '(use-fixtures :each a/fixture)' },
  ),
  taking('a function was copied by intern', '(defn g [] 1)', "(intern '$.a 'f @(resolve '$.b/g))"),
  taking('a function was copied by a computed name', '(defn g [] 1)', '(def f @(resolve (symbol "$.b" "g")))'),
  row(
    'a multimethod was closed over by a computed name',
    { ...a('(let [m @(resolve (symbol "$.b" "fee"))] (defn f [] (m {:kind :card})))', '[$.b]'), ...b(FEES) },
    [['b', 'fee :kind', 'fee :type']],
    'fails',
  ),
  taking('a form was evaluated from data', '(defn g [] 1)', "(def n (eval '($.b/g)))\n(defn f [] n)"),
  taking('a condition at the top level changes', '(def on? (= 1 1))', '(if x/on? (defn f [] 1) (defn f [] 2))'),
  taking(
    'a default of a record came from a macro',
    '(defmacro m [] (+ 1))',
    '(defprotocol P (p [_]))\n(defrecord R [] P (p [_] (x/m)))\n(def r (->R))\n(defn f [] (p r))',
  ),
  taking(
    'a method came from a macro',
    '(defmacro m [] (+ 1))',
    '(defmulti f (constantly :a))\n(defmethod f :a [] (x/m))',
  ),
  taking(
    'a function went into an extension',
    '(defn g [_] 1)',
    '(defprotocol P (p [_]))\n(extend nil P {:p x/g})\n(defn f [] (p nil))',
  ),
  taking('a function went into a volatile', '(defn g [] 1)', '(def v (volatile! x/g))\n(defn f [] (@v))'),
  taking('a function went into an atom', '(defn g [] 1)', '(def v (atom nil))\n(reset! v x/g)\n(defn f [] (@v))'),
  taking(
    'a function went into a defonce registry',
    '(defn g [] 1)',
    '(defonce v (atom {}))\n(swap! v assoc :g x/g)\n(defn f [] ((:g @v)))',
  ),
  taking('a memoized function calls a changed one', '(defn g [] 1)', '(def f (memoize (fn [] (x/g))))'),
  taking(
    'a hand-made cache holds a result',
    '(defn g [] 1)',
    '(def c (atom nil))\n(defn f [] (or @c (reset! c (x/g))))',
  ),
  row(
    'a hierarchy of its own changes',
    a(
      "(def h (derive (make-hierarchy) ::c ::p))\n(defmulti m identity :hierarchy #'h)\n(defmethod m ::p [_] 1)\n(defn f [] (m ::c))",
    ),
    [['a', '::c ::p', '::d ::p']],
    'fails',
  ),
  row(
    'a function defines a method, and no longer does',
    a('(defmulti m identity)\n(defmethod m :default [_] 0)\n(defn f [] (defmethod m :a [_] 1) (m :a))'),
    [['a', '(defmethod m :a [_] 1)', '']],
    'fails',
  ),
  row(
    'an alias that is made by a call goes',
    { ...a("(alias 'x '$.b)\n(defn f [] (x/g))", '[$.b]'), ...b('(defn g [] 1)') },
    [['a', "(alias 'x '$.b)", '']],
    'does not load',
  ),
  row(
    'an interface gains a method',
    { ...a('(deftype T [] $.b.I (m [_] 1))\n(defn f [] (.m ^$.b.I (T.)))', '[$.b]'), ...b('(definterface I (m []))') },
    [['b', '(m [])', '(m []) (n [])']],
    'passes',
    { only: 'jvm' },
  ),
  row(
    'a call that defines a method is deleted',
    a(
      '(defmulti m identity)\n(defmethod m :default [_] 0)\n(defn add! [k] (defmethod m k [_] 1))\n(add! :a)\n(defn f [] (m :a))',
    ),
    [['a', '(add! :a)', '']],
    'fails',
  ),
  row(
    'a macro call that defines a method is deleted',
    a(
      '(defmulti m identity)\n(defmethod m :default [_] 0)\n(defmacro add [k] `(defmethod m ~k [x#] 1))\n(add :a)\n(defn f [] (m :a))',
    ),
    [['a', '(add :a)', '']],
    'fails',
  ),
  row(
    'a loop defines fewer methods',
    a(
      '(defmulti m identity)\n(defmethod m :default [_] 0)\n(doseq [k [:a :b]] (defmethod m k [_] 1))\n(defn f [] (m :a))',
    ),
    [['a', '[:a :b]', '[:b]']],
    'fails',
  ),
  row(
    'a multimethod changes whose method a call has defined',
    a('(defmulti m identity)\n(defn add! [k] (defmethod m k [_] 1))\n(add! :a)\n(defn f [] (m :a))'),
    [['a', 'm identity', 'm keyword']],
    'passes',
  ),
  row(
    'a method goes from a file that is all one form',
    a(`(do ${FEES}\n(defn f [] (fee {:kind :card})))`),
    [['a', '(defmethod fee :card [_] 1)', '']],
    'fails',
  ),
  row(
    'one of two extensions that a macro makes is deleted',
    a(
      '(defprotocol P (p [_]))\n(defmacro add [t] `(extend ~t P {:p (constantly 1)}))\n(add String)\n(add Long)\n' +
        '(defn f [] (try (p 0) (catch Exception _ (inc (p "")))))',
    ),
    [['a', '(add Long)', '']],
    'fails',
    { only: 'jvm' },
  ),
];
