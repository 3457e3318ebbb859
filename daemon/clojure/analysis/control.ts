/** The forms that neither define nor mainly bind: threading, quoting, interop, `try`, `case` and assertions. */
import type { Node } from '../syntax/tree';
import { bind } from './bindings';
import type { Site } from './facts';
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
  walker.descend(form, site, () =>
    isThrown
      ? walker.walkAll(args, { ...site, assertion: 'throws' })
      : walker.walkCall(form, site, { ...site, assertion: 'head' }),
  );
}

export const controlHandlers = {
  code: (walker, { args, site }) => walker.walkAll(args, site),
  opaque: (walker, { args, site }) => walker.walkAll(args, { ...site, opaque: true }),
  quote: (walker, { args, site }) => walker.walkAll(args, { ...site, quoting: 'quote' }),
  var: (walker, { args, site }) => walker.walkVarQuote(args[0], site),
  comment(walker, { args, site }) {
    // Loading the file skips a comment's requires.
    const { context } = walker;
    walker.walkAll(args, { ...site, inComment: true });
    walker.context = context;
  },
  try: (walker, { args, site }) => args.forEach((clause) => walkTryClause(walker, clause, site)),
  case(walker, { args, site }) {
    const constants: Site = { ...site, quoting: 'quote' };
    args.forEach((node, i) => walker.walk(node, i % 2 === 1 && i < args.length - 1 ? constants : site));
  },
  new: (walker, { args, site }) => walker.walkAll(args, site),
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
  /** The values are put into the template, so they are plain code only where it is a plain call of them. */
  are(walker, { args: [names, template, ...values], site }) {
    const inner = bind(walker, names, site);
    walkAssertion(walker, template, inner);
    const [head, ...operands] = walker.formsOf(template);
    const isPlain = head?.text === '=' && operands.every(({ children }) => children.length === 0);
    walker.walkAll(values, isPlain ? inner : { ...inner, opaque: true });
  },
} satisfies Record<string, Handler>;
