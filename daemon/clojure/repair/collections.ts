/** An open collection in one reading of a text, and how it changes as forms join it. */
import { type Item, Kind, mix } from './pieces';
import { collectionShape, type Shape, type Shapes, type Threading, vectorShape } from './shapes';

export interface Collection {
  /** Shared between readings, so it is copied before it changes. The top level has none. */
  parent: Collection | undefined;
  opener: Item | undefined;
  /** The index of the opener among the pieces. */
  openedAt: number;
  /** At the top level, the column where forms start. */
  column: number;
  bracketColumn: number;
  /** Equal for readings whose enclosing collections are the same and hold as many forms. */
  ancestry: number;
  count: number;
  hidden: number;
  /** The token that starts a list; otherwise empty. */
  head: string;
  shape: Shape;
  threaded: Threading | undefined;
  /** Whether an unquote or a reader conditional makes `count` unreliable. */
  inexact: boolean;
  holdsConditional: boolean;
  last: Item | undefined;
  kindBeforeLast: Kind | undefined;
  /** Where later forms align: a list's first argument, or another collection's first form. */
  alignColumn: number;
  /** The column of the last form that started a line, or -1. */
  lineColumn: number;
}

export const open = (
  parent: Collection | undefined,
  opener: Item | undefined,
  at: number,
  shift: number,
): Collection => ({
  parent,
  opener,
  openedAt: at,
  column: (opener?.column ?? 0) + shift,
  bracketColumn: (opener?.bracketColumn ?? 0) + shift,
  ancestry: parent ? identityOf(parent) : 0,
  count: 0,
  hidden: 0,
  head: '',
  shape: collectionShape(opener),
  threaded: undefined,
  inexact: false,
  holdsConditional: false,
  last: undefined,
  kindBeforeLast: undefined,
  alignColumn: -1,
  lineColumn: -1,
});

/** Spelled out, as this is several times faster than spreading. */
export const copy = (collection: Collection): Collection => ({
  parent: collection.parent,
  opener: collection.opener,
  openedAt: collection.openedAt,
  column: collection.column,
  bracketColumn: collection.bracketColumn,
  ancestry: collection.ancestry,
  count: collection.count,
  hidden: collection.hidden,
  head: collection.head,
  shape: collection.shape,
  threaded: collection.threaded,
  inexact: collection.inexact,
  holdsConditional: collection.holdsConditional,
  last: collection.last,
  kindBeforeLast: collection.kindBeforeLast,
  alignColumn: collection.alignColumn,
  lineColumn: collection.lineColumn,
});

export const identityOf = ({ ancestry, openedAt, count }: Collection): number => mix(mix(ancestry, openedAt), count);

/** Whether `item` is metadata or discarded, and so no form of `collection`. */
export const isHidden = (collection: Collection, item: Item): boolean => collection.hidden + item.hides > 0;

/** A list's arguments, or another collection's forms. A list that still lacks its head has -1. */
export const argumentCount = ({ count, opener, threaded }: Collection): number =>
  count - Number(opener?.closer === ')') + Number(threaded !== undefined);

function threadingOf({ head, count, shape, threaded }: Collection): Threading | undefined {
  const given = count - 1 + Number(threaded !== undefined);
  return given < 2 || (given % 2 === 0 && head.startsWith('cond->')) ? undefined : shape.threads;
}

function takeHead(list: Collection, item: Item, shapes: Shapes): void {
  const parent = list.parent!;
  if (list.opener!.spelling.startsWith('#?') || list.opener!.prefix === "'") return;
  const around = (parent.opener?.spelling.startsWith('#?') ? parent.parent! : parent).shape;
  if (item.closer || item.prefix) list.shape = shapes.ofHeadless(item, around);
  else {
    list.head = item.spelling;
    list.shape = shapes.ofCall(item.spelling, around);
  }
  list.threaded = threadingOf(parent);
}

/** Adds `item`, the piece at `at`, to `collection`. Returns the collection that is open after it. */
export function add(collection: Collection, item: Item, at: number, shift: number, shapes: Shapes): Collection {
  const { opener, count } = collection;
  const isList = opener?.closer === ')';
  const hidden = isHidden(collection, item);
  if (item.startsLine) collection.lineColumn = item.column + shift;
  if (collection.alignColumn < 0 && count === Number(isList)) collection.alignColumn = item.column + shift;
  if (hidden) collection.hidden += item.hides - 1;
  else {
    if (item.spelling.startsWith('#?')) collection.holdsConditional = collection.inexact = true;
    else if (item.prefix.startsWith('~@')) collection.inexact = true;
    if (collection.count++ === 0 && isList) takeHead(collection, item, shapes);
    else if (count === 0 && opener?.closer === ']') collection.shape = shapes.ofVector(item, collection);
  }
  const role = item.kind === Kind.Vector && !hidden ? vectorShape(collection, item) : undefined;
  collection.kindBeforeLast = collection.last?.kind;
  collection.last = item;
  if (!item.closer) return collection;
  const inner = open(collection, item, at, shift);
  if (role) inner.shape = role;
  return inner;
}
