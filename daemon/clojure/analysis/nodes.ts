/** Reads the tree as one platform's reader would. */
import type { Span } from '../syntax/scanner';
import type { Node } from '../syntax/tree';
import type { Platform } from './facts';

const MAIN_FEATURES = [':clj', ':cljs', ':bb'];
/** Conditionals inside conditionals are resolved by recursion. */
const MAX_NESTING = 50;

function selects(feature: string, platform: Platform): boolean {
  if (platform === 'other') return !MAIN_FEATURES.includes(feature);
  return feature === ':default' || feature === `:${platform}` || (platform === 'bb' && feature === ':clj');
}

function branchOf(conditional: Node, platform: Platform): Node | undefined {
  const forms = conditional.children.filter(({ tag }) => tag !== 'discard');
  const at = forms.findIndex(({ text }, i) => i % 2 === 0 && selects(text, platform));
  // `other` stands for many dialects, so it reads some branch rather than lose a binding or a require.
  return at >= 0 ? forms[at + 1] : platform === 'other' ? forms[1] : undefined;
}

const isPlain = ({ tag }: Node): boolean =>
  tag !== 'discard' && tag !== 'conditional' && tag !== 'splicing-conditional';

/** The forms that the reader makes of `nodes`: no discards, and each conditional replaced by its branch. */
export function readAs(nodes: Node[], platform: Platform, nesting = 0): Node[] {
  if (nesting > MAX_NESTING || nodes.every(isPlain)) return nodes;
  return nodes.flatMap((node) => {
    if (isPlain(node)) return [node];
    const branch = node.tag === 'discard' ? undefined : branchOf(node, platform);
    if (!branch) return [];
    return readAs(node.tag === 'conditional' ? [branch] : branch.children, platform, nesting + 1);
  });
}

export const spanOf = ({ start, end }: Span): Span => ({ start, end });

/** A string's text, with the escapes that docstrings and paths have. */
export const stringValue = ({ text }: Node): string =>
  text
    .slice(1, -1)
    .replace(/\\(["\\nt])|\r/g, (_, char = '') => (char === 'n' ? '\n' : char === 't' ? '\t' : `${char}`));

/** The value after `key`, in a map's forms or a list of options. */
export function valueAfter(forms: Node[], key: string): Node | undefined {
  const at = forms.findIndex(({ text }, i) => i % 2 === 0 && text === key);
  return at < 0 ? undefined : forms[at + 1];
}
