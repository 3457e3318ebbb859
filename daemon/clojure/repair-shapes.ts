/** What Clojure's common forms look like. Indentation leaves some readings tied, and a misshapen one loses. */
import type { Frame } from './repair-frames';
import type { Item } from './repair-steps';

interface Shape {
  /** Bounds on the number of forms, the head included. */
  min?: number;
  max?: number;
  parity?: 0 | 1;
}

const words = (names: string): string[] => names.split(' ');

const bindingForms = new Set(words('let loop binding with-open with-redefs doseq dotimes for'));
for (const name of words('if-let if-some when-let when-some when-first')) bindingForms.add(name);
const functionForms = new Set(words('defn defn- defmacro fn'));
const threadingForms = new Set(words('-> ->> some-> some->> cond-> cond->> doto ..'));
const definitions = new Set(words('ns def defn defn- defmacro defmulti defmethod defonce defprotocol deftest'));
for (const name of words('defrecord deftype')) definitions.add(name);

const shapes = new Map<string, Shape>();
for (const [names, shape] of [
  ['if if-not if-let if-some', { min: 3, max: 4 }],
  ['let loop binding with-open with-redefs doseq dotimes when when-not when-let when-some deftest', { min: 3 }],
  ['for defonce instance? contains? cons', { min: 3, max: 3 }],
  ['defn defn- defmacro defmethod', { min: 3 }],
  ['def', { min: 2, max: 4 }],
  ['do comment try fn', { min: 2 }],
  ['cond', { min: 3, parity: 1 }],
  ['assoc', { min: 4, parity: 0 }],
  ['cond-> cond->>', { min: 2, parity: 0 }],
  ['throw not inc dec count first rest next seq nil? empty? zero? pos? neg?', { min: 2, max: 2 }],
  ['[bindings]', { parity: 0 }],
] satisfies [string, Shape][]) {
  for (const name of words(names)) shapes.set(name, shape);
}

/** A threading macro supplies an argument, and quoted data has no shape. */
const hasKnownShape = ({ inexact, parent, opener }: Frame): boolean =>
  !inexact && opener?.prefix !== "'" && !(parent && parent.count > 2 && threadingForms.has(parent.head));

/** The `head` for a vector that `frame` has just counted. */
export function vectorRole(frame: Frame, vector: Item): string {
  if (vector.prefix || !hasKnownShape(frame)) return '';
  if (frame.count === 2 && bindingForms.has(frame.head)) return '[bindings]';
  if (frame.count === 1) return functionForms.has(frame.parent?.head ?? '') ? '[parameters]' : '';
  const followsName =
    frame.count <= (frame.head === 'fn' ? 3 : 5) && (!frame.last?.closer || frame.last.closer === '}');
  return followsName && functionForms.has(frame.head) ? '[parameters]' : '';
}

/** Whether `item` cannot be the next form of `frame`. */
export function isMisplaced(frame: Frame, item: Item): boolean {
  const { head, count } = frame;
  if (count === 0) {
    const isPlainList = frame.opener?.spelling === '(' && !frame.opener.prefix;
    return isPlainList && definitions.has(item.spelling) && definitions.has(frame.parent!.head);
  }
  if (item.isArity && frame.opener?.isArity) return true;
  // Only more arities, or an attribute map, follow an arity.
  if (frame.last?.isArity && functionForms.has(head))
    return item.closer === '' || (item.closer === ')' && !item.isArity && !item.prefix);
  if (!head || item.prefix || !hasKnownShape(frame)) return false;
  if (head === '[parameters]' || (head === '[bindings]' && count % 2 === 0)) return item.spelling === '(';
  if (count === 1 && bindingForms.has(head)) return item.spelling !== '[';
  if (count === 3 && head === 'def') return frame.last?.spelling !== '"';
  return count === shapes.get(head)?.max;
}

/** Whether `frame` lacks a form, were it to close now. */
export function isIncomplete(frame: Frame): boolean {
  if (frame.opener?.spelling.startsWith('#?')) return frame.count % 2 === 1;
  const shape = frame.head ? shapes.get(frame.head) : undefined;
  if (!shape || !hasKnownShape(frame)) return false;
  const lacksBody =
    frame.head !== 'fn' && functionForms.has(frame.head) && frame.last?.closer === ']' && frame.count === 3;
  return (
    lacksBody || frame.count < (shape.min ?? 0) || (shape.parity !== undefined && frame.count % 2 !== shape.parity)
  );
}

/** Whether the text would not read, were `frame` to close now. */
export const cannotClose = (frame: Frame): boolean =>
  frame.hidden > 0 || (frame.opener?.spelling === '{' && frame.count % 2 === 1 && !frame.holdsConditional);
