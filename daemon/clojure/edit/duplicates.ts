/** Clojure's reader refuses a map or set literal that has a key twice, which the scanner does not look for. */
import type { ReadError, Span } from '../syntax/reader';
import { formsIn, type Node, treeOf, visitNodes } from '../syntax/tree';
import { squeeze } from './code-text';
import { isConditional } from './libspecs';
import { spellingOf } from './spelling';

/** A tree takes some forty times the memory of its text. */
const MAX_FORM = 2_000_000;

/** Each reading of these makes a new value. */
const NEVER_EQUAL = ['regex', 'fn', 'syntax-quote', 'tagged', 'eval', 'conditional', 'splicing-conditional'];

function canBeEqual(key: Node): boolean {
  let can = true;
  visitNodes(key, ({ tag, text }) => (can &&= !NEVER_EQUAL.includes(tag) && text !== '##NaN'));
  return can;
}

function keysOf(node: Node): Node[] {
  if (node.tag === 'set') return formsIn(node);
  // A conditional may stand for any number of forms, so what follows it may be keys or values.
  return node.tag === 'map' && !node.children.some(isConditional) ? formsIn(node).filter((_, i) => i % 2 === 0) : [];
}

/** Each key that repeats an earlier one of its literal. */
export function duplicateKeys(text: string, form: Span): ReadError[] {
  if (form.end - form.start > MAX_FORM || !text.slice(form.start, form.end).includes('{')) return [];
  const duplicates: ReadError[] = [];
  visitNodes(treeOf(text, form), (node) => {
    const keys = keysOf(node);
    if (keys.length < 2) return;
    const seen = new Set<string>();
    for (const key of keys) {
      const spelling = spellingOf(key);
      if (spelling === undefined) continue;
      if (seen.has(spelling) && canBeEqual(key)) {
        const message = `the key ${squeeze(text.slice(key.start, key.end))} occurs twice`;
        duplicates.push({ offset: key.start, message, cause: 'syntax' });
      }
      seen.add(spelling);
    }
  });
  return duplicates;
}
