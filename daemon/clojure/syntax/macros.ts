/** The one table of what binds and what defines. A standard macro that is not here takes plain code, as `when` does. */

/**
 * How a macro's arguments are written. Most shapes are named after the macro that has them. `code` takes expressions,
 * `opaque` a language of its own, and `registration` a keyword that it defines and then expressions.
 */
export type MacroShape = keyof typeof SHAPES;

/** Each group lists names, under the namespace that was last given. `cljs.` namespaces count as `clojure.` ones. */
const SHAPES = {
  code: `clojure.core/if do recur new throw monitor-enter monitor-exit
    clojure.core.async/go thread io-thread  clojure.core.async.macros/go  clojure.core.async.interop/<p!
    clojure.tools.logging/trace debug info warn error fatal tracef debugf infof warnf errorf fatalf log logf spy
    taoensso.timbre/trace debug info warn error fatal tracef debugf infof warnf errorf fatalf spy
    promesa.core/do do! future  manifold.deferred/future  reagent.ratom/reaction run!  reagent.core/reaction
    hiccup.core/html  hiccup2.core/html  hiccup.page/html5  compojure.core/routes`,
  opaque: `clojure.core/gen-class gen-interface js* js-arguments exists? case* deftype* reify* import* letfn* defrecord*
    require-global refer-global js-in js-delete simple-benchmark
    clojure.repl/doc dir source  clojure.pprint/pprint-logical-block
    clojure.core.async/alt! alt!!  clojure.core.async.macros/alt!  clojure.core.match/match matchm matchv match-let`,
  quote: 'clojure.core/quote',
  var: 'clojure.core/var',
  comment: 'clojure.core/comment',
  try: 'clojure.core/try',
  case: 'clojure.core/case',
  'set!': 'clojure.core/set!',
  '.': 'clojure.core/.',
  '..': 'clojure.core/..',
  'proxy-super': 'clojure.core/proxy-super memfn',
  '->': 'clojure.core/-> some->  promesa.core/->',
  '->>': 'clojure.core/->> some->>  promesa.core/->>',
  'cond->': 'clojure.core/cond->',
  'cond->>': 'clojure.core/cond->>',
  doto: 'clojure.core/doto',
  'as->': 'clojure.core/as->',
  is: 'clojure.test/is',
  are: 'clojure.test/are  clojure.template/do-template',

  let: `clojure.core/let let* loop loop* when-let when-some when-first with-open with-local-vars dotimes for doseq
    clojure.core.async/go-loop  clojure.core.async.macros/go-loop  clojure.test.check.properties/for-all
    clojure.test.check.generators/let  promesa.core/let plet loop doseq  manifold.deferred/let-flow loop
    nbb.core/let  shadow.cljs.modern/js-await`,
  'with-let': 'reagent.core/with-let',
  'if-let': 'clojure.core/if-let if-some',
  'with-transaction': `next.jdbc/with-transaction with-transaction+options
    clojure.java.jdbc/with-db-transaction with-db-connection with-db-metadata`,
  binding: 'clojure.core/binding with-redefs',
  'this-as': 'clojure.core/this-as  clojure.test/async',
  amap: 'clojure.core/amap areduce',
  fn: 'clojure.core/fn fn* bound-fn  schema.core/fn',
  letfn: 'clojure.core/letfn',
  route: 'compojure.core/GET POST PUT DELETE PATCH HEAD OPTIONS ANY context',

  def: `clojure.core/def defonce goog-define defstruct  schema.core/def defschema  compojure.core/defroutes
    mount.core/defstate`,
  defn: `clojure.core/defn defn- definline  schema.core/defn  malli.experimental/defn`,
  defmacro: 'clojure.core/defmacro',
  defmulti: 'clojure.core/defmulti',
  defmethod: 'clojure.core/defmethod  schema.core/defmethod',
  declare: 'clojure.core/declare',
  deftest: 'clojure.test/deftest deftest-  clojure.test.check.clojure-test/defspec',
  defprotocol: 'clojure.core/defprotocol  potemkin/defprotocol+  schema.core/defprotocol',
  definterface: 'clojure.core/definterface',
  defrecord: 'clojure.core/defrecord  schema.core/defrecord  potemkin/defrecord+',
  deftype: 'clojure.core/deftype  potemkin/deftype+',
  reify: 'clojure.core/reify',
  proxy: 'clojure.core/proxy',
  'extend-type': 'clojure.core/extend-type specify specify!',
  'extend-protocol': 'clojure.core/extend-protocol',
  extend: 'clojure.core/extend',
  'import-vars': 'potemkin/import-vars  potemkin.namespaces/import-vars',
  fdef: 'clojure.spec.alpha/fdef',
  registration: `clojure.spec.alpha/def
    re-frame.core/reg-event-db reg-event-fx reg-event-ctx reg-sub reg-sub-raw reg-fx reg-cofx`,

  ns: 'clojure.core/ns',
  'in-ns': 'clojure.core/in-ns',
  require: 'clojure.core/require require-macros use use-macros',
  refer: 'clojure.core/refer',
  'refer-clojure': 'clojure.core/refer-clojure',
  alias: 'clojure.core/alias',
  import: 'clojure.core/import',
  load: 'clojure.core/load load-file',
};

const DEFINING: ReadonlySet<MacroShape | undefined> = new Set<MacroShape>([
  ...(['def', 'defn', 'defmacro', 'defmulti', 'defmethod', 'deftest', 'defprotocol', 'definterface'] as const),
  ...(['defrecord', 'deftype', 'extend-type', 'extend-protocol', 'fdef', 'registration', 'ns'] as const),
]);

const byNamespace = new Map<string, Map<string, MacroShape>>();
const byName = new Map<string, MacroShape>();
for (const [shape, names] of Object.entries(SHAPES) as [MacroShape, string][]) {
  let namespace = '';
  for (const word of names.split(/\s+/)) {
    const name = word.slice(word.indexOf('/') + 1);
    if (name !== word) namespace = word.slice(0, -name.length - 1);
    byNamespace.set(namespace, (byNamespace.get(namespace) ?? new Map<string, MacroShape>()).set(name, shape));
    if (namespace === 'clojure.core' || !byName.has(name)) byName.set(name, shape);
  }
}

/** ClojureScript's twin of a standard namespace goes by the JVM's name. */
export const jvmName = (namespace: string): string =>
  namespace.startsWith('cljs.') ? `clojure.${namespace.slice(5)}` : namespace;

export const shapeIn = (namespace: string, name: string): MacroShape | undefined =>
  byNamespace.get(jvmName(namespace))?.get(name);

const bareName = (head: string): string => head.slice(head.indexOf('/') + 1);

/** The shape of a full name, such as `clojure.core/let`. */
export const shapeOf = (name: string): MacroShape | undefined =>
  shapeIn(name.slice(0, name.indexOf('/')), bareName(name));

/** The likely shape of a head as it is written, such as `s/defn`, where the file's aliases are not known. */
export const shapeOfWritten = (head: string): MacroShape | undefined => byName.get(bareName(head));

/** By convention a macro whose name starts with `def` defines its first argument. */
export const looksDefining = (name: string): boolean => /^>?def(?!ault|er(?:$|red|-)|late)/.test(name);

/** Whether a head, as it is written, registers something under the keyword that follows it. */
export const isRegistration = (head: string): boolean => /^(?:reg-|def$)/.test(bareName(head));

/** Whether a form with this head, as it is written, goes by the name that follows the head. */
export const definesName = (head: string): boolean =>
  DEFINING.has(shapeOfWritten(head)) || looksDefining(bareName(head));
