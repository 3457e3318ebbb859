import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { contents, Home, project } from '../support/product';

const home = new Home();
afterAll(() => home.dispose());

const sourcesIn = (dir) =>
  Object.fromEntries(
    readdirSync(join(dir, 'src'), { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.clj/.test(name))
      .map((name) => [name, contents(join(dir, 'src'), name)]),
  );

/** Calls the tool on files under src/, and checks that undo gives back every byte. */
async function refactored(tool, input, files, others = {}) {
  const dir = project({
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`src/${name}`, text])),
    ...others,
  });
  const agent = await home.connect(dir);
  const reply = await agent.call(tool, input);
  const after = sourcesIn(dir);
  if (reply['edit-id']) await agent.call('clojure_undo_edit');
  expect(sourcesIn(dir)).toEqual(files);
  await agent.close();
  return { reply, after, dir };
}

/** Each file is written once: `«old|new»` is what changes. */
const version = (files, side) =>
  Object.fromEntries(
    Object.entries<string>(files).flatMap(([name, text]) => {
      const pick = (marked) => marked.replace(/«([^|]*)\|([^»]*)»/g, side);
      return pick(text) === '' ? [] : [[pick(name), pick(text)]];
    }),
  );

async function changes(tool, input, files, others?) {
  const { reply, after } = await refactored(tool, input, version(files, '$1'), others);
  expect(reply.error).toBeUndefined();
  expect(after).toEqual(version(files, '$2'));
  return reply;
}

async function refusal(tool, input, files) {
  const { reply, after } = await refactored(tool, input, files);
  expect(after).toEqual(files);
  return `${reply.error} ${reply.remedy}`;
}

describe('renaming a var', () => {
  const renames = (files, others?, input = { symbol: 'a/f', to: 'sum' }) =>
    changes('clojure_rename', input, files, others);

  test('changes each kind of use, and no namesake', async () => {
    const reply = await renames({
      'a.clj':
        '(ns a)\n(declare «f|sum»)\n(defn ^long «f|sum» [x] (let [f x] f) («f|sum» x))\n(defmacro m [] `(«f|sum» 1))\n(comment («f|sum» 2))\n',
      'b.clj':
        "(ns b (:require [a :as z :refer [«f|sum»]] [c]))\n[«f|sum» z/«f|sum» a/«f|sum» #'«f|sum» c/f :f {:keys [1]}]\n(with-redefs [z/«f|sum» 1])\n",
      'c.clj': '(ns c)\n(defn f [] (f))\n',
      'd.clj': '\ufeff(ns d (:use a))\r\n(-> 1 «f|sum») ; é\r\n',
      'e.clj': '(ns e (:require [a :refer [«f|sum»] :rename {«f|sum» g}]))\n(g 1)',
    });
    expect(reply.changes).toEqual({ 'src/a.clj': 5, 'src/b.clj': 6, 'src/d.clj': 1, 'src/e.clj': 2 });
  });

  test('follows platform branches', () =>
    renames({
      'a.cljc': '(ns a)\n#?(:clj (defn «f|sum» [] 1) :cljs (defn «f|sum» [] 2))\n',
      'b.cljs': '(ns b (:require [a]))\n(a/«f|sum»)\n',
    }));

  test('keeps lines aligned, and leaves strings and body indentation', () =>
    renames({
      'a.clj': [
        '(ns a)',
        '(defn «f|sum» [x',
        '«|  »         y]',
        '  («f|sum» {:a "one',
        '    two"',
        '«|  »      ;; note',
        '«|  »      :b («f|sum» 1',
        '«|    »            2)}',
        '«|  »     y)',
        '  («f|sum»',
        '   x y))',
      ].join('\n'),
    }));

  test("takes a record's constructors and imports, and a method's implementations", async () => {
    await renames(
      {
        'a_b.clj': '(ns a-b)\n(defrecord «R|Row» [x])\n[(->«R|Row» 1) (map->«R|Row» {}) («R|Row». 1)]\n',
        'c.clj':
          '(ns c (:require [a-b :as b]) (:import [a_b «R|Row»]))\n(defn g [^«R|Row» r] [a_b.«R|Row» (b/->«R|Row» 1)])\n',
      },
      {},
      { symbol: 'a-b/R', to: 'Row' },
    );
    await renames({
      'a.clj': '(ns a)\n(defprotocol P («f|sum» [x]))\n(extend String P {:«f|sum» (fn [x] (:f x))})\n',
      'c.clj': "(ns c (:use a))\n(defmacro m [] `(reify P (~'«f|sum» [x#])))\n",
      'b.clj': '(ns b (:require [a]))\n(defrecord R [] a/P («f|sum» [x] (a/«f|sum» x)))\n',
    });
  });

  test('lists what is unsure, and what is not code', async () => {
    const reply = await renames(
      {
        'a.clj':
          '(ns a (:require [lib]))\n(defn «f|sum» "See `f`." [])\n(lib/magic «f|sum»)\n[\'f \'a/«f|sum»]\n#_(f)\n;; if f is a word\n',
        'part.clj': '(f)',
      },
      { 'deps.edn': '{:aliases {:run {:exec-fn a/f}}}', 'README.md': 'Call a/f, not a/foo.' },
    );
    const places = (lines) => lines.map((line) => line.split(' ')[0]).sort();
    expect(places(reply['changed-but-unsure'])).toEqual(['src/a.clj:3', 'src/a.clj:4']);
    expect(places(reply['not-changed'])).toEqual([
      'README.md:1',
      'deps.edn:1',
      'src/a.clj:2',
      'src/a.clj:4',
      'src/a.clj:5',
      'src/part.clj:1',
    ]);
  });

  test('lists the uses of a copy that a macro may have made, and a keyword that may name a method', async () => {
    const reply = await renames({
      'a.clj': '(ns a)\n(defprotocol P («f|sum» [x]))',
      'api.clj': '(ns api (:require [a] [lib]))\n(lib/export a/«f|sum»)\n(lib/extend-all a/P {:f str})',
      'user.clj': '(ns user (:require [api]))\n(api/f 1)',
    });
    expect(reply['not-changed'].map((line) => line.split(' ')[0]).sort()).toEqual(['src/api.clj:3', 'src/user.clj:2']);
  });

  test.each([
    ['sum', { 'a.clj': '(ns a) (defn f []) (def sum 1)' }, 'already means a/sum'],
    ['map', { 'a.clj': '(ns a) (defn f [])' }, 'already means clojure.core/map'],
    ['sum', { 'a.clj': '(ns a) (defn f [])', 'b.clj': '(ns b (:use a)) (def sum 1)' }, 'already means b/sum'],
    ['sum', { 'a.clj': '(ns a) (defn f [])\n(fn [sum] (f))' }, 'capture the var at src/a.clj:2'],
    ['sum', { 'a.clj': '(ns a (:require [lib])) (defn f []) (lib/with [sum 1] (f))' }, 'capture'],
    ['g', { 'a.clj': "(ns a) (when-not (resolve 'inc) (defn inc []))" }, 'may mean clojure.core/inc', 'a/inc'],
    ['b/f', { 'a.clj': '(ns a) (defn f [])' }, 'clojure_move'],
    ['nil', { 'a.clj': '(ns a) (defn f [])' }, 'cannot name a var'],
    ['g', { 'a.clj': '(ns a) (defn ff [])' }, 'Did you mean a/ff?'],
    [
      'g',
      {
        'a.clj': '(ns a) (defn f [])',
        'b.cljs': '(ns b) (defn f [])',
        'c.cljc': '(ns c (:require #?(:clj [a :as x] :cljs [b :as x]))) (x/f)',
      },
      'also b/f on another platform',
    ],
  ])('refuses %s in %j', async (to, files, why, symbol = 'a/f') => {
    expect(await refusal('clojure_rename', { symbol, to }, files)).toContain(why);
  });

  test('refuses a name in a form that is too large to analyse', async () => {
    const files = { 'a.clj': `(ns a) (defn f []) (def data [${'1 '.repeat(600_000)} f])` };
    expect(await refusal('clojure_rename', { symbol: 'a/f', to: 'g' }, files)).toContain('limit of 1 MB');
  });

  test('a dry run writes nothing', async () => {
    const files = { 'a.clj': '(ns a) (defn f [])' };
    const { reply, after } = await refactored(
      'clojure_rename',
      { symbol: 'f', to: 'g', dryRun: true, diff: true },
      files,
    );
    expect([after, reply.files[0].diff]).toEqual([files, expect.stringContaining('(defn g [])')]);
  });
});

describe('renaming a namespace', () => {
  const input = { symbol: 'shop.cart', to: 'my-store.basket' };

  test('moves its file, and all that spells it follows', async () => {
    const reply = await changes(
      'clojure_rename',
      input,
      {
        '«shop/cart|my_store/basket».clj':
          '(ns «shop.cart|my-store.basket»)\n(defrecord R [])\n(def k ::id)\n(load "«|/shop/»cart_more")\n',
        'shop/cart_more.clj': "(in-ns '«shop.cart|my-store.basket»)\n",
        'b.clj':
          '(ns b\n  (:require [«shop.cart|my-store.basket» :as c] shop.cart2)\n  (:import («shop.cart|my_store.basket» R)))\n' +
          '[c/k «shop.cart|my-store.basket»/k «shop.cart|my_store.basket».R :«shop.cart|my-store.basket»/id #:«shop.cart|my-store.basket»{:id 1}]\n',
        'c.clj': '(ns c\n  (:require [shop cart2« [cart :as c]|»]«|\n            [my-store.basket :as c]»))\n',
        'shop/cart2.clj': '(ns shop.cart2)\n',
      },
      { 'deps.edn': '{:aliases {:run {:main-opts ["-m" "shop.cart"]}}}' },
    );
    expect(reply['not-changed']).toEqual([expect.stringContaining('deps.edn:1')]);
    expect(reply.notes[0]).toContain('stored data');
  });

  test('keywords that only look like its own stay', async () => {
    const reply = await changes('clojure_rename', input, {
      '«shop/cart|my_store/basket».cljs': '(ns «shop.cart|my-store.basket»)\n:shop.cart/id\n',
    });
    expect(reply['not-changed']).toEqual(['src/my_store/basket.cljs:2 :shop.cart/id']);
  });

  test('is refused for a name that is taken, and leaves no folder after undo', async () => {
    const files = { 'shop/cart.clj': '(ns shop.cart)', 'b.clj': '(ns b)' };
    expect(await refusal('clojure_rename', { ...input, to: 'b' }, files)).toContain('exists already');
    expect(existsSync(join((await refactored('clojure_rename', input, files)).dir, 'src/my_store'))).toBe(false);
  });
});

describe('moving', () => {
  const moves = (symbols, to, files) => changes('clojure_move', { symbols, to }, files);

  test('to a new namespace takes comments and requires along, and puts callers right', () =>
    moves(['s.a/f'], 's.text', {
      's/a.clj':
        '(ns s.a\n  (:require «[clojure.string :as str]|[s.text :as text]»)«\n  (:import java.io.File)|»)\n\n' +
        '«;; Shouts.\n#_:clj-kondo/ignore\n(defn f [x]\n  (str/upper-case (str (File. x) ::k))) ; loud\n\n|»' +
        '(defn g []\n  («|text/»f 1\n«|     »     ))\n',
      's/text.clj':
        '«|(ns s.text\n  (:require [clojure.string :as str])\n  (:import java.io.File))\n\n' +
        ';; Shouts.\n#_:clj-kondo/ignore\n(defn f [x]\n  (str/upper-case (str (File. x) :s.a/k))) ; loud\n»',
      'b.clj': '(ns b\n  (:require «[s.a :as a]|[s.text :as text]»))\n(«a|text»/f 1)\n',
      'c.clj': '(ns c\n  (:require [s.a :refer [«f |»g]]«|\n            [s.text :refer [f]]»))\n(f (g))\n',
    }));

  test('to a namespace that uses it goes above the first use, in its line endings and aliases', () =>
    moves(['a/f'], 'b', {
      'a.clj':
        '(ns a«\n  (:require [clojure.string :as str])|»)\n\n(declare «f |»g)\n\n(def g 1)«\n\n(defn f []\n  (str/trim ""))|»\n',
      'b.clj':
        '(ns b\r\n  (:require «[a]\r\n            |»[clojure.string :as s]))\r\n\r\n(def one 1)«|\r\n\r\n(defn f []\r\n  (s/trim ""))»\r\n\r\n(def two («a/|»f))\r\n',
    }));

  test('what stays is required, and a core name that the destination hides is spelled out', () =>
    moves(['a/f'], 'b', {
      'a.clj': '(ns a)\n\n(def g 1)«\n\n(defn f [m] (get m g))|»\n',
      'b.clj':
        '(ns b\n  (:refer-clojure :exclude [get])«|\n  (:require [a])»)\n\n(defn get [])«|\n\n(defn f [m] (clojure.core/get m a/g))»\n\n(comment 1)\n',
    }));

  test('a record takes its constructors, and its importers follow', () =>
    moves(['s.a/R'], 's.new-b', {
      's/a.clj': '(ns s.a)\n\n«(defrecord R [])\n\n|»(def x 1)\n',
      's/new_b.clj': '«|(ns s.new-b)\n\n(defrecord R [])\n»',
      'c.clj':
        '(ns c\n  (:require «[s.a :as a]|[s.new-b :as new-b]»)\n  (:import «(s.a R)|s.new_b.R»))\n[R («a|new-b»/->R)]\n',
    }));

  test('each platform keeps its own library, and forms that call each other get a declare', () =>
    moves(['a/f', 'a/g'], 'b', {
      'a.cljc':
        '(ns a«\n  (:require #?(:clj [x :as l] :cljs [y :as l]))|»)«\n\n(declare g)\n\n(defn f [] (g))\n\n(defn g [] (l/h f))|»\n',
      'b.cljc':
        '«|(ns b\n  (:require #?(:clj [x :as l])\n            #?(:cljs [y :as l])))\n\n(declare g)\n\n(defn f [] (g))\n\n(defn g [] (l/h f))\n»',
    }));

  test('only ClojureScript reads the clause that requires macros', () =>
    moves(['a/f'], 'b', {
      'a.cljc':
        '(ns a«\n  #?(:cljs (:require-macros [x.m :as m] [x.n :as n]))|»)«\n\n(defn f [] #?(:cljs (m/x (n/y))))|»\n',
      'b.cljc':
        '«|(ns b\n  #?(:cljs (:require-macros [x.m :as m]\n                            [x.n :as n])))\n\n(defn f [] #?(:cljs (m/x (n/y))))\n»',
    }));

  test('a name of the core is excluded, and a private multimethod takes its methods', () =>
    moves(['a/format', 'a/show'], 'b', {
      'a.cljc':
        '(ns a\n  (:refer-clojure :exclude [format]))\n\n(def x #?(:default 1))«\n\n(defmulti ^:private show :k)\n\n(defmethod show 1 [_])\n\n(defn format [] (show 1))|»\n',
      'b.cljc':
        '«|(ns b\n  (:refer-clojure :exclude [format]))\n\n(defmulti ^:private show :k)\n\n(defmethod show 1 [_])\n\n(defn format [] (show 1))\n»',
    }));

  test('a require that is there for its effects stays', () =>
    moves(['a/f'], 'b', {
      'a.clj': '(ns a)\n\n«(def f 1)\n\n|»(defmethod print-method :x [_ _])\n',
      'b.clj': '«|(ns b)\n\n(def f 1)\n»',
      'c.clj': '(ns c\n  (:require [a]«|\n            [b]»))\n«a|b»/f\n',
    }));

  test.each([
    ['(ns a) (defn- i []) (defn- h [] (i)) (defn f [] (h))', 'private helpers behind in a: h, i'],
    ['(ns a) (defn- f []) (defn g [] (f))', 'used outside it by g'],
    ['(ns a) (def i 1) (def h i) (defn f [] h) (defn g [] (f))', 'b → a → b. The forms need h, i of a'],
    ['(ns a) (let [x 1] (def f x) (def g x))', 'also defines g'],
    ['(ns a) (deftype f []) (defn ->f [])', 'Another form also defines ->f'],
    ['(ns a) (defn f [] (made-by-a-macro))', 'no definition that can be seen'],
  ])('is refused in %s', async (text, why) => {
    expect(await refusal('clojure_move', { symbols: ['a/f'], to: 'b' }, { 'a.clj': text })).toContain(why);
  });

  test('is refused where the name is taken, or the platform differs', async () => {
    const input = { symbols: ['a/f'], to: 'b' };
    expect(
      await refusal('clojure_move', input, { 'a.clj': '(ns a) (def f 1)', 'b.clj': '(ns b) (def f 2)' }),
    ).toContain('already means b/f');
    expect(await refusal('clojure_move', input, { 'a.clj': '(ns a) (def f 1)', 'b.cljs': '(ns b)' })).toContain(
      'one .clj file',
    );
  });
});
