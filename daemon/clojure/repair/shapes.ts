/** What Clojure's common forms look like. Indentation leaves some readings tied, and a misshapen one loses. */
import type { Frame } from './frames';
import type { Item } from './steps';

interface Shape {
  /** Bounds on the number of forms, the head included. */
  min?: number;
  max?: number;
  parity?: 0 | 1;
}

const words = (names: string): string[] => names.split(/\s+/);

const bindingForms = new Set(words('let loop binding with-open with-redefs doseq dotimes for'));
for (const name of words('if-let if-some when-let when-some when-first')) bindingForms.add(name);
const functionForms = new Set(words('defn defn- defmacro fn'));
const threadingForms = new Set(words('-> ->> some-> some->> cond-> cond->> doto ..'));
const definitions = new Set(words('ns def defn defn- defmacro defmulti defmethod defonce defprotocol deftest'));
for (const name of words('defrecord deftype')) definitions.add(name);

const bodyForms = new Set([...bindingForms, ...functionForms, ...definitions]);
for (const name of words('do try if if-not when when-not and or -> ->> testing locking')) bodyForms.add(name);
const memberForms = new Set(words('. defprotocol'));
const methodHolders = new Set(words('deftype defrecord reify proxy extend-type extend-protocol'));

const variadics = new Set(words('= == not= < > <= >= + * and or max min conj dissoc concat merge partial'));

const shapes = new Map<string, Shape>();
for (const [names, shape] of [
  ['if if-not if-let if-some', { min: 3, max: 4 }],
  ['let loop binding with-open with-redefs doseq dotimes when when-not when-let when-some deftest', { min: 3 }],
  ['defn defn- defmacro defmethod', { min: 3 }],
  ['def', { min: 2, max: 4 }],
  ['do comment try fn', { min: 2 }],
  ['cond', { min: 3, parity: 1 }],
  ['assoc', { min: 4, parity: 0 }],
  ['cond-> cond->>', { min: 2, parity: 0 }],
  ['[bindings]', { parity: 0 }],
  ['apply swap!', { min: 3 }],
  ['update update-in', { min: 4 }],
  ['get get-in nth subs reduce', { min: 3, max: 4 }],
  ['assoc-in reduce-kv', { min: 4, max: 4 }],
  ['into', { min: 3, max: 4 }],
  ['filter remove take drop take-while drop-while repeat keyword symbol sort', { min: 2, max: 3 }],
  [
    `for defonce instance? contains? cons identical? with-meta reset! set! select-keys zipmap group-by every? some
     compare mod rem quot`,
    { min: 3, max: 3 },
  ],
  [
    `throw not inc dec count first second last rest next seq peek pop butlast reverse keys vals meta name namespace
     class type deref vec set int long double char boolean complement constantly frequencies not-empty`,
    { min: 2, max: 2 },
  ],
  [
    `nil? some? empty? zero? pos? neg? even? odd? true? false? string? keyword? symbol? number? integer? map? vector?
     seq? coll? set? fn? list? sequential?`,
    { min: 2, max: 2 },
  ],
] satisfies [string, Shape][]) {
  for (const name of words(names)) shapes.set(name, shape);
}

const isMethod = ({ parent, opener }: Frame): boolean =>
  opener?.closer === ')' && parent !== undefined && methodHolders.has(parent.head);

/** A threading macro supplies an argument, a method may share a function's name, and quoted data has no shape. */
function hasKnownShape(frame: Frame): boolean {
  const { inexact, parent, opener } = frame;
  if (inexact || opener?.prefix === "'" || isMethod(frame)) return false;
  return !(parent && parent.count > 2 && (threadingForms.has(parent.head) || memberForms.has(parent.head)));
}

/** The `head` for a vector that `frame` has just counted. */
export function vectorRole(frame: Frame, vector: Item): string {
  if (frame.count === 2 && isMethod(frame)) return '[parameters]';
  if (vector.prefix || !hasKnownShape(frame)) return '';
  if (frame.count === 2 && bindingForms.has(frame.head)) return '[bindings]';
  if (frame.count === 1) return functionForms.has(frame.parent?.head ?? '') ? '[parameters]' : '';
  const followsName =
    frame.count <= (frame.head === 'fn' ? 3 : 5) && (!frame.last?.closer || frame.last.closer === '}');
  return followsName && functionForms.has(frame.head) ? '[parameters]' : '';
}

const isKeywordCall = ({ head, opener, parent }: Frame): boolean =>
  head.startsWith(':') && opener?.spelling === '(' && parent?.head !== 'ns' && parent?.head !== 'case';

const cannotBeBound = ({ prefix, spelling }: Item): boolean =>
  !prefix.includes('~') && /^(?:#?\(|["\d]|nil$|true$|false$)/.test(spelling);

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
  if (!head || !hasKnownShape(frame)) return false;
  if (head === '[parameters]' || (head === '[bindings]' && count % 2 === 0)) return cannotBeBound(item);
  if (item.prefix) return false;
  if (count === 1 && bindingForms.has(head)) return item.spelling !== '[';
  if (count === 3 && head === 'def') return frame.last?.spelling !== '"';
  return count === (isKeywordCall(frame) ? 3 : shapes.get(head)?.max);
}

/** Whether `frame` lacks a form, were it to close now. */
export function isIncomplete(frame: Frame): boolean {
  if (frame.opener?.spelling.startsWith('#?')) return frame.count % 2 === 1;
  if (frame.count === 1 && frame.opener?.isArity) return functionForms.has(frame.parent!.head);
  const shape = frame.head ? shapes.get(frame.head) : undefined;
  if (!shape || !hasKnownShape(frame)) return false;
  const lacksBody =
    frame.head !== 'fn' && functionForms.has(frame.head) && frame.last?.closer === ']' && frame.count === 3;
  return (
    lacksBody || frame.count < (shape.min ?? 0) || (shape.parity !== undefined && frame.count % 2 !== shape.parity)
  );
}

/** Whether `frame` would be legal but hardly ever written, like `(= x)` or `(fn [x])`, were it to close now. */
export const isPointless = (frame: Frame): boolean =>
  frame.count < 3 && (variadics.has(frame.head) || frame.head === 'fn') && hasKnownShape(frame);

const wantsMore = (frame: Frame): boolean => isIncomplete(frame) || isPointless(frame);

/** In mid-line, where no closer is written, there must be a sign that `frame` should have closed before `item`. */
export function mayEndBefore(frame: Frame, item: Item): boolean {
  if (!frame.parent) return false;
  if (isMisplaced(frame, item)) return true;
  if (frame.opener?.closer !== ')' && item.spelling === '(') return true;
  return (frame.count > 0 || frame.head !== '') && wantsMore(frame.parent) && !wantsMore(frame);
}

/** Whether `item` shares its line with the end of a list that would normally have had the line to itself. */
export function isCrowded({ last, opener, head }: Frame, item: Item): boolean {
  return (
    !item.startsLine && last?.closer === ')' && last.startsLine && (bodyForms.has(head) || opener?.isArity === true)
  );
}

/** Whether the text would not read, were `frame` to close now. */
export const cannotClose = (frame: Frame): boolean =>
  frame.hidden > 0 || (frame.opener?.spelling === '{' && frame.count % 2 === 1 && !frame.holdsConditional);
