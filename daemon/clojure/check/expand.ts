/** Expands the project's macros that only fill in a template, so that the code in their calls can be checked. */
import { analyseForm } from '../analysis/analyse';
import type { Analysis, Context, Definition, FormFacts } from '../analysis/facts';
import { symbolMeaning, Vocabulary } from '../analysis/names';
import { readAs } from '../analysis/nodes';
import type { Resolver } from '../analysis/resolver';
import { acceptsArity, SPECIAL_FORMS } from '../analysis/standard';
import type { MacroCall } from '../analysis/walker';
import { type Node, treeOf, visitNodes, withoutMeta } from '../syntax/tree';

/** These bound the work for one form, as a macro may call itself or repeat its arguments. */
const MAX_EXPANSIONS = 200;
const MAX_TEMPLATE_LENGTH = 3000;
const MAX_GROWTH = 8;

/** The offset of what comes from a template, and so is nowhere in the calling form. */
export const NOWHERE = -1;

const made = (tag: Node['tag'], text: string, children: Node[] = []): Node => ({
  tag,
  start: NOWHERE,
  end: NOWHERE,
  text,
  children,
});

/** What the macro's parameters and locals stand for. A rest parameter is a list. */
type Values = Map<string, Node>;

function match(pattern: Node, value: Node | undefined, values: Values, forms: (node: Node) => Node[]): void {
  const bare = withoutMeta(pattern);
  if (bare.tag === 'symbol') values.set(bare.text, value ?? made('constant', 'nil'));
  if (bare.tag !== 'vector' || !value || (value.tag !== 'vector' && value.tag !== 'list')) return;
  const [parts, items] = [forms(bare), forms(value)];
  parts.forEach((part, i) => {
    const marker = parts[i - 1]?.text;
    if (marker === '&') match(part, made('list', '(', items.slice(i - 1)), values, forms);
    else match(part, marker === ':as' ? value : items[i], values, forms);
  });
}

function unquotesOf(template: Node): string {
  const names = new Set<string | undefined>();
  visitNodes(template, ({ tag, children }) => void (tag.startsWith('unquote') && names.add(children[0]?.text)));
  return [...names].sort().join(' ');
}

/**
 * The template that a macro's body ends in, under any `let`, and any `if` whose branches use the same arguments.
 * A local that is no gensym has an unknown value.
 */
function templateOf(body: Node[], values: Values, forms: (node: Node) => Node[]): Node | undefined {
  let last = body.at(-1);
  while (last?.tag === 'list' && forms(last)[0]?.text === 'let' && forms(last).length > 2) {
    const bindings = forms(forms(last)[1]!);
    for (let i = 0; i < bindings.length; i += 2) {
      visitNodes(bindings[i]!, ({ text }) => void values.delete(text));
      const isGensym = bindings[i + 1]?.children[0]?.text === 'gensym';
      if (isGensym) values.set(bindings[i]!.text, made('symbol', `${bindings[i]!.text}#`));
    }
    last = forms(last).at(-1);
  }
  if (last?.tag === 'syntax-quote') return last.children[0];
  const [head, , ...branches] = last?.tag === 'list' ? forms(last) : [];
  if (head?.text !== 'if' || branches.length !== 2) return undefined;
  const [first, second] = branches.map((branch) => templateOf([branch], values, forms));
  return first && second && unquotesOf(first) === unquotesOf(second) ? first : undefined;
}

/** A template's symbol, as the syntax quote qualifies it. */
function qualified(written: string, context: Context): string {
  const meaning = written.endsWith('#') || SPECIAL_FORMS.has(written) ? undefined : symbolMeaning(written, context);
  return meaning?.kind === 'var' && !written.endsWith('.') ? `${meaning.namespace}/${meaning.name}` : written;
}

function fill(node: Node, values: Values, context: Context, spend: (node: Node) => void): Node[] {
  if (node.tag === 'symbol') return [made('symbol', qualified(node.text, context))];
  if (node.tag !== 'unquote' && node.tag !== 'unquote-splicing') {
    const children = readAs(node.children, context.platform).flatMap((child) => fill(child, values, context, spend));
    return [made(node.tag, node.text, children)];
  }
  const [inner] = node.children;
  if (inner?.tag === 'quote' && inner.children[0]?.tag === 'symbol') return [made('symbol', inner.children[0].text)];
  const value = inner && values.get(inner.text);
  if (!value || (node.tag === 'unquote-splicing' && value.tag !== 'list' && value.tag !== 'vector')) {
    return [made(node.tag, node.text)];
  }
  spend(value);
  return node.tag === 'unquote' ? [value] : value.children;
}

/** Whether a list among the arguments went into code that the macro runs, and whose result is not known. */
function losesCode(expansion: Node, args: Node[]): boolean {
  const lost = new Set(args.filter(({ tag }) => tag === 'list'));
  let computes = false;
  visitNodes(expansion, (node) => {
    computes ||= node.start === NOWHERE && node.tag.startsWith('unquote');
    return !lost.delete(node);
  });
  return computes && lost.size > 0;
}

/** The forms of the arity that takes `count` arguments, parameters first. */
function arityFor(macro: Definition, text: string, count: number, forms: (node: Node) => Node[]): Node[] {
  const tail = forms(withoutMeta(treeOf(text, macro))).slice(2);
  const first = tail.findIndex((node) => withoutMeta(node).tag === 'vector');
  const all = first >= 0 ? [tail.slice(first)] : tail.filter(({ tag }) => tag === 'list').map(forms);
  return all[macro.arities!.findIndex((arity) => acceptsArity([arity], count))] ?? [];
}

/** The form's facts as they are once its macros are expanded. Only usages that are not `NOWHERE` are the form's own. */
export function expandedFacts(facts: FormFacts, { lintAs, platform }: Analysis, resolver: Resolver): FormFacts {
  let expansions = 0;
  let budget = MAX_GROWTH * facts.source.length;
  const spend = (value: Node): void => visitNodes(value, () => budget-- > 0);

  const expand = ({ head, args }: MacroCall): Node | undefined => {
    const { namespace, name, definition: macro, analysis } = resolver.resolve(head);
    if (macro?.kind !== 'macro' || !macro.arities || macro.end - macro.start > MAX_TEMPLATE_LENGTH) return undefined;
    if (resolver.definitionsOf(namespace, name, platform).length > 1) return undefined;
    if (head.arity === undefined || expansions++ >= MAX_EXPANSIONS || budget <= 0) return undefined;
    const { context } = macro.site;
    const inMacro = (node: Node): Node[] => readAs(node.children, context.platform);
    const [parameters, ...body] = arityFor(macro, analysis!.text, args.length, inMacro);
    if (!parameters) return undefined;
    const values: Values = new Map();
    match(parameters, made('list', '(', args), values, (node) => readAs(node.children, platform));
    const template = templateOf(body, values, inMacro);
    const expansion = template && fill(template, values, context, spend)[0];
    return expansion && budget > 0 && !losesCode(expansion, args) ? expansion : undefined;
  };
  return analyseForm(facts.source, facts.isBroken, facts.before, { lintAs, vocabulary: new Vocabulary(), expand });
}
