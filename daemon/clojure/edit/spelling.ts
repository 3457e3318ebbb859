/** Compares forms, whatever their spacing, commas, comments and metadata. */
import { formsIn, type Node, treeOf, withoutMeta } from '../syntax/tree';

/** Keys and dispatch values are small, and the bound keeps the work linear. */
const MAX_COMPARED = 1000;

/** Equal for equal forms. Undefined for a form that is too large to compare. */
export function spellingOf(node: Node): string | undefined {
  const bare = withoutMeta(node);
  if (bare.children.length === 0) return bare.text;
  if (bare.end - bare.start > MAX_COMPARED) return undefined;
  const parts = formsIn(bare).map(spellingOf);
  return `${bare.text} ${(bare.tag === 'set' ? parts.sort() : parts).join(' ')} )`;
}

export const treeOfText = (text: string): Node => treeOf(text, { start: 0, end: text.length });

export const spellingOfText = (text: string): string => spellingOf(treeOfText(text)) ?? text;
