/**
 * Changes what an ns form requires, in its own order and layout. Each function takes a file's text, or only as far as
 * the end of its ns form, and gives the new text.
 */
import { Failure } from '../../../protocol/failure';
import { read } from '../syntax/reader';
import { formsIn, type Node, withoutMeta } from '../syntax/tree';
import { lineStartAt, marginAt } from './code-text';
import { indented } from './indent';
import { addingLineAfter, asCode, replacing, withItem, withoutItem } from './items';
import { clausesOf, headOf, isConditional, isReadOn, type Libspec, libspecsIn, libspecsOf, nsFormOf } from './libspecs';
import { spellingOf, treeOfText } from './spelling';

const ALIASES = [':as', ':as-alias'];
const REFERS = [':refer', ':refer-macros', ':only'];

const sourceOf = (text: string, { start, end }: Node): string => text.slice(start, end);
const isEverywhere = ({ within }: Libspec): boolean => !within.some(isConditional);
const aliasOf = ({ options }: Libspec): string | undefined =>
  ALIASES.map((key) => options.get(key)?.value.text).find(Boolean);
const namesIn = (list: Node | undefined): string[] => (list ? formsIn(list).map(({ text }) => text) : []);
const referredBy = ({ options }: Libspec): string[] =>
  options.has(':rename') ? [] : namesIn(options.get(':refer')?.value);

function sharedSegments(a: string, b: string): number {
  const others = b.split('.');
  const differing = a.split('.').findIndex((segment, i) => segment !== others[i]);
  return differing < 0 ? Infinity : differing;
}

/** The sorted place if `names` are sorted, and else after the last of its closest relatives. An empty name has no order. */
function placeAmong(names: string[], name: string): number {
  // Strings, which name JavaScript modules, are ordered among themselves.
  const isPeer = (other: string): boolean => other !== '' && other.startsWith('"') === name.startsWith('"');
  const peers = names.filter(isPeer);
  if (peers.length === 0) return names.length;
  const key = (text: string): string => text.toLowerCase();
  if (peers.every((peer, i) => i === 0 || key(peers[i - 1]!) <= key(peer))) {
    const before = peers.findLast((peer) => key(peer) <= key(name));
    return before === undefined ? names.indexOf(peers[0]!) : names.lastIndexOf(before) + 1;
  }
  const closest = Math.max(...peers.map((peer) => sharedSegments(name, peer)));
  return names.findLastIndex((other) => isPeer(other) && sharedSegments(name, other) === closest) + 1;
}

function refuseClashes(present: Libspec[], wanted: Libspec): void {
  const alias = aliasOf(wanted);
  for (const other of present.filter((spec) => isEverywhere(spec) || isEverywhere(wanted))) {
    if (other.namespace === wanted.namespace) continue;
    if (alias && aliasOf(other) === alias) {
      throw new Failure(`The alias ${alias} already means ${other.namespace}.`, 'Choose another alias.');
    }
    const name = referredBy(wanted).find((one) => referredBy(other).includes(one));
    if (name) throw new Failure(`${name} is already referred from ${other.namespace}.`, 'Use an alias for it.');
  }
}

/** One step of giving `present` the options of `wanted`, whose text is `code`. Undefined when it has them all. */
function mergeStep(text: string, present: Libspec, code: string, wanted: Libspec): string | undefined {
  const spec = withoutMeta(present.node);
  const [alias, wantedAlias] = [aliasOf(present), aliasOf(wanted)];
  if (alias && wantedAlias && alias !== wantedAlias) {
    throw new Failure(`${present.namespace} is already required as ${alias}.`, 'Use that alias, or patch the ns form.');
  }
  const aliasOnly = present.options.get(':as-alias');
  if (aliasOnly && !wanted.options.has(':as-alias')) return replacing(text, aliasOnly.key, ':as');
  for (const [key, { value }] of wanted.options) {
    const old = present.options.get(key)?.value;
    if (ALIASES.includes(key) && alias) continue;
    if (!old) {
      if (spec.children.length === 0) return replacing(text, spec, `[${spec.text}]`);
      // An alias comes first, by custom.
      const { end } = formsIn(spec).at(ALIASES.includes(key) ? 0 : -1)!;
      return replacing(text, { start: end, end }, ` ${key} ${sourceOf(code, value)}`);
    }
    if (old.text === ':all' || spellingOf(old) === spellingOf(value)) continue;
    if (value.text === ':all') return replacing(text, old, ':all');
    if (!REFERS.includes(key)) {
      throw new Failure(`${present.namespace} is already required with another ${key}.`, 'Patch the ns form.');
    }
    const name = namesIn(value).find((one) => !namesIn(old).includes(one));
    if (name === undefined) continue;
    const position = placeAmong(namesIn(old), name);
    return withItem(text, old, { among: formsIn(old), position, write: () => name, prefersLine: false });
  }
  return undefined;
}

/** With a `feature`, the clause goes in a reader conditional. */
function withClause(text: string, head: string, code: string, feature?: string): string {
  const ns = nsFormOf(text);
  const forms = formsIn(ns);
  const isAbove = (node: Node, i: number): boolean =>
    i < 2 || node.tag === 'string' || node.tag === 'map' || [':refer-clojure', ':require'].includes(headOf(node) ?? '');
  const model = forms.slice(2).find(({ start }) => text.slice(lineStartAt(text, start), start).trim() === '');
  const margin = model ? marginAt(text, model.start) : `${marginAt(text, ns.start)}  `;
  const [opening, closing] = feature ? [`#?(${feature} (${head} `, '))'] : [`(${head} `, ')'];
  const libspec = indented(code, margin + ' '.repeat(opening.length));
  return addingLineAfter(text, forms.findLast(isAbove)!.end, margin + opening + libspec + closing);
}

function inClause(text: string, clause: Node, code: string, namespace: string): string {
  // Flags such as :reload stay last.
  const among = formsIn(clause).filter(({ tag }) => tag !== 'keyword');
  const names = among.map((node) => (isConditional(node) ? '' : (libspecsIn([node])[0]?.namespace ?? '')));
  return withItem(text, clause, {
    among,
    position: placeAmong(names, namespace),
    write: asCode(code),
    prefersLine: true,
  });
}

function withNewLibspec(text: string, head: string, code: string, namespace: string, feature?: string): string {
  const clauses = clausesOf(nsFormOf(text), [head]);
  const shared = clauses.find(({ within }) => !within.some(isConditional));
  if (shared) return inClause(text, shared.node, code, namespace);
  const has = (reader: string): boolean => clauses.some((clause) => isReadOn(reader, clause));
  if (!has(':cljs')) return withClause(text, head, code, feature);
  // Of two clauses with one head, ClojureScript keeps only the last.
  const merged = clauses.reduceRight((result, { node }) => inClause(result, node, code, namespace), text);
  return feature || has(':clj') ? merged : withClause(merged, head, code, ':clj');
}

/**
 * Adds a libspec such as `[clojure.string :as str]`, or merges it into the one that is there. `feature` is that of the
 * only platform that may read the clause.
 */
export function withLibspec(text: string, libspec: string, head = ':require', feature?: string): string {
  const tree = treeOfText(libspec);
  const wanted = libspecsIn([tree]);
  const isPrefixList = !isConditional(tree) && wanted.some(({ node }) => node !== tree);
  const isSound = ({ node, options }: Libspec): boolean =>
    withoutMeta(node).children.some(isConditional) || formsIn(withoutMeta(node)).length <= 1 + 2 * options.size;
  if (wanted.length === 0 || !wanted.every(isSound) || isPrefixList || read(libspec).errors.length > 0) {
    throw new Failure(`${libspec.slice(0, 200)} is not a libspec.`, 'Give one such as [clojure.string :as str].');
  }
  for (let merged = text; ;) {
    const present = libspecsOf(nsFormOf(merged), [head]);
    for (const one of wanted) refuseClashes(present, one);
    const isThere = (node: Node): boolean => spellingOf(node) === spellingOf(tree);
    if (present.some(({ within }) => within.some(isThere))) return merged;
    const [only] = wanted.length === 1 && isEverywhere(wanted[0]!) ? wanted : [];
    const namesakes = present.filter(({ namespace }) => namespace === only?.namespace);
    // One that stands in a single branch of a conditional does not serve the other platforms.
    const serving = namesakes.some(isEverywhere)
      ? namesakes.filter(isEverywhere)
      : namesakes.length > 1
        ? namesakes
        : [];
    if (!only || serving.length === 0) return withNewLibspec(merged, head, libspec, wanted[0]!.namespace, feature);
    const sameAlias = serving.find((spec) => isEverywhere(spec) && aliasOf(spec) === aliasOf(only));
    const next = (isEverywhere(serving[0]!) ? [sameAlias ?? serving[0]!] : serving)
      .map((spec) => mergeStep(merged, spec, libspec, only))
      .find((step) => step !== undefined);
    if (next === undefined) return merged;
    merged = next;
  }
}

/** Removes a node, and each collection that would be left with nothing to say. */
function pruned(text: string, node: Node, within: Node[]): string {
  const [parent, grandparent] = [within.at(-1)!, within.at(-2)];
  const forms = formsIn(parent);
  const isSpliced = grandparent?.tag === 'splicing-conditional';
  // A clause and a prefix list have a head, and a branch has its feature.
  if (grandparent && forms.length === (isSpliced ? 1 : 2)) return pruned(text, parent, within.slice(0, -1));
  const first = isConditional(parent) ? forms[forms.indexOf(node) - 1]! : node;
  return withoutItem(text, parent, { start: first.start, end: node.end });
}

/** Removes every libspec of `namespace`, on all platforms. */
export function withoutLibspec(text: string, namespace: string): string {
  const spec = libspecsOf(nsFormOf(text)).find((one) => one.namespace === namespace);
  return spec ? withoutLibspec(pruned(text, spec.node, spec.within), namespace) : text;
}

/** Removes a referred name. A list that had no other goes too, and the libspec stays. */
export function withoutReferred(text: string, namespace: string, name: string): string {
  for (const spec of libspecsOf(nsFormOf(text)).filter((one) => one.namespace === namespace)) {
    for (const { key, value } of REFERS.flatMap((option) => spec.options.get(option) ?? [])) {
      const node = formsIn(value).find((one) => one.text === name);
      if (!node) continue;
      // Without its :only, a :use would refer everything.
      const keepsList = formsIn(value).length > 1 || key.text === ':only';
      const rest = keepsList
        ? withoutItem(text, value, node)
        : withoutItem(text, withoutMeta(spec.node), { start: key.start, end: value.end });
      return withoutReferred(rest, namespace, name);
    }
  }
  return text;
}
