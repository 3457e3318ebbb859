// What a name that an agent gives may mean.
import { Failure } from '../../../protocol/failure';
import type { Context, Usage, VarName } from '../../clojure/analysis/facts';
import { canonical, endsInClassName, keywordMeaning, symbolMeaning } from '../../clojure/analysis/names';
import { standardNamespaces } from '../../clojure/analysis/standard';
import { usagesIn } from '../../clojure/analysis/usages';
import { nearest } from '../../clojure/check/spelling';
import { splitName } from '../../clojure/syntax/tree';
import type { Slices } from '../../support/slices';
import type { ProjectIndex } from '../model/project-index';

/** A namespace has its name in both fields. A record or type of Clojure's is a `var`. */
export interface Subject extends VarName {
  kind: Usage['kind'];
}

const MAX_SUGGESTIONS = 8;

export function spelled({ kind, namespace, name }: Subject): string {
  if (kind === 'namespace') return name;
  if (kind === 'class') return `${namespace}.${name}`;
  return `${kind === 'keyword' ? ':' : ''}${namespace && `${namespace}/`}${name}`;
}

const namespaceSubject = (name: string): Subject => ({ kind: 'namespace', namespace: name, name });

const distinct = (subjects: Subject[]): Subject[] => [...new Map(subjects.map((one) => [spelled(one), one])).values()];

export function subjectOf(index: ProjectIndex, path: string, usage: Usage): Subject {
  const { namespace, name, definition } = index.resolver(path).resolve(usage);
  return { kind: definition ? 'var' : usage.kind, namespace, name };
}

const isNamespace = (index: ProjectIndex, name: string): boolean =>
  index.filesOf(name).length > 0 ||
  index.dependentsOf(name).length > 0 ||
  index.dependencies.has(name) ||
  standardNamespaces().includes(name);

/** What the name means in one context, if anything that is known. */
function meaningIn(index: ProjectIndex, written: string, path: string, context: Context): Subject[] {
  if (written.startsWith(':')) return [keywordMeaning(written, context)];
  const meaning = symbolMeaning(written, context);
  const resolved = index.resolver(path).resolveSymbol(written, context);
  if (!meaning || !resolved) return [];
  const { namespace, name, definition } = resolved;
  const isGuess = !definition && (meaning.via === 'own' || (meaning.via === 'full' && meaning.kind === 'class'));
  if (!isGuess) return [{ kind: definition ? 'var' : meaning.kind, namespace, name }];
  const aliased = context.aliases.get(written);
  return aliased === undefined ? [] : [namespaceSubject(aliased)];
}

/** What the name means to code in a namespace. Empty if that has no file, or does not know the name. */
export function subjectsIn(index: ProjectIndex, written: string, namespace: string): Subject[] {
  const meanings = index.filesAnywhere(namespace).flatMap(({ path, analyses }) =>
    analyses.flatMap(({ context, forms }) => {
      const own = forms.findLast(({ facts }) => facts.after.namespace === namespace)?.facts.after ?? context;
      return meaningIn(index, written, path, own);
    }),
  );
  return distinct(meanings);
}

const bareNameOf = (written: string): string => splitName(written.replace(/^::?/, '')).name;

async function definedAs(index: ProjectIndex, name: string, slices: Slices): Promise<Subject[]> {
  const found: Subject[] = [];
  for (const { analyses } of index.files) {
    if (slices.isOver) await slices.next();
    for (const { namespace } of analyses.flatMap((one) => one.definitionsNamed(name)))
      found.push({ kind: 'var', namespace, name });
  }
  return found;
}

/** What the usages of a name that pass `keep` mean, wherever they stand. */
async function usedAs(
  index: ProjectIndex,
  name: string,
  keep: (usage: Usage) => boolean,
  slices: Slices,
): Promise<Subject[]> {
  const found = new Map<string, Subject>();
  for (const { path, text, analyses } of index.files) {
    if (slices.isOver) await slices.next();
    if (!text.includes(name)) continue;
    for (const analysis of analyses) {
      const registered = analysis.definitions.filter((one) => one.kind === 'registration' && one.name === name);
      const asUsages = registered.map(({ namespace, nameSpan }) => {
        return { kind: 'keyword', namespace, name, written: text.slice(nameSpan.start, nameSpan.end) } as Usage;
      });
      const subjects = [
        ...usagesIn(analysis, (usage) => usage.name === name && keep(usage)).map((one) => subjectOf(index, path, one)),
        ...asUsages.filter(keep),
      ];
      for (const subject of subjects) found.set(spelled(subject), subject);
    }
  }
  return [...found.values()];
}

const aliasedAs = (index: ProjectIndex, alias: string): string[] =>
  index.files.flatMap(({ analyses }) => analyses.flatMap(({ context }) => context.aliases.get(alias) ?? []));

/** A method, a static member or a JavaScript global. Only running code knows what they mean. */
export function isHostName(index: ProjectIndex, written: string): boolean {
  const { qualifier } = splitName(written);
  const isHosts = written[0] !== ':' && (qualifier === 'js' || endsInClassName(qualifier));
  return /^\.[^.]/.test(written) || (isHosts && aliasedAs(index, qualifier).length === 0);
}

async function keywordsAnywhere(index: ProjectIndex, written: string, slices: Slices): Promise<Subject[]> {
  const { qualifier, name } = splitName(written.replace(/^::?/, ''));
  const keyword = (namespace: string): Subject => ({ kind: 'keyword', namespace, name });
  if (!written.startsWith('::')) return [keyword(qualifier)];
  if (qualifier) return (isNamespace(index, qualifier) ? [qualifier] : aliasedAs(index, qualifier)).map(keyword);
  return usedAs(index, name, (usage) => usage.kind === 'keyword' && usage.written === written, slices);
}

function qualifiedAnywhere(index: ProjectIndex, qualifier: string, name: string): Subject[] {
  const aliased = aliasedAs(index, qualifier).map(canonical);
  const namespaces = isNamespace(index, qualifier) || aliased.length === 0 ? [canonical(qualifier)] : aliased;
  const vars = distinct(namespaces.map((namespace) => ({ kind: 'var', namespace, name })));
  const isDefined = ({ namespace }: Subject): boolean =>
    index
      .filesAnywhere(namespace)
      .some(({ analyses }) => analyses.some((one) => one.definitionsNamed(name).length > 0));
  return vars.length > 1 && vars.some(isDefined) ? vars.filter(isDefined) : vars;
}

async function bareAnywhere(index: ProjectIndex, written: string, slices: Slices): Promise<Subject[]> {
  const known = [
    ...(await definedAs(index, written, slices)),
    ...(isNamespace(index, written) ? [namespaceSubject(written)] : []),
  ];
  if (known.length > 0) return known;
  const dot = written.lastIndexOf('.');
  const name = written.slice(dot + 1);
  const inPackage = (namespace: string): boolean =>
    dot < 0 || namespace.replaceAll('-', '_') === written.slice(0, dot).replaceAll('-', '_');
  const types = (await definedAs(index, name, slices)).filter(({ namespace }) => inPackage(namespace));
  if (types.length > 0) return types;
  const isForeign = ({ kind, via, namespace }: Usage): boolean =>
    kind !== 'keyword' && via !== 'own' && inPackage(namespace);
  const used = await usedAs(index, name, isForeign, slices);
  if (used.length > 0) return used;
  // What is left of a definition that is gone, or that a macro makes.
  const undefinedUses = await usedAs(index, written, ({ kind }) => kind === 'var', slices);
  return undefinedUses.length > 0 ? undefinedUses : aliasedAs(index, written).map(namespaceSubject);
}

/** All that the name may mean somewhere in the project: the project's own definitions, or else what its code uses. */
export async function subjectsAnywhere(index: ProjectIndex, written: string, slices: Slices): Promise<Subject[]> {
  if (written.startsWith(':')) return distinct(await keywordsAnywhere(index, written, slices));
  const { qualifier, name } = splitName(written);
  return qualifier ? qualifiedAnywhere(index, qualifier, name) : distinct(await bareAnywhere(index, written, slices));
}

export function unknownNamespace(index: ProjectIndex, namespace: string): Failure {
  const near = nearest(namespace, index.namespaces);
  return new Failure(
    `No file of the project has the namespace ${namespace}.`,
    near ? `Did you mean ${near}?` : 'clojure_find with no arguments lists the namespaces.',
  );
}

/** Names like one that was not found: the same in other namespaces, or one that is spelled nearly so. */
export async function namesLike(index: ProjectIndex, written: string, slices: Slices): Promise<string[]> {
  const name = bareNameOf(written);
  let like = written.startsWith(':')
    ? await usedAs(index, name, ({ kind }) => kind === 'keyword', slices)
    : await definedAs(index, name, slices);
  if (like.length === 0 && !written.startsWith(':')) {
    const names = index.files.flatMap(({ analyses }) => analyses.flatMap((one) => [...one.definedNames()]));
    const [nearName, nearNamespace] = [nearest(name, names), nearest(written, index.namespaces)];
    like = nearNamespace ? [namespaceSubject(nearNamespace)] : nearName ? await definedAs(index, nearName, slices) : [];
  }
  const spellings = distinct(like).map(spelled);
  return spellings.filter((other) => other !== written).slice(0, MAX_SUGGESTIONS);
}
