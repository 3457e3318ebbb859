/** An open collection in one reading of a broken form, and how well a line's indentation suits it. */
import type { Item } from './steps';

export interface Frame {
  /** Shared between readings, so it is copied before it changes. The top level has none. */
  parent: Frame | undefined;
  opener: Item | undefined;
  /** The index of the opener among the steps. */
  openedAt: number;
  /** At the top level, the column where forms start. */
  column: number;
  bracketColumn: number;
  /** Equal for readings whose enclosing collections are the same and hold as many forms. */
  ancestry: number;
  count: number;
  hidden: number;
  /** The symbol that starts a list; `[bindings]` or `[parameters]` for those vectors; otherwise empty. */
  head: string;
  /** Whether an unquote or a reader conditional makes `count` unreliable. */
  inexact: boolean;
  holdsConditional: boolean;
  last: Item | undefined;
  /** Where later forms align: a list's first argument, or another collection's first form. */
  alignColumn: number;
  /** The column of the last form that started a line, or -1. */
  lineColumn: number;
}

export const openFrame = (parent: Frame | undefined, opener: Item | undefined, at: number, shift: number): Frame => ({
  parent,
  opener,
  openedAt: at,
  column: (opener?.column ?? 0) + shift,
  bracketColumn: (opener?.bracketColumn ?? 0) + shift,
  ancestry: parent ? identityOf(parent) : 0,
  count: 0,
  hidden: 0,
  head: '',
  inexact: false,
  holdsConditional: false,
  last: undefined,
  alignColumn: -1,
  lineColumn: -1,
});

/** Spelled out, as this is several times faster than spreading. */
export const copyFrame = (frame: Frame): Frame => ({
  parent: frame.parent,
  opener: frame.opener,
  openedAt: frame.openedAt,
  column: frame.column,
  bracketColumn: frame.bracketColumn,
  ancestry: frame.ancestry,
  count: frame.count,
  hidden: frame.hidden,
  head: frame.head,
  inexact: frame.inexact,
  holdsConditional: frame.holdsConditional,
  last: frame.last,
  alignColumn: frame.alignColumn,
  lineColumn: frame.lineColumn,
});

export const identityOf = (frame: Frame): number =>
  (Math.imul(frame.ancestry, 0x01000193) + Math.imul(frame.openedAt, 0x9e3779b1) + frame.count) & 0x3fffffff;

/** Costs are on the scale where one changed bracket costs 7. */
const COST = {
  outdented: 12,
  /** Left of its opener, but right of the start of the opener's line, as in a callback's body. */
  hanging: 8,
  outdentedKey: 5,
  stillOutdented: 1,
  /** Right of the opener of the form before it, as if that form were still open. */
  underSibling: 7,
  indentedTopLevel: 12,
  unaligned: 4,
  realigned: 1,
};

/** The cost of a line that starts with `item` directly inside `frame`. The first line is `shift` columns short. */
export function indentCost(frame: Frame, item: Item, shift: number): number {
  const column = item.column + (item.onFirstLine ? shift : 0);
  const { opener, last, lineColumn } = frame;
  if (!opener) return column > frame.column ? COST.indentedTopLevel : 0;
  if (column <= frame.column) {
    const holdsTopLevelForms = frame.head === 'comment' || opener.spelling.startsWith('#?');
    if (column === lineColumn || (holdsTopLevelForms && lineColumn < 0)) return COST.stillOutdented;
    if (opener.spelling === '{' && item.spelling.startsWith(':')) return COST.outdentedKey;
    return column > opener.lineIndent + (opener.onFirstLine ? shift : 0) ? COST.hanging : COST.outdented;
  }
  if (column === lineColumn) return 0;
  const isBody = opener.closer === ')' && (column === frame.bracketColumn + 1 || column === frame.bracketColumn + 2);
  const aligned = isBody || column === frame.alignColumn;
  const lastShift = last?.onFirstLine ? shift : 0;
  const beyondLast = last?.closer ? column - last.bracketColumn - lastShift : 0;
  // A vector or a map would align its forms, so a line further right than that is just a deeply indented body.
  if (last?.closer === ')' ? beyondLast > 0 : beyondLast === 1 && !isBody) return COST.underSibling;
  if (aligned) return lineColumn < 0 ? 0 : COST.realigned;
  const isDeepBody = opener.closer === ')' && column <= frame.bracketColumn + 4;
  return isDeepBody || (last && column === last.column + lastShift) ? COST.realigned : COST.unaligned;
}
