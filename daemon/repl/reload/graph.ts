// The project's forms, each with what the REPL holds of it, and who provides what.
import type { SourceForm } from './forms';
import type { Held, Ledger, LedgerEntry } from './ledger';
import { namespaceOfKey } from './mentions';
import type { Source } from './source';

export interface FormNode {
  source: Source;
  index: number;
  form: SourceForm;
  /** That of the same text, or else of the older text that it replaces. */
  entry?: LedgerEntry;
}

interface Matched {
  held?: Held;
  nodes: FormNode[];
  providers: Map<string, FormNode[]>;
  /** What each form adds to: methods to a multimethod, items to an atom. */
  contributions: [key: string, node: FormNode][];
}

export function addTo<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!map.get(key)?.push(value)) map.set(key, [value]);
}

export const isKept = ({ form, entry }: FormNode): boolean => entry?.id === form.id;

export function namesOf(node: FormNode): string[] {
  const seen = node.entry?.defines ?? [];
  return isKept(node) && !node.entry!.stale ? seen : [...new Set([...seen, ...node.form.defines])];
}

function match(source: Source, held: Held | undefined): Matched {
  const ids = new Set(source.forms.map(({ id }) => id));
  const byId = new Map(held?.entries.map((entry) => [entry.id, entry]));
  const byLabel = new Map<string, LedgerEntry[]>();
  for (const entry of byId.values()) if (!ids.has(entry.id)) addTo(byLabel, entry.label, entry);
  const nodes = source.forms.map((form, index) => ({
    source,
    index,
    form,
    entry: byId.get(form.id) ?? byLabel.get(form.label)?.shift(),
  }));
  const matched: Matched = { held, nodes, providers: new Map(), contributions: [] };
  for (const node of nodes) {
    for (const name of namesOf(node)) addTo(matched.providers, `${source.name}/${name}`, node);
    const targets = node.form.mentions.filter(({ role }) => role === 'target').map(({ key }) => key);
    const registered = node.form.facts.definitions
      .filter(({ kind, namespace }) => kind === 'registration' && namespace)
      .map(({ namespace, name }) => `:${namespace}/${name}`);
    const slots = node.entry?.slots?.map((slot) => `slot ${slot}`) ?? [];
    for (const key of new Set([...targets, ...registered, ...slots, ...(node.entry?.subjects ?? [])]))
      matched.contributions.push([key, node]);
  }
  return matched;
}

const matches = new WeakMap<Source, Matched>();

/** It stands until the ledger changes. */
export class Graph {
  private readonly sources: Map<string, Source>;
  private readonly places: Map<Source, number>;
  private contributors?: Map<string, FormNode[]>;
  private dependents?: Map<string, string[]>;
  private readonly affected = new Map<number, Set<string>>();

  constructor(
    readonly ledger: Ledger,
    inLoadOrder: Source[],
    readonly linksDirectly: boolean,
  ) {
    this.sources = new Map(inLoadOrder.map((source) => [source.name, source]));
    this.places = new Map(inLoadOrder.map((source, place) => [source, place]));
  }

  has(namespace: string): boolean {
    return this.sources.has(namespace);
  }

  nodesOf(source: Source): FormNode[] {
    return this.matched(source).nodes;
  }

  /** In its own namespace, and in those that were loaded before it. */
  nodesAbove(node: FormNode): FormNode[] {
    return [...this.sources.values()]
      .flatMap((source) => this.nodesOf(source))
      .filter((other) => this.precedes(other, node));
  }

  providersOf(key: string): FormNode[] {
    const source = this.sources.get(namespaceOfKey(key));
    return (source && this.matched(source).providers.get(key)) ?? [];
  }

  contributorsTo(key: string): FormNode[] {
    if (!this.contributors) {
      this.contributors = new Map();
      for (const source of this.sources.values())
        for (const [subject, node] of this.matched(source).contributions) addTo(this.contributors, subject, node);
    }
    return this.contributors.get(key) ?? [];
  }

  precedes(a: FormNode, b: FormNode): boolean {
    return a.source === b.source ? a.index < b.index : this.places.get(a.source)! < this.places.get(b.source)!;
  }

  /** The namespaces whose code may behave differently than it did at that turn. */
  affectedSince(turn: number): Set<string> {
    let affected = this.affected.get(turn);
    if (affected) return affected;
    affected = new Set([...this.ledger.changedBy].flatMap(([name, changedBy]) => (changedBy > turn ? [name] : [])));
    for (const stamps of [this.ledger.touched, this.ledger.stamps])
      for (const [key, stamp] of stamps) if (stamp.turn > turn) affected.add(namespaceOfKey(key));
    for (const name of affected) for (const dependent of this.dependentsOf(name)) affected.add(dependent);
    this.affected.set(turn, affected);
    return affected;
  }

  /** Those that use it, and those whose multimethods, protocols and atoms it adds to. */
  private dependentsOf(name: string): string[] {
    if (!this.dependents) {
      this.dependents = new Map();
      for (const source of this.sources.values()) {
        for (const used of source.uses) addTo(this.dependents, used, source.name);
        const extended = new Set(this.matched(source).contributions.map(([key]) => namespaceOfKey(key)));
        for (const other of extended)
          if (this.has(other) || other[0] === ':') addTo(this.dependents, source.name, other);
      }
    }
    return this.dependents.get(name) ?? [];
  }

  private matched(source: Source): Matched {
    const held = this.ledger.namespaces.get(source.name);
    let matched = matches.get(source);
    if (!matched || matched.held !== held) matches.set(source, (matched = match(source, held)));
    return matched;
  }
}
