// Whether a form took something, as it was loaded, from a form that has changed since.
import { type FormNode, type Graph, isKept, namesOf } from './graph';
import type { Moment } from './ledger';
import type { Mention } from './mentions';

type Follows = (mention: Mention, from: FormNode) => boolean;

const ASSERTING = new Set(['clojure.test/is', 'clojure.test/are']);
const ASSERT_EXPR = 'clojure.test/assert-expr';

const isCode = ({ role }: Mention): boolean => role !== 'name' && role !== 'import' && role !== 'target';
const isStateful = ({ entry }: FormNode): boolean => ['state', 'wiring', 'resource'].includes(entry?.holds ?? '');
const isMacro = ({ form }: FormNode): boolean => form.facts.definitions.some(({ kind }) => kind === 'macro');

/** Using a finished value runs nothing. If what it was made from has changed, it is made again, and that shows. */
const isFinished = ({ form, entry }: FormNode): boolean =>
  form.kind === 'value' && ['data', 'state', 'resource'].includes(entry?.holds ?? '');

/** Where state is at stake, only what was probably called counts: not a var that is handed on, nor a record's methods. */
const probablyCalled: Follows = (mention, from) =>
  isCode(mention) && mention.role !== 'var-quote' && (from.form.kind !== 'type' || mention.runs === 'at-load');

export class Takings {
  private readonly moment: Moment;

  /** `due` has the forms of the same source that will be evaluated. Only the `affected` namespaces are searched. */
  constructor(
    private readonly graph: Graph,
    private readonly node: FormNode,
    private readonly due: Set<FormNode>,
    private readonly affected: (namespace: string) => boolean,
  ) {
    this.moment = { turn: node.entry!.turn!, round: node.entry!.round! };
  }

  /** What the compiler took: the meaning of names, macros' expansions, constants and classes. */
  get isMiscompiled(): boolean {
    const own = namesOf(this.node).map((name) => `${this.node.source.name}/${name}`);
    return own.some((key) => this.isStamped(key)) || this.hasCompiledFromNewer(this.node.form.mentions, new Set());
  }

  /** A form above it has been evaluated over one of its vars or registrations. */
  get isOverwritten(): boolean {
    const { graph, node } = this;
    const rivals = [
      ...namesOf(node).flatMap((name) => graph.providersOf(`${node.source.name}/${name}`)),
      ...(node.entry!.slots ?? []).flatMap((slot) => graph.contributorsTo(`slot ${slot}`)),
    ];
    return rivals.some((rival) => graph.precedes(rival, node) && this.isNewer(rival));
  }

  /** What its code took as it ran: values, and the results of calls. */
  get isOutdated(): boolean {
    const { graph, node } = this;
    const { kind, mentions } = node.form;
    const holds = node.entry!.holds;
    // It is too long to have been analysed whole.
    if (node.form.facts.isPartial) return graph.nodesAbove(node).some((other) => this.isNewer(other));
    if (node.form.reflects && this.seesOtherVars) return true;
    const mayCallClosures = (kind === 'value' || kind === 'effect') && holds !== 'wiring' && holds !== 'resource';
    const ran = mentions.filter(({ runs }) => runs === 'at-load' || (runs === 'either' && mayCallClosures));
    if (ran.length === 0) return false;
    const targets = ran.filter(({ role }) => role === 'target').map(({ key }) => key);
    const { subjects = [], mutates = [] } = node.entry!;
    const addedTo = [...targets, ...subjects, ...mutates].flatMap((key) => graph.providersOf(key));
    if (addedTo.some((target) => this.isNewer(target))) return true;
    if (isStateful(node)) return this.reachesNewer(ran, probablyCalled);
    const keepsVars = kind === 'value' && holds === 'code';
    return this.reachesNewer(ran, (mention) => isCode(mention) && !(keepsVars && mention.role === 'var-quote'));
  }

  private get seesOtherVars(): boolean {
    const { graph, node } = this;
    const seen = new Set([node.source.name, ...node.source.requires]);
    const isRedefined = (other: FormNode): boolean =>
      seen.has(other.source.name) && namesOf(other).length > 0 && this.isNewer(other);
    return [...seen].some((name) => this.isStamped(`${name}/(all)`)) || graph.nodesAbove(node).some(isRedefined);
  }

  private isNewer(other: FormNode): boolean {
    const { graph, node, moment } = this;
    if (other === node) return false;
    const isAbove = graph.precedes(other, node);
    // What comes later can only have gone into a cache.
    if (!isAbove && (isStateful(node) || node.form.kind !== 'value')) return false;
    if (this.due.has(other)) return true;
    const { turn = 0, round = 0 } = other.entry ?? {};
    return round > moment.round || (isAbove && turn > moment.turn);
  }

  private isStamped(key: string): boolean {
    return (this.graph.ledger.stamps.get(key)?.turn ?? 0) > this.moment.turn;
  }

  private isTouched(key: string): boolean {
    return (this.graph.ledger.touched.get(key)?.round ?? 0) > this.moment.round;
  }

  private hasCompiledFromNewer(mentions: Mention[], expanded: Set<FormNode>): boolean {
    const { graph } = this;
    return mentions.some(({ key, role, isQuoted }) => {
      if (this.isStamped(key)) return true;
      if (role === 'name' || (isQuoted && expanded.size === 0)) return false;
      if (ASSERTING.has(key) && this.isExtendedAnew(ASSERT_EXPR, expanded)) return true;
      return graph.providersOf(key).some((provider) => {
        if (role === 'import' && provider.form.kind !== 'type') return false;
        const isInlined = provider.entry?.inlined?.includes(key.slice(provider.source.name.length + 1));
        if (!isInlined && !graph.linksDirectly) return false;
        if (this.isNewer(provider)) return true;
        return isMacro(provider) && (this.expandsDifferently(provider, expanded) || this.isExtendedAnew(key, expanded));
      });
    });
  }

  /** What is registered for a macro runs as it expands: its spec, or a method of `assert-expr`. */
  private isExtendedAnew(key: string, expanded: Set<FormNode>): boolean {
    const isChanged = (other: FormNode): boolean => this.isNewer(other) || this.expandsDifferently(other, expanded);
    return this.isTouched(key) || this.graph.contributorsTo(key).some(isChanged);
  }

  /** A macro runs the code that it mentions, and hands the compiler what it quotes. */
  private expandsDifferently(macro: FormNode, expanded: Set<FormNode>): boolean {
    if (expanded.has(macro) || !this.affected(macro.source.name)) return false;
    expanded.add(macro);
    const quoted: Mention[] = [];
    const runs: Follows = (mention) => {
      if (mention.isQuoted) quoted.push(mention);
      return isCode(mention) && !mention.isQuoted;
    };
    return this.reachesNewer(macro.form.mentions, runs, macro) || this.hasCompiledFromNewer(quoted, expanded);
  }

  private reachesNewer(mentions: Mention[], follows: Follows, from = this.node): boolean {
    const { graph } = this;
    const keys = new Set(mentions.filter((mention) => follows(mention, from)).map(({ key }) => key));
    const seen = new Set([this.node]);
    for (const key of keys) {
      const providers = graph.providersOf(key);
      // A form that only adds to an atom has taken nothing from the others that do.
      const isOwnSubject = this.node.entry!.subjects?.includes(key) && this.node.form.kind === 'effect';
      if (!isOwnSubject && this.isTouched(key)) return true;
      for (const other of isOwnSubject ? providers : [...providers, ...graph.contributorsTo(key)]) {
        if (seen.has(other) || !this.affected(other.source.name)) continue;
        seen.add(other);
        if (this.isNewer(other)) return true;
        if (isKept(other) && isFinished(other)) continue;
        for (const mention of other.form.mentions) if (follows(mention, other)) keys.add(mention.key);
        // A protocol's methods are extended through the protocol's own name.
        if (other.form.kind === 'type') for (const name of namesOf(other)) keys.add(`${other.source.name}/${name}`);
      }
    }
    return false;
  }
}
