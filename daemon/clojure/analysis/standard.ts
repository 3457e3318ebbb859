/** What the language's own namespaces define. `bin/dev/standard-vars.ts` writes the table from real runtimes. */
import { jvmName } from '../syntax/macros';
import { type Arity, CORE, type Platform } from './facts';
import { CLOJURESCRIPT_ONLY } from './standard-cljs';
import generated from './standard-vars.json';

export interface StandardVar {
  isMacro: boolean;
  arities?: Arity[];
}

type Table = Map<string, Map<string, StandardVar>>;
/** For each namespace, a signature such as `macro 1,2+`, and the names that have it. */
type Listing = Record<string, Record<string, string>>;

export const SPECIAL_FORMS = new Set(
  `def if do let* letfn* loop* fn* recur quote var throw try catch finally new set! . & monitor-enter monitor-exit
   case* deftype* reify* import* js* defrecord* in-ns`.split(/\s+/),
);

const readArity = (written: string): Arity => ({
  fixed: parseInt(written),
  variadic: written.endsWith('+'),
  parameters: '',
});

function readTable(...listings: Listing[]): Table {
  const table: Table = new Map();
  for (const [namespace, groups] of listings.flatMap((listing) => Object.entries(listing))) {
    const vars = table.get(namespace) ?? new Map<string, StandardVar>();
    table.set(namespace, vars);
    for (const [signature, names] of Object.entries(groups)) {
      const [kind, arities] = signature.split(' ');
      const facts = { isMacro: kind === 'macro', arities: arities?.split(',').map(readArity) };
      for (const name of names.split(/\s+/)) vars.set(name, facts);
    }
  }
  return table;
}

/** ClojureScript's libraries follow the JVM's. Where the arities differ, a call may have those of either. */
function clojureScriptTable(jvm: Table): Table {
  const table = readTable({ ...generated.jvm, [CORE]: {} }, generated.nbb, CLOJURESCRIPT_ONLY);
  for (const [namespace, vars] of table) {
    if (namespace.startsWith('clojure.java.')) table.delete(namespace);
    for (const [name, { isMacro, arities }] of vars) {
      const twin = jvm.get(namespace)?.get(name)?.arities;
      if (twin) vars.set(name, { isMacro, arities: [...twin, ...(arities ?? [])] });
    }
  }
  return table;
}

const JVM = readTable(generated.jvm);
const CLOJURESCRIPT = clojureScriptTable(JVM);

export const standardVars = (namespace: string, platform: Platform): ReadonlyMap<string, StandardVar> | undefined =>
  platform === 'cljs' ? CLOJURESCRIPT.get(jvmName(namespace)) : JVM.get(namespace);

export const standardVar = (namespace: string, name: string, platform: Platform): StandardVar | undefined =>
  standardVars(namespace, platform)?.get(name);

export const standardNamespaces = (): string[] => [...JVM.keys()];

/** The classes that every JVM namespace has. */
export const isDefaultImport = (name: string): boolean => JVM.get('java.lang')!.has(name);

export const acceptsArity = (arities: readonly Arity[], count: number): boolean =>
  arities.some(({ fixed, variadic }) => count === fixed || (variadic && count > fixed));
