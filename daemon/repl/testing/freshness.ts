// What the REPL has that a new process, loading only the tests and what they require, would lack.
import { CORE, type Usage } from '../../clojure/analysis/facts';
import { requiredNamespaces } from '../../clojure/analysis/usages';
import { isAtLoad, type SourceForm } from '../reload/forms';
import type { Trouble } from '../reload/outcome';
import type { Source } from '../reload/source';
import type { Sources } from '../reload/sources';

interface Habits {
  /** It may load namespaces that only running it would show. */
  loadsDynamically: boolean;
  /** Vars that it names in full, and not through an alias. */
  spelledOut: { usage: Usage; form: SourceForm }[];
  /** The namespaces of its symbols, keywords and requires. */
  named: Set<string>;
  extensible: string[];
  /** Multimethods and protocols that it extends from inside a function or macro. */
  extendedIndirectly: string[];
}

const LOADERS = new Set(['require', 'requiring-resolve', 'use', 'load', 'load-file']);
const known = new WeakMap<Source, Habits>();

function habitsOf(source: Source): Habits {
  if (known.has(source)) return known.get(source)!;
  const habits: Habits = {
    loadsDynamically: false,
    spelledOut: [],
    named: new Set(),
    extensible: [],
    extendedIndirectly: [],
  };
  for (const form of source.forms) {
    const { usages, definitions, extensions, requires } = form.facts;
    for (const { namespace, site } of [...usages, ...requires]) if (!site.inComment) habits.named.add(namespace);
    for (const usage of usages) {
      const { kind, namespace, name, via, site } = usage;
      if (kind !== 'var' || site.inComment) continue;
      if (form.kind !== 'header' && ((namespace === CORE && LOADERS.has(name)) || name === 'load-namespaces'))
        habits.loadsDynamically = true;
      if (via === 'full' && site.quoting === 'none' && namespace !== source.name)
        habits.spelledOut.push({ usage, form });
      const isPlainTarget =
        /^(defmethod|extend)/.test(usages[0]!.name) &&
        extensions.some(({ target }) => target.start === usage.start && isAtLoad(target));
      const isInsideMacro = usage.role === 'value' && form.kind === 'effect' && isAtLoad(usage);
      const isInline = extensions.some(
        ({ target, definer }) => target.start === usage.start && !/extend|defmethod/.test(definer),
      );
      const extendsHere =
        extensions.length > 0 || site.quoting === 'syntax-quote' || /extend|addMethod/.test(form.facts.source);
      if (!isPlainTarget && !isInline && usage.role !== 'call' && (extendsHere || isInsideMacro))
        habits.extendedIndirectly.push(name);
    }
    for (const { kind, name } of definitions.filter(isAtLoad))
      if (kind === 'multimethod' || kind === 'protocol') habits.extensible.push(`${source.name}/${name}`);
  }
  known.set(source, habits);
  return habits;
}

/** The multimethods and protocols of which we know every method that these sources make. */
export function guardedIn(required: Source[]): string[] {
  const habits = required.map(habitsOf);
  if (habits.some(({ loadsDynamically }) => loadsDynamically)) return [];
  const unsure = new Set(habits.flatMap(({ extendedIndirectly }) => extendedIndirectly));
  return habits.flatMap(({ extensible }) => extensible).filter((key) => !unsure.has(key.slice(key.indexOf('/') + 1)));
}

/** The namespaces that these sources name, if any of them can load one as it runs, and what those name in turn. */
export function lazilyLoaded(sources: Sources, required: Source[]): string[] {
  if (!required.some((source) => habitsOf(source).loadsDynamically)) return [];
  const reached = new Set(required);
  for (const source of reached) {
    for (const name of habitsOf(source).named) if (sources.get(name)) reached.add(sources.get(name)!);
  }
  return [...reached].slice(required.length).map(({ name }) => name);
}

/** What Clojure on the JVM has loaded by the time that clojure.test is there. */
const PRELOADED =
  /^clojure\.(core(\.protocols|\.server)?|edn|instant|java\.io|main|spec\.(gen\.)?alpha|stacktrace|string|template|test|uuid|walk)$/;

/** Whether requiring the libraries may load this one. One whose source we lack may load anything. */
function mayLoad({ index }: Sources, libraries: Iterable<string>, wanted: string): boolean {
  const reached = new Set(libraries);
  for (const name of reached) {
    if (PRELOADED.test(name)) continue;
    const files = index.dependencies.filesOf(name);
    if (name === wanted || files.length === 0) return true;
    const analyses = files.flatMap((file) => file.analyses).filter(({ platform }) => platform === 'clj');
    for (const other of analyses.flatMap(requiredNamespaces)) reached.add(other);
  }
  return false;
}

/** Code that uses a namespace which nothing has loaded by then. `required` is in load order. */
export function unrequiredUses(sources: Sources, required: Source[]): Map<string, Trouble> {
  const troubles = new Map<string, Trouble>();
  const [loaded, libraries] = [new Set<string>(), new Set<string>()];
  // Other platforms have their libraries built in, and a `user` namespace may load any.
  const knowsLibraries = sources.setting.platform === 'clj' && !sources.get('user');
  const isMissing = (name: string): boolean =>
    sources.get(name)
      ? !loaded.has(name)
      : knowsLibraries &&
        !PRELOADED.test(name) &&
        !libraries.has(name) &&
        sources.index.dependencies.filesOf(name).length > 0 &&
        !mayLoad(sources, libraries, name);
  for (const source of required) {
    const { loadsDynamically, spelledOut } = habitsOf(source);
    if (loadsDynamically) break;
    for (const name of source.requires) if (!sources.get(name)) libraries.add(name);
    const missing = [...new Set(spelledOut.map(({ usage }) => usage.namespace))].filter(isMissing);
    const use = spelledOut.find(
      ({ usage, form }) => missing.includes(usage.namespace) && !sources.index.resolver(form.path).isUnsure(usage),
    );
    loaded.add(source.name);
    if (!use) continue;
    const { usage, form } = use;
    const message = `${usage.written} is used, but nothing has required ${usage.namespace}. It would not compile in a new process.`;
    troubles.set(source.name, { path: form.path, line: form.line, message });
  }
  return troubles;
}
