/** Reads what `require`, `use`, `refer` and `import` are given, in an `ns` form or on their own. */
import type { Node } from '../syntax/tree';
import { type Context, CORE, type Platform, type Require, type Site, type VarName } from './facts';
import { canonical } from './names';
import { spanOf, valueAfter } from './nodes';
import { siteWith } from './site';
import type { Walker } from './walker';

const MAX_COPIED = 2000;

/** A context that is being changed. */
export interface Draft extends Context {
  aliases: Map<string, string>;
  refers: Map<string, VarName>;
  referredWhole: Context['referredWhole'][number][];
  imports: Map<string, string>;
  hiddenCore: Set<string>;
}

export const emptyContext = (platform: Platform, namespace = 'user'): Draft => ({
  platform,
  namespace,
  aliases: new Map(),
  refers: new Map(),
  referredWhole: [],
  imports: new Map(),
  hiddenCore: new Set(),
});

/** Gives the walker a copy of its context, for the caller to fill in. */
export function redraft(walker: Walker): Draft {
  const { aliases, refers, referredWhole, imports, hiddenCore } = walker.context;
  // A copy for each of thousands of requires would fill the memory, so those share one.
  if (aliases.size + refers.size + imports.size + referredWhole.length > MAX_COPIED)
    return (walker.context = { ...walker.context } as Draft);
  return (walker.context = {
    ...walker.context,
    aliases: new Map(aliases),
    refers: new Map(refers),
    referredWhole: [...referredWhole],
    imports: new Map(imports),
    hiddenCore: new Set(hiddenCore),
  });
}

export interface Clause {
  walker: Walker;
  draft: Draft;
  site: Site;
  /** `require`, `use-macros`, `refer` and so on. */
  kind: string;
  inNsForm: boolean;
}

/** The form under a quote and metadata. */
export function unquoted(walker: Walker, node: Node | undefined): Node | undefined {
  const forms = walker.formsOf(node);
  const isQuoteCall = node?.tag === 'list' && forms[0]?.text === 'quote';
  return walker.bare(node?.tag === 'quote' ? forms[0] : isQuoteCall ? forms[1] : node);
}

const namedSpan = ({ start, end, text }: Node): Require['alias'] => ({ start, end, name: text });

const listed = (walker: Walker, options: Node[], key: string): Node[] =>
  walker.formsOf(unquoted(walker, valueAfter(options, key))).map((node) => walker.bare(node));

/** Applies `:refer`, `:only`, `:exclude` and `:rename`. */
function addRefers(clause: Clause, library: string, options: Node[]): Pick<Require, 'refers' | 'refersAll'> {
  const { walker, draft, site, kind } = clause;
  const namespace = canonical(library);
  const named = [':refer', ':refer-macros', ':only'].flatMap((key) => listed(walker, options, key));
  const [excluded, renames] = [listed(walker, options, ':exclude'), listed(walker, options, ':rename')];
  const renamed = renames.filter((_, i) => i % 2 === 0);
  const refersAll =
    valueAfter(options, ':refer')?.text === ':all' ||
    (!kind.startsWith('require') && !valueAfter(options, ':only') && !valueAfter(options, ':refer'));
  if (refersAll) {
    const except = new Set([...excluded, ...renamed].map(({ text }) => text));
    if (namespace === CORE) for (const name of except) draft.hiddenCore.add(name);
    else draft.referredWhole.push({ namespace, except });
  }
  const refers = [...named, ...renamed.filter(({ text }) => !named.some((node) => node.text === text))].map((node) => ({
    start: node.start,
    end: node.end,
    name: node.text,
    as: valueAfter(renames, node.text)?.text ?? node.text,
  }));
  for (const { name, as } of refers) {
    draft.refers.set(as, { namespace, name });
    draft.hiddenCore.delete(as);
  }
  const record = (node: Node, at: Site): unknown =>
    walker.record(node, { kind: 'var', namespace, name: node.text, via: 'refer' }, at, 'libspec');
  for (const node of [...named, ...renamed]) record(node, site);
  // Excluding a name that does not exist is no error, which a syntax quote also says.
  for (const node of excluded) record(node, siteWith(site, { quoting: 'syntax-quote' }));
  return { refers, refersAll };
}

export function referCore(clause: Clause, options: Node[]): void {
  addRefers(
    clause,
    CORE,
    options.map((node) => unquoted(clause.walker, node) ?? node),
  );
}

/** Adds one library. `options` follow its name. */
export function addLibrary(clause: Clause, spec: Node, name: Node, options: Node[], prefix?: Node): void {
  const { walker, draft, site, kind, inNsForm } = clause;
  const namespace = prefix ? `${prefix.text}.${name.text}` : name.text;
  const alias = unquoted(walker, valueAfter(options, ':as') ?? valueAfter(options, ':as-alias'));
  const byDefault = valueAfter(options, ':default');
  const { refers, refersAll } = addRefers(clause, namespace, options);
  if (alias) draft.aliases.set(alias.text, namespace);
  if (byDefault) draft.refers.set(byDefault.text, { namespace, name: 'default' });
  if (name.tag === 'symbol') walker.useNamespace(name, namespace, site, 'libspec');
  const onlyAliases = options.length === 2 && options[0]!.text === ':as-alias';
  walker.requires.push({
    start: spec.start,
    end: spec.end,
    namespace,
    nameSpan: spanOf(name),
    prefix: prefix && namedSpan(prefix),
    alias: alias && namedSpan(alias),
    refers,
    refersAll,
    loads: !onlyAliases && kind !== 'refer',
    forMacros: kind.endsWith('-macros'),
    inNsForm,
    site: walker.current(site),
  });
}

/** Adds `shop.cart`, `[shop.cart :as cart]` or the prefix list `[shop cart [stock :as s]]`. */
export function addLibspec(clause: Clause, spec: Node, prefix?: Node): void {
  const { walker } = clause;
  const isCollection = spec.tag === 'vector' || spec.tag === 'list';
  const [name, ...rest] = (isCollection ? walker.formsOf(spec) : [spec]).map((node) => walker.bare(node));
  if (name?.tag !== 'symbol' && name?.tag !== 'string') return;
  if (rest.length === 0 || rest[0]!.tag === 'keyword') addLibrary(clause, spec, name, rest, prefix);
  else if (!prefix) for (const member of rest) addLibspec(clause, member, name);
}

/** Adds `java.io.File` or `[java.io File Reader]`. */
export function addImport({ walker, draft, site }: Clause, spec: Node): void {
  const [first, ...rest] = spec.tag === 'symbol' ? [spec] : walker.formsOf(spec);
  if (!first) return;
  const isWhole = spec.tag === 'symbol';
  const dot = first.text.lastIndexOf('.');
  const from = isWhole ? first.text.slice(0, Math.max(dot, 0)) : first.text;
  for (const node of isWhole ? [spec] : rest) {
    const name = isWhole ? node.text.slice(dot + 1) : node.text;
    draft.imports.set(name, from);
    walker.record(node, { kind: 'class', namespace: from, name, via: isWhole ? 'full' : 'refer' }, site, 'libspec');
    const packageSpan = { start: first.start, end: first.start + from.length };
    walker.imports.push({ start: node.end - name.length, end: node.end, package: from, name, packageSpan });
  }
}
