/** Sets or removes the value at a path in a literal, and leaves the rest of its text alone. */
import { Failure } from '../../../protocol/failure';
import { read, type Span } from '../syntax/reader';
import { formsIn, type Node, splitName, treeOf, withoutMeta } from '../syntax/tree';
import { endsInComment, marginAt } from './code-text';
import { indented } from './indent';
import { replacing, withItem, withoutItem } from './items';
import { spellingOf, spellingOfText, treeOfText } from './spelling';

const MAX_PATH = 100;
const MAX_LISTED = 20;

interface Key {
  text: string;
  spelling: string;
}

interface Slot extends Span {
  /** The spellings of the keys that lead to it. */
  keys: (string | undefined)[];
  value: Node;
}

/** A collection, as the slots that a key can name. */
interface Level {
  node: Node;
  slots: Slot[];
  isMap: boolean;
  /** The namespace of a map written as `#:my{…}`. */
  qualifier?: string;
}

const slice = (text: string, { start, end }: Span): string => text.slice(start, end);

function keysIn(path: string): Key[] {
  const { forms, errors } = read(path);
  const tree = treeOfText(path);
  const nodes = tree.tag === 'vector' ? formsIn(tree) : [tree];
  if (errors.length > 0 || forms.length !== 1 || nodes.length === 0 || nodes.length > MAX_PATH) {
    throw new Failure(`path is not a vector of 1 to ${MAX_PATH} keys.`, 'Give one such as [:deps my/lib].');
  }
  return nodes.map((node) => ({ text: slice(path, node), spelling: spellingOfText(slice(path, node)) }));
}

function qualified(key: Node, qualifier: string | undefined): string | undefined {
  if (!qualifier || key.tag !== 'keyword' || key.text.startsWith('::')) return spellingOf(key);
  const written = splitName(key.text.slice(1));
  return written.qualifier === '_' ? `:${written.name}` : `:${written.qualifier || qualifier}/${written.name}`;
}

function pairs(node: Node, forms: Node[], qualifier?: string): Level {
  const slots = forms.flatMap((key, i) => {
    const value = forms[i + 1];
    return i % 2 === 0 && value ? [{ start: key.start, end: value.end, keys: [qualified(key, qualifier)], value }] : [];
  });
  return { node, slots, isMap: true, qualifier };
}

function levelOf(written: Node, where: string): Level {
  let node = withoutMeta(written);
  let qualifier: string | undefined;
  while (['quote', 'tagged', 'namespaced-map'].includes(node.tag) && node.children[0]) {
    if (node.tag === 'namespaced-map') qualifier = node.text.slice(2);
    node = withoutMeta(node.children[0]);
  }
  const forms = formsIn(node);
  if (forms.some(({ tag }) => tag === 'splicing-conditional')) {
    throw new Failure(`${where} holds a #?@, so its items depend on the platform.`, 'Use a patch.');
  }
  if (node.tag === 'map') return pairs(node, forms, qualifier);
  if (node.tag !== 'vector') throw new Failure(`${where} is not a literal map or vector.`, 'Use a patch.');
  const slots = forms.map((value, i) => {
    // Leiningen and shadow-cljs list dependencies as vectors that start with a name.
    const [name] = value.tag === 'vector' ? formsIn(value) : [];
    return {
      start: value.start,
      end: value.end,
      keys: [`${i}`, name?.tag === 'symbol' ? name.text : undefined],
      value,
    };
  });
  return { node, slots, isMap: false };
}

function rootOf(form: Node): Level {
  const bare = withoutMeta(form);
  if (bare.tag !== 'list') return levelOf(form, 'The form');
  const forms = formsIn(bare);
  if (forms[0]?.text === 'defproject') return pairs(bare, forms.slice(3));
  return levelOf(forms.length > 2 ? forms.at(-1)! : bare, "The form's value");
}

function missing(text: string, level: Level, where: string, key: Key): Failure {
  const keys = level.slots.slice(0, MAX_LISTED).map((slot) => slice(text, treeOf(text, slot)));
  const has = level.isMap ? `the keys ${keys.join(' ') || '(none)'}` : `${level.slots.length} items, counted from 0`;
  return new Failure(`There is no ${key.text} in ${where}.`, `It has ${has}.`);
}

/** `code` inside a map for each of `keys`, to start at `margin`. */
function nested(keys: Key[], code: string, margin: string): string {
  const opening = keys.map(({ text }) => `{${text} `).join('');
  return opening + indented(code, margin + ' '.repeat(opening.length)) + '}'.repeat(keys.length);
}

function withSlot(text: string, level: Level, key: Key, deeper: Key[], code: string): string {
  const escapes = level.qualifier && key.text.startsWith(':') && !key.text.includes('/');
  const lead = level.isMap ? `${escapes ? `:_/${key.text.slice(1)}` : key.text} ` : '';
  const write = (margin: string): string => lead + nested(deeper, code, margin + ' '.repeat(lead.length));
  const prefersLine = level.isMap || level.slots.some(({ value }) => value.tag === 'vector');
  return withItem(text, level.node, { among: level.slots, position: level.slots.length, write, prefersLine });
}

function requireEntryNamed({ text }: Key, code: string): void {
  const tree = treeOfText(code);
  if (tree.tag === 'vector' && formsIn(tree)[0]?.text === text) return;
  throw new Failure(`${text} names a whole entry of a vector.`, `Give newForm as [${text} …].`);
}

/** `text` with `code` at `path` of the form that starts at `start`. Empty code removes. Missing maps are made. */
export function withValueAt(text: string, start: number, path: string, code: string): string {
  const isRemoval = code.trim() === '';
  if (!isRemoval && (read(code).forms.length !== 1 || code.trim().startsWith('#_') || endsInComment(code.trim()))) {
    throw new Failure('newForm is not exactly one value.', 'Leave out other forms and a closing comment.');
  }
  const keys = keysIn(path);
  const pathTo = (depth: number): string =>
    depth === 0
      ? 'the form'
      : `[${keys
          .slice(0, depth)
          .map((key) => key.text)
          .join(' ')}]`;
  let level = rootOf(treeOf(text, { start, end: text.length }));
  for (let depth = 0; ; depth++) {
    const [key, deeper] = [keys[depth]!, keys.slice(depth + 1)];
    const slot = level.slots.find((one) => one.keys.includes(key.spelling));
    if (slot && deeper.length > 0) {
      level = levelOf(slot.value, pathTo(depth + 1));
      continue;
    }
    if (slot && isRemoval) return withoutItem(text, level.node, slot);
    const isEntryName = !level.isMap && deeper.length === 0 && treeOfText(key.text).tag === 'symbol';
    if (isEntryName && !isRemoval) requireEntryNamed(key, code);
    if (slot) {
      return replacing(text, slot.value, indented(code, marginAt(text, slot.value.start), slice(text, slot.value)));
    }
    const canAdd = level.isMap || isEntryName || key.text === `${level.slots.length}`;
    // A missing collection is made as a map, which an index would not mean.
    if (isRemoval || !canAdd || deeper.some((one) => treeOfText(one.text).tag === 'number')) {
      throw missing(text, level, pathTo(depth), key);
    }
    return withSlot(text, level, key, deeper, code);
  }
}
