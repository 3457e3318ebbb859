/** Puts a file's ns form right: adds what its code has come to need, and removes what it no longer uses. */
import { analyseFile } from '../analysis/analyse';
import type { Analysis, Platform, Usage } from '../analysis/facts';
import { usagesIn } from '../analysis/usages';
import { withoutItem } from '../edit/items';
import { nsFormOf } from '../edit/libspecs';
import { withLibspec, withoutLibspec, withoutReferred } from '../edit/requires';
import { formsIn, type Node, pathTo } from '../syntax/tree';
import type { Codebase, CodeFile } from './codebase';

export interface Need {
  platform: Platform;
  clause: ':require' | ':require-macros' | ':import';
  /** A libspec, or a class's full name. */
  spec: string;
}

/** The spec, in a reader conditional unless all of the file's platforms need it. */
function forPlatforms(spec: string, needing: Platform[], platforms: Platform[]): string {
  const lacking = platforms.filter((platform) => !needing.includes(platform));
  if (lacking.length === 0) return spec;
  if (needing.includes('other'))
    return `#?@(${lacking.map((platform) => `:${platform} []`).join(' ')} :default [${spec}])`;
  // Babashka also reads a :clj branch.
  return `#?(:${needing.find((platform) => platform !== 'bb') ?? 'bb'} ${spec})`;
}

export function withNeeds(text: string, needs: Need[], platforms: Platform[]): string {
  const wanted = new Map<string, Need[]>();
  for (const need of needs) {
    const key = `${need.clause} ${need.spec}`;
    wanted.set(key, [...(wanted.get(key) ?? []), need]);
  }
  let result = text;
  for (const same of wanted.values()) {
    const { clause, spec } = same[0]!;
    const needing = same.map(({ platform }) => platform);
    // Clojure refuses this clause, even an empty one.
    result =
      clause === ':require-macros' && platforms.length > 1
        ? withLibspec(result, spec, clause, ':cljs')
        : withLibspec(result, forPlatforms(spec, needing, platforms), clause);
  }
  return result;
}

/** Removes the class at `offset` from the ns form, and with it a list or a clause that it leaves empty. */
function withoutImport(text: string, offset: number): string {
  const path = pathTo(nsFormOf(text), offset);
  const isEmptied = (parent: Node): boolean => formsIn(parent).length === 2;
  while (path.length > 2 && isEmptied(path.at(-2)!)) path.pop();
  const [parent, node] = path.slice(-2) as [Node, Node];
  const feature = parent.tag === 'conditional' ? formsIn(parent).findLast(({ end }) => end <= node.start) : undefined;
  return withoutItem(text, parent, { start: (feature ?? node).start, end: node.end });
}

const codeUsages = (analyses: readonly Analysis[]): Usage[] =>
  analyses.flatMap((analysis) => usagesIn(analysis, ({ role }) => role !== 'libspec'));

/** Whether loading the namespace does more than define vars, so that a require of it may be there for that. */
function hasEffects({ files }: Codebase, namespace: string): boolean {
  const analyses = files.flatMap((file) => file.analyses).filter((analysis) => analysis.namespace?.name === namespace);
  return analyses.some(({ forms }) =>
    forms.some(({ facts: { namespaces, definitions, usages } }) => {
      const isInert = namespaces.length > 0 || ['comment', 'set!'].includes(usages[0]?.name ?? 'comment');
      return !isInert && (definitions.length === 0 || definitions.some(({ kind }) => kind === 'registration'));
    }),
  );
}

export interface Pruning {
  codebase: Codebase;
  /** The file as it was. */
  file: CodeFile;
  /** The vars and types that their namespace no longer has. */
  gone: { namespace: string; names: Set<string> };
}

/** Removes what names something that is gone, and what the file used before but no longer does. */
export function pruned(text: string, { codebase, file, gone }: Pruning): string {
  const resolver = codebase.resolver(file.path);
  const analyses = analyseFile(file.path, text, { previous: file.analyses, lintAs: file.analyses[0]?.lintAs });
  const isGone = (namespace: string, name: string): boolean => namespace === gone.namespace && gone.names.has(name);
  const before = codeUsages(file.analyses);
  // Until the ns form is put right, a bare name still seems to mean what has gone.
  const now = codeUsages(analyses).filter(
    (usage) => usage.kind === 'keyword' || !isGone(resolver.resolve(usage).namespace, usage.name),
  );
  const wasDropped = (isUse: (usage: Usage) => boolean): boolean => before.some(isUse) && !now.some(isUse);

  let result = text;
  const header = nsFormOf(text);
  const staleImports = analyses
    .flatMap(({ imports }) => imports)
    .filter(
      ({ package: from, name, end }) =>
        end < header.end &&
        (isGone(from.replaceAll('_', '-'), name) ||
          wasDropped((usage) => usage.kind === 'class' && usage.name === name)),
    );
  for (const start of [...new Set(staleImports.map(({ start }) => start))].sort((a, b) => b - a)) {
    result = withoutImport(result, start);
  }
  for (const { namespace, refers, alias } of file.analyses
    .flatMap(({ requires }) => requires)
    .filter(({ inNsForm }) => inNsForm)) {
    for (const { name, as } of refers) {
      if (isGone(namespace, name) || wasDropped(({ written }) => written === as))
        result = withoutReferred(result, namespace, name);
    }
    const isUse = (usage: Usage): boolean =>
      usage.kind === 'keyword' && usage.via !== 'alias'
        ? false
        : usage.namespace === namespace || resolver.resolve(usage).namespace === namespace;
    // Discarded code and tags such as #js are not analysed.
    const isSpelled = alias !== undefined && text.includes(`${alias.name}/`, header.end);
    if (wasDropped(isUse) && !isSpelled && !hasEffects(codebase, namespace)) result = withoutLibspec(result, namespace);
  }
  return result;
}
