/** The forms that change what names mean: `ns`, and its clauses when they are called on their own. */
import type { Node } from '../syntax/tree';
import type { Context, Site } from './facts';
import { addImport, addLibrary, addLibspec, type Clause, type Draft, emptyContext } from './libspecs';
import { redraft, referCore, unquoted } from './libspecs';
import { spanOf, stringValue, valueAfter } from './nodes';
import type { Handler, MacroCall, Walker } from './walker';

function addLoads(walker: Walker, kind: 'load' | 'load-file', paths: Node[], site: Site): void {
  for (const node of paths) {
    if (node.tag === 'string') walker.loads.push({ ...spanOf(node), kind, path: stringValue(node), site });
    else walker.walk(node, site);
  }
}

function enter(walker: Walker, { form, site }: MacroCall, kind: 'ns' | 'in-ns', name: Node, doc?: Node): Draft {
  const previous = walker.context;
  if (!site.inComment) {
    const text = doc?.tag === 'string' ? stringValue(doc) : undefined;
    walker.namespaces.push({ ...spanOf(form), kind, name: name.text, nameSpan: spanOf(name), doc: text });
  }
  let known: Context | undefined = previous;
  while (known && known.namespace !== name.text) known = known.previous;
  if (known !== previous) walker.context = { ...(known ?? emptyContext(previous.platform, name.text)), previous };
  return redraft(walker);
}

function addClause(clause: Clause, forms: Node[]): void {
  const { walker, kind, site } = clause;
  if (/^(?:require|use)(?:-macros)?$/.test(kind)) for (const spec of forms) addLibspec(clause, walker.bare(spec));
  else if (kind === 'import') for (const spec of forms) addImport(clause, walker.bare(spec));
  else if (kind === 'refer-clojure') referCore(clause, forms);
  else if (kind === 'refer' && forms[0]) addLibrary(clause, forms[0], forms[0], forms.slice(1));
  else if (kind === 'load') addLoads(walker, kind, forms, site);
  else if (kind === 'refer-global' || kind === 'require-global') {
    if (kind === 'require-global') for (const spec of forms) addLibspec({ ...clause, kind: 'require' }, spec);
    else addLibrary({ ...clause, kind: 'refer' }, forms[0]!, { ...forms[0]!, tag: 'string', text: '"js"' }, forms);
  }
}

/** A call such as `(require '[shop.cart :as cart])`. Arguments that are computed are only walked. */
const calledClause: Handler = (walker, { head, args, site }) => {
  const isMacro = head.name === 'import' || head.name === 'refer-clojure';
  const literals = args.flatMap((node) => {
    const form = unquoted(walker, node);
    if (form && (isMacro || form !== node || node.tag === 'keyword')) return [form];
    walker.walk(node, site);
    return [];
  });
  if (head.name === 'refer' && literals.length < args.length) return;
  addClause({ walker, draft: redraft(walker), site, kind: head.name, inNsForm: false }, literals);
};

function quotedSymbol(walker: Walker, node: Node | undefined): Node | undefined {
  const form = unquoted(walker, node);
  return form !== node && form?.tag === 'symbol' ? form : undefined;
}

export const namespaceHandlers = {
  ns(walker, call) {
    const [written, ...forms] = call.args;
    const name = walker.bare(written);
    if (name?.tag !== 'symbol' || call.site.runs !== 'at-load') return;
    const entries = [...walker.metadataOf(written!), ...forms].flatMap((node) =>
      node.tag === 'map' ? walker.formsOf(node) : [],
    );
    const draft = enter(walker, call, 'ns', name, forms[0]?.tag === 'string' ? forms[0] : valueAfter(entries, ':doc'));
    for (const form of forms.map((node) => walker.bare(node))) {
      const [head, ...specs] = form.tag === 'list' || form.tag === 'vector' ? walker.formsOf(form) : [];
      const kind = head?.text.replace(/^:/, '');
      if (kind && specs.length > 0) addClause({ walker, draft, site: call.site, kind, inNsForm: true }, specs);
    }
  },
  'in-ns'(walker, call) {
    const name = quotedSymbol(walker, call.args[0]);
    if (name && call.site.runs === 'at-load') enter(walker, call, 'in-ns', name);
    else walker.walkAll(call.args, call.site);
  },
  require: calledClause,
  refer: calledClause,
  'refer-clojure': calledClause,
  import: calledClause,
  alias(walker, { form, args, site }) {
    const alias = quotedSymbol(walker, args[0]);
    // The namespace may be made on the spot: `(alias 'cart (create-ns 'shop.cart))`.
    const name = quotedSymbol(walker, args[1]) ?? quotedSymbol(walker, walker.formsOf(args[1])[1]);
    if (!alias || !name) return walker.walkAll(args, site);
    const clause = { walker, draft: redraft(walker), site, kind: 'require', inNsForm: false };
    addLibrary(clause, form, name, [{ ...alias, tag: 'keyword', text: ':as-alias' }, alias]);
  },
  load: (walker, { head, args, site }) => addLoads(walker, head.name === 'load' ? 'load' : 'load-file', args, site),
} satisfies Record<string, Handler>;
