/** The forms that bind locals. */
import type { Node } from '../syntax/tree';
import { splitName } from '../syntax/tree';
import type { Arity, Site } from './facts';
import { keywordMeaning } from './names';
import { closureSite, opaqueSite } from './site';
import type { Handler, Walker } from './walker';

/** Drops each `:- schema`, as Schema and Malli write them, and walks it. */
export function withoutSchemas(walker: Walker, nodes: Node[], site: Site): Node[] {
  return nodes.filter((node, i) => {
    const isSchema = nodes[i - 1]?.text === ':-';
    if (isSchema) walker.walk(node, site);
    return !isSchema && node.text !== ':-';
  });
}

/** Binds the names after `:keys`, `::cart/keys`, `:strs` or `:syms`. */
function bindKeys(walker: Walker, directive: string, names: Node[], outer: Site): Site {
  let site = outer;
  for (const written of names) {
    const node = walker.bare(written);
    walker.walkMetadata(written, site);
    const key = node.tag === 'keyword' ? node.text : node.text.includes('/') ? `:${node.text}` : undefined;
    const meaning = keywordMeaning(key ?? directive.slice(0, -'keys'.length) + node.text, walker.context);
    if (directive.endsWith('keys')) walker.record(node, meaning, site, 'binding');
    site = walker.withLocal(site, meaning.name);
  }
  return site;
}

function bindMap(walker: Walker, forms: Node[], outer: Site, qualifier = ':'): Site {
  let site = outer;
  const expressions: Node[] = [];
  for (let i = 0; i + 1 < forms.length; i += 2) {
    const [key, value] = [forms[i]!, forms[i + 1]!];
    if (key.tag !== 'keyword') {
      site = bind(walker, key, site);
      expressions.push(value);
    } else if (key.text === ':as') site = bind(walker, value, site);
    else if (key.text === ':or')
      expressions.push(...walker.formsOf(walker.bare(value)).filter((_, at) => at % 2 === 1));
    else {
      const directive = key.text === ':keys' ? `${qualifier}keys` : key.text;
      site = bindKeys(walker, directive, walker.formsOf(walker.bare(value)), site);
    }
  }
  walker.walkAll(expressions, site);
  return site;
}

/** The site inside a binding of `pattern`. */
export function bind(walker: Walker, pattern: Node | undefined, outer: Site): Site {
  if (!pattern) return outer;
  const node = walker.bare(pattern);
  walker.walkMetadata(pattern, outer);
  if (node.tag === 'symbol') return node.text === '&' ? outer : walker.withLocal(outer, splitName(node.text).name);
  if (node.tag === 'keyword') return outer;
  // Whatever is not understood may bind anything.
  let site = opaqueSite(outer);
  walker.descend(node, outer, () => {
    const forms = walker.formsOf(node);
    if (node.tag === 'map') site = bindMap(walker, forms, outer);
    else if (node.tag === 'vector') {
      site = withoutSchemas(walker, forms, outer).reduce((inner, part) => bind(walker, part, inner), outer);
    } else if (node.tag === 'namespaced-map') {
      site = bindMap(walker, walker.formsOf(forms[0]), outer, node.text === '#::' ? '::' : `${node.text.slice(1)}/`);
    } else walker.walk(node, site);
  });
  return site;
}

/** The site after a binding vector, with the modifiers of `for`. */
function bindPairs(walker: Walker, vector: Node | undefined, outer: Site, allowsLet = true): Site {
  if (walker.bare(vector)?.tag !== 'vector') {
    walker.walk(vector, opaqueSite(outer));
    return opaqueSite(outer);
  }
  const forms = walker.formsOf(walker.bare(vector));
  let site = outer;
  for (let i = 0; i < forms.length; i += 2) {
    if (forms[i]!.text === ':let' && allowsLet) site = bindPairs(walker, forms[i + 1], site, false);
    else {
      walker.walk(forms[i + 1], site);
      site = bind(walker, forms[i], site);
    }
  }
  return site;
}

export function arityOf(walker: Walker, parameters: Node): Arity {
  const forms = walker.formsOf(parameters).filter((node, i, all) => node.text !== ':-' && all[i - 1]?.text !== ':-');
  const rest = forms.findIndex(({ text }) => text === '&');
  return { fixed: rest < 0 ? forms.length : rest, variadic: rest >= 0, parameters: walker.textOf(parameters) };
}

/** Each arity's forms, parameters first, in what follows a function's name. */
export function arityForms(walker: Walker, tail: Node[]): Node[][] {
  if (walker.bare(tail[0])?.tag === 'vector') return [tail];
  return tail.map((node) => (walker.bare(node).tag === 'list' ? walker.formsOf(walker.bare(node)) : [node]));
}

/** Walks a function's parameters and bodies. It gives the arities, unless the function is misshapen. */
export function walkArities(walker: Walker, tail: Node[], site: Site): Arity[] | undefined {
  const arities: Arity[] = [];
  let isCertain = true;
  for (const forms of arityForms(walker, tail)) {
    const parameters = walker.bare(forms[0]);
    if (parameters?.tag !== 'vector') {
      isCertain &&= parameters?.tag === 'map';
      walker.walkAll(forms, opaqueSite(site));
      continue;
    }
    arities.push(arityOf(walker, parameters));
    const inner = bind(walker, forms[0], site);
    const hasConditions = forms[1]?.tag === 'map' && forms.length > 2;
    walker.walk(forms[1], hasConditions ? walker.withLocal(inner, '%') : inner);
    walker.walkAll(forms.slice(2), inner);
  }
  return isCertain && arities.length > 0 ? arities : undefined;
}

/** Walks what follows `fn`. */
export function walkFn(walker: Walker, args: Node[], site: Site): Arity[] | undefined {
  const isNamed = walker.bare(args[0])?.tag === 'symbol';
  const inner = isNamed ? bind(walker, args[0], site) : site;
  return walkArities(walker, withoutSchemas(walker, args.slice(Number(isNamed)), site), inner);
}

export const bindingHandlers = {
  let(walker, { args, site }) {
    walker.walkAll(args.slice(1), bindPairs(walker, args[0], site));
  },
  'with-let'(walker, { args, site }) {
    const inner = bindPairs(walker, args[0], site);
    for (const form of args.slice(1)) {
      const [head, ...cleanup] = walker.formsOf(form);
      walker.walkAll(head?.text === 'finally' ? cleanup : [form], inner);
    }
  },
  'if-let'(walker, { args, site }) {
    walker.walk(args[1], bindPairs(walker, args[0], site));
    walker.walkAll(args.slice(2), site);
  },
  'with-transaction'(walker, { args, site }) {
    const [name, ...expressions] = walker.formsOf(args[0]);
    walker.walkAll(expressions, site);
    walker.walkAll(args.slice(1), bind(walker, name, site));
  },
  binding(walker, { args, site }) {
    walker
      .formsOf(args[0])
      .forEach((node, i) => (i % 2 === 0 ? walker.walkVarQuote(node, site) : walker.walk(node, site)));
    walker.walkAll(args.slice(1), site);
  },
  'this-as'(walker, { args, site }) {
    walker.walkAll(args.slice(1), bind(walker, args[0], site));
  },
  'as->'(walker, { args, site }) {
    walker.walk(args[0], site);
    walker.walkAll(args.slice(2), bind(walker, args[1], site));
  },
  amap(walker, { args: [array, index, result, ...expressions], site }) {
    walker.walk(array, site);
    walker.walkAll(expressions, bind(walker, result, bind(walker, index, site)));
  },
  fn(walker, { args, site }) {
    walkFn(walker, args, closureSite(site));
  },
  letfn(walker, { args, site }) {
    const functions = walker.formsOf(args[0]).map((node) => walker.formsOf(walker.bare(node)));
    const inner = functions.reduce((outer, [name]) => bind(walker, name, outer), site);
    for (const forms of functions) walkArities(walker, forms.slice(1), closureSite(inner));
    walker.walkAll(args.slice(1), inner);
  },
  /** Compojure's `:<<` puts a function among the parameters. */
  route(walker, { args: [path, parameters, ...body], site }) {
    walker.walk(path, site);
    const forms = parameters?.tag === 'vector' ? walker.formsOf(parameters) : parameters ? [parameters] : [];
    let inner = closureSite(site);
    forms.forEach((node, i) => {
      if (forms[i - 1]?.text === ':<<') walker.walk(node, site);
      else inner = bind(walker, node, inner);
    });
    walker.walkAll(body, inner);
  },
} satisfies Record<string, Handler>;
