// What a form refers to, and when.
import { type Context, CORE, type FormFacts, type Usage } from '../../clojure/analysis/facts';
import { symbolMeaning } from '../../clojure/analysis/names';
import { splitName, treeOf, visitNodes } from '../../clojure/syntax/tree';

export interface Mention {
  /**
   * `shop.cart/total` for a var or type, `:shop/id` for a keyword, `shop.cart/` for a namespace,
   * `shop.cart/str/` for an alias.
   */
  key: string;
  runs: Usage['site']['runs'];
  /** A `name` only has to keep its meaning. A `target` is the multimethod or protocol that the form extends. */
  role: 'call' | 'value' | 'var-quote' | 'target' | 'import' | 'name';
  isQuoted: boolean;
  /** The form does not compile unless this var exists. */
  isNeeded: boolean;
}

export const namespaceOfKey = (key: string): string => key.slice(0, key.indexOf('/'));

function roleOf(usage: Usage, { extensions, source }: FormFacts): Mention['role'] {
  if (usage.site.inComment) return 'name';
  if (usage.role === 'libspec') return 'import';
  if (extensions.some(({ target }) => target.start === usage.start)) return 'target';
  if (usage.role === 'call') return 'call';
  const takesValue = /[@(]#'$/.test(source.slice(Math.max(usage.start - 3, 0), usage.start));
  return usage.role === 'var-quote' && !takesValue ? 'var-quote' : 'value';
}

/** `context` is that of the file that loads this one as a part of its namespace. */
function keysOf(usage: Usage, context: Context | undefined): string[] {
  const { kind, namespace, name, via } = (context && symbolMeaning(usage.written, context)) ?? usage;
  const { namespace: own, referredWhole } = context ?? usage.site.context;
  if (kind === 'class') return [`${via === 'own' ? own : namespace.replaceAll('_', '-')}/${name}`];
  if (via !== 'own' && via !== 'core') return namespace === CORE ? [] : [`${namespace}/${name}`];
  return [own, ...referredWhole.map((referred) => referred.namespace)].map((from) => `${from}/${name}`);
}

/** The aliases of keywords and namespaced maps, and the types of record literals. */
function resolvedByReader(source: string): { aliases: string[]; records: string[] } {
  const found = { aliases: [] as string[], records: [] as string[] };
  if (!/::|#[\w-]+\./.test(source)) return found;
  visitNodes(treeOf(source, { start: 0, end: source.length }), ({ tag, text }) => {
    if (tag === 'namespaced-map' && text.startsWith('#::')) found.aliases.push(text.slice(3));
    if (tag === 'keyword' && text.startsWith('::')) found.aliases.push(splitName(text.slice(2)).qualifier);
    if (tag === 'tagged' && text.includes('.') && !text.includes('/')) {
      const dot = text.lastIndexOf('.');
      found.records.push(`${text.slice(1, dot).replaceAll('_', '-')}/${text.slice(dot + 1)}`);
    }
  });
  return { ...found, aliases: found.aliases.filter(Boolean) };
}

export function mentionsOf(facts: FormFacts, context?: Context): Mention[] {
  const own = (context ?? facts.before).namespace;
  const mentions = new Map<string, Mention>();
  const add = (mention: Mention): unknown => mentions.set(Object.values(mention).join(), mention);
  const addName = (key: string): unknown =>
    add({ key, runs: 'when-called', role: 'name', isQuoted: false, isNeeded: false });

  for (const usage of facts.usages) {
    const { kind, via, written, site } = usage;
    if (kind === 'namespace') continue;
    const how = { runs: site.runs, role: roleOf(usage, facts), isQuoted: site.quoting !== 'none' };
    if (kind === 'keyword') {
      if (usage.namespace) add({ ...how, key: `:${usage.namespace}/${usage.name}`, role: 'value', isNeeded: false });
      continue;
    }
    const { qualifier, name } = splitName(written.replace(/\.$/, ''));
    // The alias, refer or import through which it is written.
    addName(`${own}/${qualifier || name}`);
    if (qualifier) addName(`${own}/${qualifier}/`);
    const keys = keysOf(usage, context);
    const isPlain = kind === 'var' && via !== 'core' && !how.isQuoted && !site.opaque && !site.inComment;
    for (const key of keys) add({ ...how, key, isNeeded: isPlain && keys.length === 1 && how.role !== 'import' });
  }
  const { aliases, records } = resolvedByReader(facts.source);
  for (const alias of aliases) addName(`${own}/${alias}/`);
  for (const key of records) add({ key, runs: 'when-called', role: 'value', isQuoted: false, isNeeded: false });
  for (const { namespace, refersAll, site } of facts.requires) {
    if (site.inComment) continue;
    addName(`${namespace}/`);
    if (refersAll) addName(`${namespace}/(all)`);
  }
  return [...mentions.values()];
}
