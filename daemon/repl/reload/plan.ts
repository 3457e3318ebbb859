// Which of a namespace's forms must be evaluated for the REPL to agree with the files.
import { type FormNode, type Graph, isKept, namesOf } from './graph';
import type { LedgerEntry } from './ledger';
import { namespaceOfKey } from './mentions';
import type { Source } from './source';
import { Takings } from './takings';

export interface ReloadPlan {
  nodes: FormNode[];
  due: Set<FormNode>;
  /** Whether the REPL has anything to do: it may also have to drop forms, or to move their lines. */
  isNeeded: boolean;
  /** Whether a form has taken something from another that has changed. */
  hasTaken: boolean;
  /** Forms whose values are out of date, but stay because the running program may depend on them. */
  outdated: FormNode[];
}

function firstPlaces(names: string[][]): Map<string, number> {
  const places = new Map<string, number>();
  names.forEach((own, place) => own.forEach((name) => places.has(name) || places.set(name, place)));
  return places;
}

/** Forms that no longer have the same things above them, because something has moved, come or gone. */
function displaced({ name: namespace }: Source, nodes: FormNode[], entries: LedgerEntry[]): FormNode[] {
  const isInPlace = (node: FormNode): boolean =>
    node.entry === entries[node.index] && namesOf(node).length === (node.entry?.defines?.length ?? 0);
  if (nodes.length === entries.length && nodes.every(isInPlace)) return [];
  const oldPlaces = new Map(entries.map((entry, place) => [entry, place]));
  const before = firstPlaces(entries.map(({ defines = [] }) => defines.map((name) => `${namespace}/${name}`)));
  const now = firstPlaces(nodes.map((node) => namesOf(node).map((name) => `${namespace}/${name}`)));
  const firstBelow = { header: Infinity, effect: Infinity };
  return nodes.toReversed().filter(({ index, form, entry }) => {
    const place = entry && oldPlaces.get(entry);
    if (place === undefined) return false;
    const hasRisen = place > firstBelow.header || (form.kind !== 'function' && place > firstBelow.effect);
    if (form.kind === 'header' || form.kind === 'effect')
      firstBelow[form.kind] = Math.min(firstBelow[form.kind], place);
    const seesOther = (key: string): boolean =>
      (before.get(key) ?? Infinity) <= place !== (now.get(key) ?? Infinity) <= index;
    // Of two `defmulti` forms for one name, only the first counts.
    const own = `${namespace}/${form.defines[0]}`;
    const hasBecomeFirst = form.kind === 'multi' && before.get(own) !== place && now.get(own) === index;
    return hasRisen || hasBecomeFirst || form.mentions.some(({ key, role }) => role !== 'name' && seesOther(key));
  });
}

/** Someone else's load may have got through only thanks to what the REPL already had. */
const compiledByLuck = (graph: Graph, node: FormNode): boolean =>
  node.form.kind === 'function' &&
  node.form.mentions.some(
    ({ key, isNeeded }) =>
      isNeeded &&
      graph.ledger.namespaces.has(namespaceOfKey(key)) &&
      graph.has(namespaceOfKey(key)) &&
      !graph.providersOf(key).some((provider) => provider.source !== node.source || provider.index <= node.index),
  );

export function planFor(graph: Graph, source: Source): ReloadPlan {
  const { ledger } = graph;
  const nodes = graph.nodesOf(source);
  const plan: ReloadPlan = { nodes, due: new Set(), isNeeded: false, hasTaken: false, outdated: [] };
  const settled = ledger.settled.get(source);
  if (settled !== undefined && !graph.affectedSince(settled).has(source.name)) return plan;
  const affected = (name: string): boolean => settled === undefined || graph.affectedSince(settled).has(name);

  const { entries = [], layout } = ledger.namespaces.get(source.name) ?? {};
  const { due } = plan;
  for (const node of nodes) {
    if (!isKept(node) || node.entry!.stale || (node.entry!.assumed && compiledByLuck(graph, node))) due.add(node);
  }
  // Any of the forms that someone else loaded may have made an alias, which only its header's entry has.
  const matched = new Set(nodes.map(({ entry }) => entry));
  if (entries.some((entry) => entry.assumed && !entry.defines && !matched.has(entry)))
    for (const node of nodes) if (node.form.kind === 'header' && node.entry?.assumed) due.add(node);
  for (const node of displaced(source, nodes, entries)) due.add(node);
  for (const node of nodes.filter(({ entry }) => entry?.turn !== undefined)) {
    if (due.has(node) && plan.hasTaken) continue;
    const takings = new Takings(graph, node, due, affected);
    const staysAnyway = node.entry!.holds === 'resource' || node.form.isOnce;
    const isOutdated = node.form.kind !== 'header' && takings.isOutdated;
    const isMiscompiled = takings.isMiscompiled && (node.entry!.holds !== 'resource' || node.form.isOnce);
    if (isOutdated && staysAnyway) plan.outdated.push(node);
    if (!isMiscompiled && !takings.isOverwritten && (!isOutdated || staysAnyway)) continue;
    // What it takes from forms of its own file that are merely unknown gives no cause to load that file.
    plan.hasTaken ||= hasTakenFromLoaded(graph, node, affected);
    due.add(node);
  }
  plan.hasTaken ||= entries.some(({ stale }) => stale === 'due');
  plan.isNeeded = due.size > 0 || layout !== source.layout;
  return plan;
}

function hasTakenFromLoaded(graph: Graph, node: FormNode, affected: (name: string) => boolean): boolean {
  const takings = new Takings(graph, node, new Set(), affected);
  return takings.isMiscompiled || takings.isOverwritten || takings.isOutdated;
}

/** Adds the forms that must be evaluated along with the due ones. */
export function withCompanions({ nodes, due }: ReloadPlan, source: Source): Set<FormNode> {
  if (due.size === 0) return due;
  const hasOtherNamespaces = nodes.some(({ form }) => form.facts.namespaces.some(({ name }) => name !== source.name));
  const isCompanion = ({ form, entry }: FormNode): boolean =>
    // Only the file's own namespace is followed form by form.
    hasOtherNamespaces || form.isFlag || (form.kind === 'header' && entry?.assumed === true);
  return new Set(nodes.filter((node) => due.has(node) || isCompanion(node)));
}
