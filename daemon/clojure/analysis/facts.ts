/** What analysis says about a file. None of it ever changes. */
import type { Span } from '../syntax/scanner';

/** Which branch of a reader conditional is read. `other` stands for every further dialect, and is never checked. */
export type Platform = 'clj' | 'cljs' | 'bb' | 'other';

/** The core namespace has this name on every platform, so `cljs.core/map` is `clojure.core/map`. */
export const CORE = 'clojure.core';

/** What the file's names mean at some point: the effect of the `ns`, `require` and `alias` forms so far. */
export interface Context {
  platform: Platform;
  /** `user` before any `ns` form. */
  namespace: string;
  /** Alias to namespace. A JavaScript module is named by its string, quotes included. */
  aliases: ReadonlyMap<string, string>;
  /** By the name that is used here, which `:rename` may have changed. */
  refers: ReadonlyMap<string, VarName>;
  /** Namespaces that are referred whole, by `:refer :all` or `:use`. */
  referredWhole: readonly { namespace: string; except: ReadonlySet<string> }[];
  /** Class name to package. */
  imports: ReadonlyMap<string, string>;
  /** Core names that are excluded, or that the namespace has defined for itself. */
  hiddenCore: ReadonlySet<string>;
  /** The context that the file left for this namespace, and may return to. */
  previous?: Context;
}

export interface VarName {
  namespace: string;
  name: string;
}

/** The locals in scope, innermost first. */
export interface Local {
  name: string;
  outer: Local | undefined;
}

/** The circumstances of a piece of code. Neighbours share one. */
export interface Site {
  context: Context;
  locals: Local | undefined;
  /** `when-called` is a function's, method's or test's body. `either` is a closure that loading makes, and may call. */
  runs: 'at-load' | 'when-called' | 'either';
  quoting: 'none' | 'quote' | 'syntax-quote';
  inComment: boolean;
  /** Known not to be plain code: inside a broken form, or a macro such as `core.match/match`. */
  opaque: boolean;
  /** The `head` of an `is` may be an assertion that is no var. Code that `throws` on purpose may be wrong on purpose. */
  assertion: 'none' | 'head' | 'throws';
  /**
   * The innermost call around this whose head may be a macro that the table lacks. Its own site leads further out.
   * Only `Resolver.isUnsure` can tell, as the head may be defined in another file. Its span is relative to its form.
   */
  within: Usage | undefined;
}

/** The span is the whole token; `nameSpan` and `qualifierSpan` give its parts. */
export interface Usage extends Span, VarName {
  /**
   * Never a local. A `class` has its package as its `namespace`, as Java spells it (`my_app.core`). A record that is
   * named in its own namespace, or in ClojureScript, is a `var`. A `namespace` has its name in both fields.
   * A keyword's `name` has no colon, and its `namespace` may be empty.
   */
  kind: 'var' | 'keyword' | 'namespace' | 'class';
  /** The token: `cart/total`, `::cart/id`, `Order.`, or `id` in `{::keys [id]}`. */
  written: string;
  /**
   * How `namespace` was found. For a var that is `own`, `core` or `full`, it is only what this file can tell:
   * `Resolver.resolve` also knows the namespaces that are referred whole, and the namespace's other files.
   */
  via: 'alias' | 'full' | 'refer' | 'core' | 'own';
  /**
   * `libspec` is a name in a require or import, `binding` a key in a destructuring map, and `implementation` a
   * protocol method's name where a type implements it, which is always written bare.
   */
  role: 'value' | 'call' | 'var-quote' | 'hint' | 'libspec' | 'binding' | 'implementation';
  /** A call's number of arguments, with the one that a threading macro adds. Unknown after a `~@`. */
  arity: number | undefined;
  site: Site;
}

export interface Arity {
  /** The number of parameters before any `&`. */
  fixed: number;
  variadic: boolean;
  /** The parameter vector as written; empty for the standard library. */
  parameters: string;
}

/** The span is the defining form. One form may define several names, as `defrecord` does. */
export interface Definition extends Span, VarName {
  /**
   * A `registration` is named by a keyword, as in `s/def` or `reg-event-fx`, and is no var. A `guess` is the name after
   * a head that starts with `def` and is not in the table.
   */
  kind:
    | 'var'
    | 'function'
    | 'macro'
    | 'multimethod'
    | 'protocol'
    | 'protocol-method'
    | 'record'
    | 'type'
    | 'constructor'
    | 'test'
    | 'declare'
    | 'registration'
    | 'guess';
  /** The name's token. For `->Order` and `map->Order` it is that of `Order`. */
  nameSpan: Span;
  /** The resolved head: `clojure.core/defonce`. */
  definer: string;
  /** The protocol of a method, or the record or type of a constructor. */
  owner?: string;
  /** Only where they are certain. */
  arities?: Arity[];
  isPrivate: boolean;
  isDynamic: boolean;
  /** `^:const`, `:inline` or `definline`: callers hold a copy. */
  isInlined: boolean;
  doc?: string;
  site: Site;
}

/** A `defmethod`, or one protocol that one type implements: in a record, a `reify` or an `extend` form. */
export interface Extension extends Span {
  kind: 'method' | 'protocol';
  /** The resolved head: `clojure.core/extend-type`. */
  definer: string;
  /** The multimethod, protocol or interface. It is also among the usages. */
  target: Usage;
  /** The dispatch value or the type, as written. Empty for a `reify`. */
  dispatch: string;
}

/** One library of an `ns` clause or of a call of `require`, `use` or `alias`. The span is its libspec. */
export interface Require extends Span {
  /** A JavaScript module is named by its string, quotes included. */
  namespace: string;
  /** In a prefix list, this is only the last part of the name. */
  nameSpan: Span;
  /** The `shop` of `[shop cart stock]`. */
  prefix?: Span & { name: string };
  alias?: Span & { name: string };
  /** `as` differs from `name` after a `:rename`. */
  refers: (Span & { name: string; as: string })[];
  refersAll: boolean;
  /** False for `:as-alias` and `alias`. */
  loads: boolean;
  /** From `:require-macros` or `:use-macros`. */
  forMacros: boolean;
  inNsForm: boolean;
  site: Site;
}

/** The span is the class's name. */
export interface Import extends Span {
  package: string;
  name: string;
  packageSpan: Span;
}

/** `(load "impl")` or `(load-file "dev/setup.clj")`. The span is the string. */
export interface Load extends Span {
  kind: 'load' | 'load-file';
  path: string;
  site: Site;
}

/** An `ns` or `in-ns` form outside any comment. The span is the form. */
export interface NamespaceForm extends Span {
  kind: 'ns' | 'in-ns';
  name: string;
  nameSpan: Span;
  doc?: string;
}

export interface Facts {
  namespaces: readonly NamespaceForm[];
  requires: readonly Require[];
  imports: readonly Import[];
  loads: readonly Load[];
  definitions: readonly Definition[];
  extensions: readonly Extension[];
}

/** One top-level form's facts. **Their offsets count from the form's start**, so they stay valid when it moves. */
export interface FormFacts extends Facts {
  source: string;
  isBroken: boolean;
  /** It is over 1 MB, so only its start is analysed, as opaque. */
  isPartial: boolean;
  usages: readonly Usage[];
  before: Context;
  after: Context;
}

/** `facts` is the same object as in the previous analysis while the form's text and context are unchanged. */
export interface AnalysedForm extends Span {
  facts: FormFacts;
}

/** Offsets count from the start of the text. Usages are many, so they stay with their forms: see `usagesIn`. */
export interface Analysis extends Facts {
  platform: Platform;
  text: string;
  /** The first `ns` form, or else the first `in-ns`. */
  namespace: NamespaceForm | undefined;
  /** Without the discarded ones. */
  forms: readonly AnalysedForm[];
  /** As it is at the end of the file. */
  context: Context;
  lintAs: LintAs;
  /** Of vars and types, and so without registrations. */
  definedNames(): Iterable<string>;
  definitionsNamed(name: string): Definition[];
}

/** clj-kondo's `:lint-as`: a macro's full name, to that of one that it is written like. */
export type LintAs = ReadonlyMap<string, string>;
