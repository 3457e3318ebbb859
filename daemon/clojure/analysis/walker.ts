/** Walks one top-level form as code, and collects its facts. What each macro means is left to a handler. */
import { looksDefining, type MacroShape, shapeIn, shapeOf } from '../syntax/macros';
import { type Node, splitName, visitNodes } from '../syntax/tree';
import type { Context, Definition, Extension, Import, LintAs, Load } from './facts';
import type { NamespaceForm, Require, Site, Usage } from './facts';
import { hiding, keywordMeaning, type Meaning, replacesReferred, type Vocabulary } from './names';
import { readAs, spanOf } from './nodes';
import { closureSite, isLocal, opaqueSite, siteWith } from './site';
import { standardVar } from './standard';

/** Code that is nested deeper is only searched for names, which needs no stack. */
const MAX_DEPTH = 250;

/** A list whose head is a known macro. */
export interface MacroCall {
  form: Node;
  head: Usage;
  args: Node[];
  site: Site;
}

export type Handler = (walker: Walker, call: MacroCall) => void;

export interface WalkOptions {
  lintAs: LintAs;
  vocabulary: Vocabulary;
  /** What a call of a macro that the table lacks stands for, where that can be told. */
  expand?: (call: MacroCall) => Node | undefined;
}

type Defined = Pick<Definition, 'kind'> & Partial<Definition>;

export class Walker {
  readonly namespaces: NamespaceForm[] = [];
  readonly requires: Require[] = [];
  readonly imports: Import[] = [];
  readonly loads: Load[] = [];
  readonly definitions: Definition[] = [];
  readonly extensions: Extension[] = [];
  readonly usages: Usage[] = [];
  /** Every name that the form has bound so far. Most symbols are not among them, and need no search of the locals. */
  private readonly bound = new Set<string>();
  private depth = 0;

  constructor(
    readonly source: string,
    public context: Context,
    private readonly handlers: Record<MacroShape, Handler>,
    private readonly options: WalkOptions,
  ) {}

  /** A collection's forms on this platform. */
  formsOf(node: Node | undefined): Node[] {
    return node ? readAs(node.children, this.context.platform) : [];
  }

  /** The form under any metadata. */
  bare<Form extends Node | undefined>(node: Form): Form {
    let bare: Node | undefined = node;
    while (bare?.tag === 'meta') bare = readAs(bare.children.slice(1), this.context.platform)[0];
    return (bare ?? node) as Form;
  }

  /** The pieces of metadata on a form. */
  metadataOf(node: Node): Node[] {
    const pieces: Node[] = [];
    for (let at: Node | undefined = node; at?.tag === 'meta'; at = at.children[1]) {
      pieces.push(...readAs(at.children.slice(0, 1), this.context.platform));
    }
    return pieces;
  }

  textOf(node: Node | undefined): string {
    return node ? this.source.slice(node.start, node.end) : '';
  }

  /** Runs a step that may recurse, unless that would go too deep. */
  descend(node: Node, site: Site, step: () => void): void {
    if (this.depth++ < MAX_DEPTH) step();
    else this.skim(node, site);
    this.depth--;
  }

  withLocal(site: Site, name: string): Site {
    this.bound.add(name);
    return siteWith(site, { locals: { name, outer: site.locals } });
  }

  /** `site`, with the context that forms before this point have brought about. */
  current(site: Site): Site {
    return site.context === this.context ? site : siteWith(site, { context: this.context });
  }

  record(node: Node, meaning: Meaning, site: Site, role: Usage['role'], written = node.text): Usage {
    const { start, end } = node;
    const { kind, namespace, name, via } = meaning;
    const usage = { start, end, kind, namespace, name, written, via, role, arity: undefined, site: this.current(site) };
    this.usages.push(usage);
    return usage;
  }

  /** Records a symbol or keyword, unless it is a local, a method or a JavaScript global. */
  use(symbol: Node, site: Site, role: Usage['role']): Usage | undefined {
    const { text } = symbol;
    if (site.quoting === 'none' && role !== 'var-quote' && this.isLocalHere(text, site)) return undefined;
    if (site.quoting === 'syntax-quote' && symbol.tag === 'symbol' && text.endsWith('#')) return undefined;
    const { meaning, written } = this.options.vocabulary.word(text, this.context);
    if (site.quoting === 'quote' && meaning?.kind === 'class' && /\.[a-z][^./]*$/.test(text)) {
      return this.useNamespace(symbol, text, site, role);
    }
    return meaning && this.record(symbol, meaning, site, role, written);
  }

  useNamespace(node: Node, name: string, site: Site, role: Usage['role']): Usage {
    return this.record(node, { kind: 'namespace', namespace: name, name, via: 'full' }, site, role);
  }

  define({ form, head, site }: MacroCall, name: Node, details: Defined): Definition {
    const definition: Definition = {
      start: form.start,
      end: form.end,
      kind: details.kind,
      namespace: details.namespace ?? this.context.namespace,
      name: details.name ?? splitName(name.text).name,
      nameSpan: spanOf(name),
      definer: `${head.namespace}/${head.name}`,
      owner: details.owner,
      arities: details.arities,
      isPrivate: details.isPrivate ?? false,
      isDynamic: details.isDynamic ?? false,
      isInlined: details.isInlined ?? false,
      doc: details.doc,
      site: this.current(site),
    };
    this.definitions.push(definition);
    if (definition.kind !== 'registration' && replacesReferred(definition.name, this.context)) {
      this.context = hiding(this.context, definition.name);
    }
    return definition;
  }

  walkAll(nodes: Node[], site: Site): void {
    for (const node of nodes) this.walk(node, site);
  }

  walk(node: Node | undefined, site: Site): void {
    if (!node) return;
    if (node.tag === 'symbol' || node.tag === 'keyword') this.use(node, site, 'value');
    else if (node.children.length > 0) this.descend(node, site, () => this.walkBranch(node, site));
  }

  /** Walks the metadata on a form. Only some maps of it are evaluated. */
  walkMetadata(node: Node, site: Site, isEvaluated = false): void {
    for (const piece of this.metadataOf(node)) {
      if (piece.tag === 'symbol') this.use(piece, site, 'hint');
      else this.walk(piece, isEvaluated ? site : opaqueSite(site));
    }
  }

  shapeOfHead({ kind, namespace, name }: Usage): MacroShape | undefined {
    if (kind !== 'var') return 'code';
    const { lintAs } = this.options;
    const model = lintAs.size > 0 ? lintAs.get(`${namespace}/${name}`) : undefined;
    if (model) return shapeOf(model) ?? (model.startsWith('clojure.core/') ? 'code' : undefined);
    return shapeIn(namespace, name) ?? (standardVar(namespace, name, this.context.platform) && 'code');
  }

  /** Walks a list as a call. `headSite` is for the head alone. */
  walkCall(form: Node, site: Site, headSite = site): void {
    const [first, ...args] = this.formsOf(form);
    const operator = this.bare(first);
    if (operator?.tag === 'unquote') return this.walkAll(this.formsOf(form), opaqueSite(site));
    if (operator?.tag !== 'symbol') return this.walkAll(this.formsOf(form), site);
    this.walkMetadata(first!, site);
    const head = this.use(operator, headSite, 'call');
    if (!head) return this.walkAll(args, site);
    if (!args.some(({ tag }) => tag === 'unquote-splicing')) head.arity = args.length;
    const shape = this.shapeOfHead(head);
    if (shape) this.handlers[shape](this, { form, head, args, site });
    else this.walkUnknownCall({ form, head, args, site });
  }

  private walkUnknownCall(call: MacroCall): void {
    const expansion = this.options.expand?.(call);
    if (expansion) return this.walk(expansion, call.site);
    const { head, args, site } = call;
    const name = site.runs === 'at-load' ? this.bare(args[0]) : undefined;
    const within = siteWith(site, { within: head });
    if (name?.tag === 'keyword' && (head.name.startsWith('reg-') || looksDefining(head.name))) {
      const { namespace, name: keyword } = keywordMeaning(name.text, this.context);
      this.define(call, name, { kind: 'registration', namespace, name: keyword });
    } else if (name?.tag === 'symbol' && looksDefining(head.name) && !/method|\//.test(head.name + name.text)) {
      this.define(call, name, { kind: 'guess' });
      this.walkMetadata(args[0]!, within);
    } else this.walk(args[0], within);
    this.walkAll(args.slice(1), within);
  }

  private walkBranch(node: Node, site: Site): void {
    const isCode = site.quoting === 'none';
    switch (node.tag) {
      case 'list':
        return isCode ? this.walkCall(node, site) : this.walkQuotedList(node, site);
      case 'fn':
        return isCode ? this.walkCall(node, this.withLocal(closureSite(site), '%')) : this.walkQuotedList(node, site);
      case 'conditional':
      case 'splicing-conditional':
      case 'discard':
        return this.walkAll(readAs([node], this.context.platform), site);
      case 'meta':
        this.walkMetadata(node, site);
        return this.bare(node) === node ? undefined : this.walk(this.bare(node), site);
      case 'quote':
        return this.walkAll(node.children, isCode ? siteWith(site, { quoting: 'quote' }) : site);
      case 'syntax-quote':
        return this.walkAll(node.children, siteWith(site, { quoting: 'syntax-quote', opaque: site.opaque || !isCode }));
      case 'unquote':
      case 'unquote-splicing':
        if (site.quoting === 'syntax-quote') return this.walkAll(node.children, siteWith(site, { quoting: 'none' }));
        return this.walkAll(node.children, opaqueSite(site));
      case 'var':
        return this.walkVarQuote(this.formsOf(node)[0], site);
      case 'namespaced-map':
        return this.walkNamespacedMap(node, site);
      case 'tagged':
        // A tag with a dot and no slash makes a record: `#shop.cart.Order{}`.
        if (/^#[^/\s]+\.[^/]+$/.test(node.text)) {
          this.use(
            { ...node, start: node.start + 1, end: node.start + node.text.length, text: node.text.slice(1) },
            site,
            'value',
          );
        }
        // A data reader gets its form unevaluated.
        return this.walkAll(node.children, node.text === '#js' ? site : opaqueSite(site));
      default:
        return this.walkAll(this.formsOf(node), site);
    }
  }

  walkVarQuote(node: Node | undefined, site: Site): void {
    if (node?.tag === 'symbol') this.use(node, site, 'var-quote');
    else this.walk(node, site);
  }

  private walkQuotedList(list: Node, site: Site): void {
    const [head, ...args] = this.formsOf(list);
    if (head?.tag === 'symbol') this.use(head, site, site.quoting === 'syntax-quote' ? 'call' : 'value');
    else this.walk(head, site);
    this.walkAll(args, site);
  }

  /** In `#:shop{:id 1}` the key is `:shop/id`. */
  private walkNamespacedMap({ text, children }: Node, site: Site): void {
    const qualifier = text.slice(1) === '::' ? '::' : `${text.slice(1)}/`;
    this.formsOf(children[0]).forEach((node, i) => {
      if (i % 2 === 1 || node.tag !== 'keyword' || /^::|\//.test(node.text)) this.walk(node, site);
      else this.record(node, keywordMeaning(qualifier + node.text.slice(1), this.context), site, 'value');
    });
  }

  private skim(root: Node, site: Site): void {
    const opaque = opaqueSite(site);
    visitNodes(root, (node) => (node.children.length === 0 ? this.walk(node, opaque) : node.tag !== 'discard'));
  }

  private isLocalHere(written: string, site: Site): boolean {
    // In ClojureScript a local may be a constructor or have properties: `Widget.`, `event.target`.
    const dot = this.context.platform === 'clj' ? -1 : written.indexOf('.');
    const name = written[0] === '%' && /^%(?:\d+|&)$/.test(written) ? '%' : dot > 0 ? written.slice(0, dot) : written;
    return this.bound.has(name) && isLocal(site, name) && (dot < 0 || !written.includes('/'));
  }
}
