/** What to write instead of a name that does not resolve. */
import type { Context, Usage } from '../analysis/facts';
import { standardVar } from '../analysis/standard';
import type { Knowledge } from './knowledge';

const USUAL_ALIASES = new Map([
  ['str', 'clojure.string'],
  ['string', 'clojure.string'],
  ['set', 'clojure.set'],
  ['io', 'clojure.java.io'],
  ['edn', 'clojure.edn'],
  ['walk', 'clojure.walk'],
  ['math', 'clojure.math'],
  ['pp', 'clojure.pprint'],
  ['pprint', 'clojure.pprint'],
  ['sh', 'clojure.java.shell'],
  ['shell', 'clojure.java.shell'],
  ['zip', 'clojure.zip'],
  ['t', 'clojure.test'],
  ['s', 'clojure.spec.alpha'],
]);

export const didYouMean = (name: string | undefined): string => (name ? ` Did you mean ${name}?` : '');

function isPublic({ resolver }: Knowledge, namespace: string, name: string, { platform }: Context): boolean {
  const definitions = resolver.definitionsOf(namespace, name, platform);
  return definitions.some(({ isPrivate }) => !isPrivate) || standardVar(namespace, name, platform) !== undefined;
}

/** The require that would give a usage its alias: as the project's other files write it, or as is usual. */
export function requireForAlias(
  knowledge: Knowledge,
  { kind, namespace: alias, name, site }: Usage,
): string | undefined {
  const candidates = [...(knowledge.habits().aliases.get(alias) ?? []), USUAL_ALIASES.get(alias) ?? []].flat();
  const fits = (namespace: string): boolean => kind === 'keyword' || isPublic(knowledge, namespace, name, site.context);
  const library = candidates.find(fits) ?? candidates.find((other) => !knowledge.isKnown(other, site.context.platform));
  return library && ` Require [${library} :as ${alias}].`;
}

/** Where a bare name is to be had: under an alias that the file has, or by a require or an import. */
export function sourceOfName(knowledge: Knowledge, { name, site: { context } }: Usage): string | undefined {
  for (const [alias, namespace] of context.aliases) {
    if (isPublic(knowledge, namespace, name, context)) return didYouMean(`${alias}/${name}`);
  }
  const { imports, refers } = knowledge.habits();
  if (imports.has(name) && context.platform !== 'cljs') return ` Import ${imports.get(name)}.${name}.`;
  const definers = knowledge.codebase.files
    .flatMap(({ analyses }) => analyses)
    .flatMap((file) => file.definitionsNamed(name));
  const candidates = [...definers.map(({ namespace }) => namespace), ...USUAL_ALIASES.values()];
  const library = refers.get(name) ?? candidates.find((other) => isPublic(knowledge, other, name, context));
  return library && library !== context.namespace ? ` Require [${library} :refer [${name}]].` : undefined;
}
