/** The forms that define vars. */
import type { Node } from '../syntax/tree';
import { walkArities, walkFn, withoutSchemas } from './bindings';
import type { Arity, Definition, Site } from './facts';
import { keywordMeaning } from './names';
import { spanOf, stringValue, valueAfter } from './nodes';
import { bodySite, opaqueSite, siteWith } from './site';
import type { Handler, MacroCall, Walker } from './walker';

/** Defines the symbol that `written` is, with what its metadata, a docstring and an attribute map say. */
export function defineName(
  walker: Walker,
  call: MacroCall,
  written: Node | undefined,
  { kind, owner, arities }: Pick<Definition, 'kind' | 'owner' | 'arities'>,
  preamble: Node[] = [],
): Definition | undefined {
  const name = walker.bare(written);
  if (!written || name?.tag !== 'symbol') {
    walker.walk(written, opaqueSite(call.site));
    return undefined;
  }
  const pieces = [...walker.metadataOf(written), ...preamble];
  const entries = pieces.flatMap((piece) =>
    piece.tag === 'keyword' ? [piece, piece] : piece.tag === 'map' ? walker.formsOf(piece) : [],
  );
  const has = (key: string): boolean => !['nil', 'false'].includes(valueAfter(entries, key)?.text ?? 'nil');
  const doc = preamble.find(({ tag }) => tag === 'string') ?? valueAfter(entries, ':doc');
  const definition = walker.define(call, name, {
    isPrivate: has(':private') || call.head.name.endsWith('-'),
    isDynamic: has(':dynamic'),
    isInlined: has(':const') || has(':inline') || call.head.name === 'definline',
    doc: doc?.tag === 'string' ? stringValue(doc) : undefined,
    kind: has(':macro') ? 'macro' : kind,
    owner,
    arities,
  });
  // ClojureScript does not evaluate a var's metadata.
  const isEvaluated = walker.context.platform !== 'cljs';
  walker.walkMetadata(written, call.site, isEvaluated);
  walker.walkAll(preamble, isEvaluated ? call.site : opaqueSite(call.site));
  return definition;
}

/** Splits off the docstring and the attribute map that may follow a name. */
function splitPreamble(forms: Node[]): [preamble: Node[], rest: Node[]] {
  let length = forms[0]?.tag === 'string' ? 1 : 0;
  if (forms[length]?.tag === 'map') length++;
  return [forms.slice(0, length), forms.slice(length)];
}

function defineFunction(walker: Walker, call: MacroCall, kind: 'function' | 'macro', site: Site): void {
  const [name, ...forms] = withoutSchemas(walker, call.args, call.site);
  const [preamble, tail] = splitPreamble(forms);
  const definition = defineName(walker, call, name, { kind }, preamble);
  const arities = walkArities(walker, tail, site);
  if (definition?.kind === kind) definition.arities = arities;
}

/** Walks a `def`'s value. If that is a function, it gives the arities. */
function walkValue(walker: Walker, value: Node, site: Site): Arity[] | undefined {
  const [head, ...args] = value.tag === 'list' ? walker.formsOf(value) : [];
  if (head?.text === 'fn' && !walker.context.hiddenCore.has('fn')) {
    walker.use(head, site, 'call');
    return walkFn(walker, args, bodySite(site));
  }
  walker.walk(value, value.tag === 'fn' ? bodySite(site) : site);
  return undefined;
}

export const definitionHandlers = {
  def(walker, call) {
    const [name, ...forms] = withoutSchemas(walker, call.args, call.site);
    const preamble = forms.length > 1 && forms[0]!.tag === 'string' ? forms.splice(0, 1) : [];
    const definition = defineName(walker, call, name, { kind: 'var' }, preamble);
    if (forms.length !== 1) return walker.walkAll(forms, call.site);
    const arities = walkValue(walker, forms[0]!, call.site);
    if (arities && definition?.kind === 'var') Object.assign(definition, { kind: 'function', arities });
  },
  defn: (walker, call) => defineFunction(walker, call, 'function', bodySite(call.site)),
  defmacro: (walker, call) =>
    defineFunction(walker, call, 'macro', walker.withLocal(walker.withLocal(bodySite(call.site), '&form'), '&env')),
  defmulti(walker, call) {
    const [preamble, [dispatch, ...options]] = splitPreamble(call.args.slice(1));
    const definition = defineName(walker, call, call.args[0], { kind: 'multimethod' }, preamble);
    const arities = dispatch && walkValue(walker, dispatch, call.site);
    if (definition) definition.arities = arities;
    walker.walkAll(options, call.site);
  },
  defmethod(walker, { form, head, args: [multimethod, dispatch, ...tail], site }) {
    const name = walker.bare(multimethod);
    const target = name?.tag === 'symbol' ? walker.use(name, site, 'value') : void walker.walk(name, site);
    walker.walk(dispatch, site);
    walkFn(walker, tail, bodySite(site));
    if (!target) return;
    const definer = `${head.namespace}/${head.name}`;
    walker.extensions.push({ ...spanOf(form), kind: 'method', definer, target, dispatch: walker.textOf(dispatch) });
  },
  declare(walker, call) {
    for (const name of call.args) defineName(walker, call, name, { kind: 'declare' });
  },
  deftest(walker, call) {
    defineName(walker, call, call.args[0], { kind: 'test' });
    walker.walkAll(call.args.slice(1), bodySite(call.site));
  },
  registration(walker, call) {
    const [key, ...args] = call.args;
    if (key?.tag === 'keyword') {
      const { namespace, name } = keywordMeaning(key.text, walker.context);
      walker.define(call, key, { kind: 'registration', namespace, name });
    } else walker.walk(key, call.head.name === 'def' ? siteWith(call.site, { quoting: 'syntax-quote' }) : call.site);
    walker.walkAll(args, call.site);
  },
  /** The spec may come before the function, so its name is not looked up. */
  fdef(walker, { args, site }) {
    walker.walk(args[0], siteWith(site, { quoting: 'syntax-quote' }));
    walker.walkAll(args.slice(1), site);
  },
  /** Potemkin's `(import-vars [shop.cart total] shop.stock/level)` copies vars into this namespace. */
  'import-vars'(walker, call) {
    for (const spec of call.args) {
      const [library, ...members] = walker.formsOf(spec);
      const names = library ? members : [spec];
      if (library?.tag === 'symbol') walker.useNamespace(library, library.text, call.site, 'value');
      for (const node of names.flatMap((name) => (name.tag === 'vector' ? walker.formsOf(name) : [name]))) {
        if (node.tag !== 'symbol') continue;
        const from = library && (walker.context.aliases.get(library.text) ?? library.text);
        const site = opaqueSite(call.site);
        const usage = from
          ? walker.record(node, { kind: 'var', namespace: from, name: node.text, via: 'refer' }, site, 'value')
          : walker.use(node, site, 'value');
        if (usage) walker.define(call, node, { kind: 'guess', name: usage.name });
      }
    }
  },
} satisfies Record<string, Handler>;
