/** Protocols, the types that implement them, and extensions. */
import type { Node } from '../syntax/tree';
import { arityOf, bind, walkArities, withoutSchemas } from './bindings';
import { defineName } from './definitions';
import type { Arity, Site, Usage } from './facts';
import { spanOf } from './nodes';
import { bodySite, closureSite } from './site';
import type { Handler, MacroCall, Walker } from './walker';

/** Drops options such as `:load-ns true`. */
const withoutOptions = (forms: Node[]): Node[] =>
  forms.filter(({ tag }, i) => tag !== 'keyword' && forms[i - 1]?.tag !== 'keyword');

const isMethod = (walker: Walker, node: Node): boolean => {
  const [, second] = walker.bare(node).tag === 'list' ? walker.formsOf(walker.bare(node)) : [];
  return second !== undefined && second.tag !== 'string' && second.tag !== 'symbol';
};

/** Walks the name of a type or protocol. ClojureScript has words there that name nothing, such as `string`. */
function useType(walker: Walker, written: Node | undefined, site: Site): Usage | undefined {
  const node = walker.bare(written);
  if (node?.tag !== 'symbol') return void walker.walk(node, site);
  const isWord = /^(?:Object|default|object|string|number|array|function|boolean|symbol|bigint)$/.test(node.text);
  return isWord && walker.context.platform === 'cljs' ? undefined : walker.use(node, site, 'value');
}

function addExtension(walker: Walker, { form, head }: MacroCall, target: Usage | undefined, dispatch: string): void {
  const definer = `${head.namespace}/${head.name}`;
  if (target) walker.extensions.push({ ...spanOf(form), kind: 'protocol', definer, target, dispatch });
}

function walkMethod(walker: Walker, method: Node, protocol: Usage | undefined, site: Site): void {
  const [written, ...tail] = walker.formsOf(walker.bare(method));
  const name = walker.bare(written)!;
  // A protocol may be named by its interface, as `shop.cart.Priced`.
  const namespace = protocol?.kind === 'class' ? protocol.namespace.replaceAll('_', '-') : protocol?.namespace;
  if (protocol && namespace && name.tag === 'symbol' && !/^(?:javax?|clojure\.lang)\b/.test(namespace)) {
    const meaning = { kind: 'var', namespace, name: name.text.slice(name.text.indexOf('/') + 1) } as const;
    walker.record(name, { ...meaning, via: protocol.via === 'own' ? 'own' : 'refer' }, site, 'implementation');
  }
  walkArities(walker, withoutSchemas(walker, tail, site), site);
}

/** Walks protocols, each followed by its methods. */
function walkImplementations(walker: Walker, call: MacroCall, specs: Node[], type: string, inMethods: Site): void {
  let protocol: Usage | undefined;
  for (const spec of withoutOptions(specs)) {
    if (isMethod(walker, spec)) walkMethod(walker, spec, protocol, inMethods);
    else addExtension(walker, call, (protocol = useType(walker, spec, call.site)), type);
  }
}

function defineType(kind: 'record' | 'type'): Handler {
  return (walker, call) => {
    const [name, ...rest] = call.args;
    const preamble = rest[0]?.tag === 'string' ? rest.splice(0, 1) : [];
    const [fields, ...specs] = rest;
    const type = defineName(walker, call, name, { kind }, preamble);
    if (!type || !fields) return;
    const construct = (prefix: string, arity: Arity): unknown =>
      walker.define(call, walker.bare(name!), {
        kind: 'constructor',
        name: prefix + type.name,
        owner: type.name,
        arities: [arity],
      });
    construct('->', arityOf(walker, walker.bare(fields)));
    if (kind === 'record') construct('map->', { fixed: 1, variadic: false, parameters: '[m]' });
    const hidden = kind === 'record' ? ['__meta', '__extmap', '__hash', '__hasheq'] : [];
    const site = hidden.reduce((outer, field) => walker.withLocal(outer, field), bodySite(call.site));
    walkImplementations(walker, call, specs, type.name, bind(walker, fields, site));
  };
}

export const protocolHandlers = {
  defprotocol(walker, call) {
    const [name, ...specs] = call.args;
    const preamble = specs.slice(0, 1).filter(({ tag }) => tag === 'string');
    const protocol = defineName(walker, call, name, { kind: 'protocol' }, preamble);
    for (const spec of withoutOptions(specs).map((node) => walker.bare(node))) {
      if (spec.tag !== 'list') continue;
      const [method, ...forms] = withoutSchemas(walker, walker.formsOf(spec), call.site);
      const vectors = forms.filter((node) => walker.bare(node).tag === 'vector');
      for (const vector of vectors) bind(walker, vector, call.site);
      const arities = vectors.map((node) => arityOf(walker, walker.bare(node)));
      const details = { kind: 'protocol-method', owner: protocol?.name, arities } as const;
      defineName(
        walker,
        call,
        method,
        details,
        forms.filter(({ tag }) => tag === 'string'),
      );
    }
  },
  definterface(walker, call) {
    defineName(walker, call, call.args[0], { kind: 'type' });
  },
  defrecord: defineType('record'),
  deftype: defineType('type'),
  reify: (walker, call) => walkImplementations(walker, call, call.args, '', closureSite(call.site)),
  proxy(walker, call) {
    const [types, args, ...methods] = call.args;
    for (const type of walker.formsOf(types)) addExtension(walker, call, useType(walker, type, call.site), '');
    walker.walk(args, call.site);
    const site = walker.withLocal(closureSite(call.site), 'this');
    for (const method of methods) walkArities(walker, walker.formsOf(walker.bare(method)).slice(1), site);
  },
  'extend-type'(walker, call) {
    const [type, ...specs] = call.args;
    useType(walker, type, call.site);
    walkImplementations(walker, call, specs, walker.textOf(type), bodySite(call.site));
  },
  'extend-protocol'(walker, call) {
    const protocol = useType(walker, call.args[0], call.site);
    for (const spec of call.args.slice(1)) {
      if (isMethod(walker, spec) && !/^\(\s*(?:class|type|Class\/forName)\s/.test(walker.textOf(spec))) {
        walkMethod(walker, spec, protocol, bodySite(call.site));
      } else {
        useType(walker, spec, call.site);
        addExtension(walker, call, protocol, walker.textOf(spec));
      }
    }
  },
  extend(walker, call) {
    const type = walker.textOf(call.args[0]);
    call.args.forEach((node, i) => {
      if (i % 2 === 1) addExtension(walker, call, useType(walker, node, call.site), type);
      else walker.walk(node, call.site);
    });
  },
} satisfies Record<string, Handler>;
