/** What each list and collection may hold, and what it usually does. */
import type { Arity } from '../analysis/facts';
import { acceptsArity } from '../analysis/standard';
import { type MacroShape, shapeOfWritten } from '../syntax/macros';
import type { AritiesOf } from './arities';
import { hashOf, type Item, Kind, mix } from './pieces';
import { BINDING_FORM, FAMILIES, familyOf, FORMS, type Usual } from './usual';

export type Role =
  | 'binder'
  | 'function'
  | 'methods'
  | 'bindings'
  | 'parameters'
  | 'method'
  | 'member'
  | 'clauses'
  | 'requires'
  | 'other';

/** Where a threading macro puts the argument that is not written. */
export type Threading = 'first' | 'last';

export interface Shape {
  /** Hashes, under which a project's habits are counted: of this very head, and of those like it. */
  key: number;
  family: number;
  role: Role;
  /** The chance that it ends after 0, 1, 2 and more arguments, if it got that far. */
  endings: number[];
  /** Whether the endings are this head's own, and not just its family's. */
  isKnown: boolean;
  slots: string;
  /** Whether it can have this many arguments. */
  takes: (count: number) => boolean;
  most: number;
  threads: Threading | undefined;
}

/** What the shapes need to know of an open collection. */
interface Holder {
  shape: Shape;
  parent: Holder | undefined;
  head: string;
  count: number;
  inexact: boolean;
  last: Item | undefined;
}

const MOST_COUNTED = 11;
/** How much rarer two more arguments are. */
const FALL = 0.4;

const BEFORE_NAMES = new Set([':keys', ':strs', ':syms', ':refer', ':refer-macros']);

const anyCount = (): boolean => true;

const ROLES: Partial<Record<MacroShape, Role>> = {
  let: 'binder',
  'if-let': 'binder',
  'with-let': 'binder',
  binding: 'binder',
  fn: 'function',
  defn: 'function',
  defmacro: 'function',
  defprotocol: 'methods',
  definterface: 'methods',
  defrecord: 'methods',
  deftype: 'methods',
  reify: 'methods',
  proxy: 'methods',
  'extend-type': 'methods',
  'extend-protocol': 'methods',
  '.': 'member',
  '..': 'member',
  ns: 'clauses',
  case: 'clauses',
};

const THREADING: Partial<Record<MacroShape, Threading>> = {
  '->': 'first',
  'cond->': 'first',
  doto: 'first',
  '..': 'first',
  '->>': 'last',
  'cond->>': 'last',
};

/** What the arities of macros do not say, as the least and most arguments, and whether they are odd or even. */
const LIMITS = new Map<string, { least: number; most?: number; parity?: number }>();
for (const [names, limits] of [
  ['if if-not if-let if-some', { least: 2, most: 3 }],
  ['let loop binding with-open with-redefs doseq dotimes when when-not when-let when-some deftest', { least: 2 }],
  ['defn defn- defmacro defmethod', { least: 2 }],
  ['def', { least: 1, most: 3 }],
  ['do comment try fn', { least: 1 }],
  ['cond', { least: 2, parity: 0 }],
  ['assoc', { least: 3, parity: 1 }],
  ['cond-> cond->>', { least: 1, parity: 1 }],
  ['into', { least: 2, most: 3 }],
  ['set!', { least: 2, most: 3 }],
  ['.', { least: 2 }],
  ['replace', { least: 1, most: 3 }],
  ['throw', { least: 1, most: 1 }],
] as const) {
  for (const name of names.split(' ')) LIMITS.set(name, limits);
}

type Limits = Pick<Shape, 'takes' | 'most'>;
const UNLIMITED: Limits = { takes: anyCount, most: Infinity };

function limitsOf(head: string, arities: readonly Arity[] | undefined): Limits {
  const { least, most = Infinity, parity } = LIMITS.get(head) ?? {};
  if (least !== undefined) {
    return { most, takes: (count) => count >= least && count <= most && (parity ?? count % 2) === count % 2 };
  }
  if (!arities?.length) return head.startsWith(':') ? { takes: (count) => count <= 2, most: 2 } : UNLIMITED;
  return {
    most: Math.max(...arities.map(({ fixed, variadic }) => (variadic ? Infinity : fixed))),
    takes: (count) => acceptsArity(arities, count),
  };
}

function endingsOf({ counts }: Usual, { takes }: Limits): number[] {
  const weights = [...counts];
  while (weights.length <= 2 * MOST_COUNTED) weights.push(weights.at(-2)! * FALL);
  const allowed = weights.map((weight, count) => (takes(count) ? weight : 0));
  let rest = 0;
  const endings = allowed.toReversed().map((weight) => ((rest += weight) === 0 ? 0.9 : weight / rest));
  return endings.reverse().slice(0, MOST_COUNTED + 1);
}

function shape(key: string, family: string, usual: Usual, role: Role = 'other', limits = UNLIMITED): Shape {
  const isKnown = key === family || limits !== UNLIMITED;
  return {
    key: hashOf(key),
    family: hashOf(family),
    role,
    isKnown,
    endings: endingsOf(usual, limits),
    slots: usual.slots,
    takes: limits.takes,
    most: limits.most,
    threads: undefined,
  };
}

const ofFamily = (family: keyof typeof FAMILIES, role?: Role, limits?: Limits): Shape =>
  shape(` ${family}`, ` ${family}`, FAMILIES[family], role, limits);

const CALL = ofFamily('call');
const DATA = ofFamily('data');
const CLAUSE = ofFamily('clause');
const REQUIRES = ofFamily('clause', 'requires');
const LIBSPEC = ofFamily('libspec');
const NAMES = ofFamily('names');
const ARITY = ofFamily('arity');
const METHOD = ofFamily('implementation', 'method');
const CONDITIONAL = ofFamily('conditional');
const VECTOR = ofFamily('vector');
const KEYWORD_VECTOR = ofFamily('keywordVector');
const MAP = ofFamily('map');
const SET = ofFamily('set');
const BINDINGS = ofFamily('bindings', 'bindings', { takes: (count) => count % 2 === 0, most: Infinity });
const PARAMETERS = ofFamily('parameters', 'parameters');

/** The shape of a collection of which only the opener is known. */
export function collectionShape(opener: Item | undefined): Shape {
  if (opener?.closer === ']') return VECTOR;
  if (opener?.closer === '}') return opener.spelling === '{' ? MAP : SET;
  if (opener?.spelling.startsWith('#?')) return CONDITIONAL;
  return opener?.prefix === "'" ? DATA : CALL;
}

/** The shape of a vector that `parent` has just counted, if its place gives it one. */
export function vectorShape(
  { count, shape: { role }, parent, last, head, inexact }: Holder,
  vector: Item,
): Shape | undefined {
  if (count === 2 && role === 'method') return PARAMETERS;
  if (role === 'requires') return LIBSPEC;
  if (last && BEFORE_NAMES.has(last.spelling)) return NAMES;
  if (vector.prefix || inexact) return;
  if ((count === 2 && role === 'binder') || (role === 'bindings' && last?.spelling === ':let')) return BINDINGS;
  if (count === 1) return parent?.shape.role === 'function' ? PARAMETERS : undefined;
  const followsName = count <= (head === 'fn' ? 3 : 5) && (!last?.closer || last.closer === '}');
  return followsName && role === 'function' ? PARAMETERS : undefined;
}

/** The shapes of the heads in one file. */
export class Shapes {
  private readonly calls = new Map<string, Shape>();

  constructor(private readonly aritiesOf: AritiesOf) {}

  ofCall(head: string, parent: Shape): Shape {
    if (parent.role === 'methods') return METHOD;
    if (parent.role === 'member') return CALL;
    if (parent.role === 'clauses' && head.startsWith(':')) return head.startsWith(':require') ? REQUIRES : CLAUSE;
    let found = this.calls.get(head);
    if (!found) this.calls.set(head, (found = this.lookUp(head)));
    return found;
  }

  ofHeadless(first: Item, parent: Shape): Shape {
    return first.kind === Kind.Vector && (parent.role === 'function' || parent.role === 'method') ? ARITY : CALL;
  }

  /** A vector that starts with a keyword is a path, an event or an element, and one that starts the same is alike. */
  ofVector(first: Item, { shape: own, parent }: Holder): Shape {
    if (own !== VECTOR) return own;
    if (first.kind === Kind.Keyword) return { ...KEYWORD_VECTOR, isKnown: false, key: mix(own.key, first.word) };
    return { ...own, isKnown: false, key: mix(own.key, parent!.shape.key) };
  }

  private lookUp(head: string): Shape {
    const macro = (head.startsWith(':') ? undefined : shapeOfWritten(head)) ?? 'code';
    const limits = limitsOf(head, this.aritiesOf(head));
    const role = ROLES[macro] ?? 'other';
    const usual =
      FORMS.get(head) ?? (role === 'binder' ? BINDING_FORM : role === 'function' ? FORMS.get(macro) : undefined);
    const family = familyOf(head);
    const found = shape(head, usual ? head : ` ${family}`, usual ?? FAMILIES[family], role, limits);
    return { ...found, threads: THREADING[macro] };
  }
}
