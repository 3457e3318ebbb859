/** The forms that neither define nor mainly bind: threading, quoting, interop, `try`, `case` and assertions. */
import type { Node } from '../syntax/tree';
import { bind } from './bindings';
import type { Site } from './facts';
import { opaqueSite, siteWith } from './site';
import type { Handler, Walker } from './walker';

/** Stands for a threaded value that has been walked already. */
const VALUE: Node = { tag: 'constant', start: 0, end: 0, text: 'nil', children: [] };

/** The call that a threading macro makes of one step. */
function threaded(walker: Walker, step: Node, value: Node, isLast: boolean): Node {
  const bare = walker.bare(step);
  const [head = VALUE, ...args] = bare.tag === 'list' ? walker.formsOf(bare) : [bare];
  const children = isLast ? [head, ...args, value] : [head, value, ...args];
  const call: Node = { tag: 'list', start: step.start, end: step.end, text: '(', children };
  return walker.metadataOf(step).reduce((form, piece) => ({ ...step, children: [piece, form] }), call);
}

/** A step that may bind, as in `(->> (inc a) (let [a 1]))`, gets the steps before it. Others are walked apart. */
function thread(isLast: boolean): Handler {
  return (walker, { args: [first = VALUE, ...steps], site }) => {
    let value = first;
    for (const step of steps) {
      const mayBind = isLast && step.tag === 'list' && walker.bare(walker.formsOf(step)[1])?.tag === 'vector';
      if (!mayBind) walker.walk(value, site);
      value = threaded(walker, step, mayBind ? value : VALUE, isLast);
    }
    walker.walk(value, site);
  };
}

function threadIf(isLast: boolean): Handler {
  return (walker, { args, site }) =>
    args.forEach((node, i) => walker.walk(i > 0 && i % 2 === 0 ? threaded(walker, node, VALUE, isLast) : node, site));
}

/** Walks `member` or `(member args…)`, whose name is no var. */
function walkMember(walker: Walker, member: Node | undefined, site: Site): void {
  walker.walkAll(walker.formsOf(walker.bare(member)).slice(1), site);
}

function walkTryClause(walker: Walker, clause: Node, site: Site): void {
  const [head, ...forms] = clause.tag === 'list' ? walker.formsOf(clause) : [];
  if (head?.text === 'finally') walker.walkAll(forms, site);
  else if (head?.text === 'catch') {
    walker.walk(forms[0], site);
    walker.walkAll(forms.slice(2), bind(walker, forms[1], site));
  } else walker.walk(clause, site);
}

function walkAssertion(walker: Walker, form: Node | undefined, site: Site): void {
  if (form?.tag !== 'list') return walker.walk(form, site);
  const [head, ...args] = walker.formsOf(form);
  const isThrown = head?.text === 'thrown?' || head?.text === 'thrown-with-msg?';
  const mayBeArity = !/ExceptionInfo$|AssertionError$/.test(args[0]?.text ?? '');
  walker.descend(form, site, () =>
    isThrown
      ? walker.walkAll(args, mayBeArity ? siteWith(site, { assertion: 'throws' }) : site)
      : walker.walkCall(form, site, siteWith(site, { assertion: 'head' })),
  );
}

/** These bound the work of putting values into a template. */
const MAX_TEMPLATE_LENGTH = 1000;
const TEMPLATE_HEAD = /[(/](?:are|do-template)\s/;

const substituted = (node: Node, values: Map<string, Node>): Node =>
  node.tag === 'symbol'
    ? (values.get(node.text) ?? node)
    : { ...node, children: node.children.map((child) => substituted(child, values)) };

/** A value of `are` means what it does in its place in the template, which may quote it, or bind its names. */
const walkTemplate: Handler = (walker, { head, args: [names, template = VALUE, ...values], site }) => {
  const walkOnce = (form: Node, at: Site): void =>
    head.name === 'are' ? walkAssertion(walker, form, at) : walker.walk(form, at);
  walkOnce(template, bind(walker, names, site));
  const parameters = walker.formsOf(names).map(({ text }) => text);
  const opaque = opaqueSite(site);
  const isNested = [template, ...values].some((node) => TEMPLATE_HEAD.test(walker.textOf(node)));
  if (isNested || parameters.length === 0 || template.end - template.start > MAX_TEMPLATE_LENGTH) {
    return walker.walkAll(values, opaque);
  }
  for (let i = 0; i < values.length; i += parameters.length) {
    const row = values.slice(i, i + parameters.length);
    const count = walker.usages.length;
    walkOnce(substituted(template, new Map(parameters.map((name, at) => [name, row[at] ?? VALUE]))), site);
    const inRow = walker.usages.splice(count).filter(({ start }) => start >= row[0]!.start);
    for (const usage of new Map(inRow.map((each) => [each.start, each])).values()) walker.usages.push(usage);
  }
};

export const controlHandlers = {
  code: (walker, { args, site }) => walker.walkAll(args, site),
  opaque: (walker, { args, site }) => walker.walkAll(args, opaqueSite(site)),
  quote: (walker, { args, site }) => walker.walkAll(args, siteWith(site, { quoting: 'quote' })),
  var: (walker, { args, site }) => walker.walkVarQuote(args[0], site),
  comment(walker, { args, site }) {
    // Loading the file skips a comment's requires.
    const { context } = walker;
    walker.walkAll(args, siteWith(site, { inComment: true }));
    walker.context = context;
  },
  try: (walker, { args, site }) => args.forEach((clause) => walkTryClause(walker, clause, site)),
  case(walker, { args, site }) {
    const constants: Site = siteWith(site, { quoting: 'quote' });
    args.forEach((node, i) => walker.walk(node, i % 2 === 1 && i < args.length - 1 ? constants : site));
  },
  // ClojureScript also has `(set! node -id 1)`.
  'set!': (walker, { args, site }) => walker.walkAll(args.length === 3 ? args.toSpliced(1, 1) : args, site),
  '.'(walker, { args: [target, member, ...args], site }) {
    walker.walk(target, site);
    walkMember(walker, member, site);
    walker.walkAll(args, site);
  },
  '..'(walker, { args: [target, ...members], site }) {
    walker.walk(target, site);
    for (const member of members) walkMember(walker, member, site);
  },
  'proxy-super': (walker, { head, args, site }) => walker.walkAll(head.name === 'memfn' ? [] : args.slice(1), site),
  '->': thread(false),
  '->>': thread(true),
  'cond->': threadIf(false),
  'cond->>': threadIf(true),
  doto: (walker, { args, site }) =>
    args.forEach((node, i) => walker.walk(i > 0 ? threaded(walker, node, VALUE, false) : node, site)),
  is(walker, { args, site }) {
    walkAssertion(walker, args[0], site);
    walker.walkAll(args.slice(1), site);
  },
  are: walkTemplate,
} satisfies Record<string, Handler>;
