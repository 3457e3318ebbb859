/** Finds the libspecs of an ns form, as nodes that an edit can change. */
import { Failure } from '../../../protocol/failure';
import { skipTrivia } from '../syntax/lexer';
import { childCursor, type Form } from '../syntax/reader';
import { scanForm } from '../syntax/scanner';
import { formsIn, type Node, treeOf, withoutMeta } from '../syntax/tree';

/** Deeper than any real ns form. */
const MAX_NESTING = 8;
const CLAUSES = [':require', ':require-macros', ':use', ':use-macros'];

export interface Libspec {
  namespace: string;
  /** A symbol, a string, or a vector with options. */
  node: Node;
  /** The collections around it, outermost first. */
  within: Node[];
  /** Each option's key and value. */
  options: Map<string, { key: Node; value: Node }>;
}

export const isConditional = ({ tag }: Node): boolean => tag === 'conditional' || tag === 'splicing-conditional';

const isSequence = ({ tag }: Node): boolean => tag === 'vector' || tag === 'list';

export const headOf = (node: Node): string | undefined => (isSequence(node) ? formsIn(node)[0]?.text : undefined);

export function isNsForm(text: string, form: Form): boolean {
  const head = form.kind === 'list' && !form.discarded ? childCursor(text, form)() : undefined;
  return head !== undefined && ['ns', 'clojure.core/ns'].includes(text.slice(head.start, head.end));
}

/** The first ns form of `text`. What follows it is not read. */
export function nsFormOf(text: string): Node {
  for (let at = skipTrivia(text, 0, text.length); at < text.length;) {
    const form = scanForm(text, at, text.length);
    if (form.error) throw new Failure('The file does not read as far as the end of its ns form.', 'Mend that first.');
    if (isNsForm(text, form)) return withoutMeta(treeOf(text, form));
    at = skipTrivia(text, Math.max(form.end, at + 1), text.length);
  }
  throw new Failure('The file has no ns form.', "Insert one, or a (require '[…]) form.");
}

type Placed = Pick<Libspec, 'node' | 'within'>;

/** `nodes`, with all branches in place of each reader conditional. */
function onAllPlatforms(nodes: Node[], within: Node[]): Placed[] {
  if (within.length > MAX_NESTING) return [];
  return nodes.flatMap((node): Placed[] => {
    if (!isConditional(node)) return [{ node, within }];
    const branches = formsIn(node).filter((_, i) => i % 2 === 1);
    if (node.tag === 'conditional') return onAllPlatforms(branches, [...within, node]);
    return branches.flatMap((branch) => onAllPlatforms(formsIn(branch), [...within, node, branch]));
  });
}

function optionsIn(forms: Node[]): Libspec['options'] {
  const options: Libspec['options'] = new Map();
  forms.forEach((key, i) => {
    const value = forms[i + 1];
    if (key.tag === 'keyword' && value && options.get(forms[i - 1]?.text ?? '')?.value !== key) {
      options.set(key.text, { key, value });
    }
  });
  return options;
}

/** The libspecs that `nodes` stand for: on any platform, and those in prefix lists too. */
export function libspecsIn(nodes: Node[], around: Node[] = [], prefix = ''): Libspec[] {
  return onAllPlatforms(nodes, around).flatMap(({ node: written, within }): Libspec[] => {
    const bare = withoutMeta(written);
    const [first, ...rest] = isSequence(bare) ? formsIn(bare) : [bare];
    const names = onAllPlatforms(first ? [first] : [], []).map(({ node }) => withoutMeta(node));
    return names.flatMap(({ tag, text }) => {
      if (tag !== 'symbol' && tag !== 'string') return [];
      const isPrefixList = rest[0] && rest[0].tag !== 'keyword' && !isConditional(rest[0]);
      if (isPrefixList) return libspecsIn(rest, [...within, bare], `${prefix}${text}.`);
      return [{ namespace: prefix + text, node: written, within, options: optionsIn(rest) }];
    });
  });
}

/** The clauses with these heads, on any platform. */
export const clausesOf = (ns: Node, heads: string[]): Placed[] =>
  onAllPlatforms(formsIn(ns).slice(2), [ns]).filter(({ node }) => heads.includes(headOf(node) ?? ''));

/** Whether a reader with this feature takes the branches that the node is in. */
export const isReadOn = (feature: string, { node, within }: Placed): boolean =>
  within.filter(isConditional).every((conditional) => {
    const forms = formsIn(conditional);
    const branch = forms.find((_, i) => i % 2 === 1 && [feature, ':default'].includes(forms[i - 1]!.text));
    return branch !== undefined && branch.start <= node.start && node.end <= branch.end;
  });

/** Those of the clauses with these heads. */
export const libspecsOf = (ns: Node, heads = CLAUSES): Libspec[] =>
  clausesOf(ns, heads).flatMap(({ node, within }) => libspecsIn(formsIn(node).slice(1), [...within, node]));
