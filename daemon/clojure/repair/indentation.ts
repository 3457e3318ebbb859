/** How well a line's indentation suits the collection that a reading puts it in. */
import type { Collection } from './collections';
import type { Item } from './pieces';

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

/** The cost of a line that starts with `item` directly inside `collection`. The first line is `shift` columns short. */
export function indentCost(collection: Collection, item: Item, shift: number): number {
  const column = item.column + (item.onFirstLine ? shift : 0);
  const { opener, last, lineColumn } = collection;
  if (!opener) return column > collection.column ? COST.indentedTopLevel : 0;
  if (column <= collection.column) {
    const holdsTopLevelForms = collection.head === 'comment' || opener.spelling.startsWith('#?');
    if (column === lineColumn || (holdsTopLevelForms && lineColumn < 0)) return COST.stillOutdented;
    if (opener.spelling === '{' && item.spelling.startsWith(':')) return COST.outdentedKey;
    return column > opener.lineIndent + (opener.onFirstLine ? shift : 0) ? COST.hanging : COST.outdented;
  }
  if (column === lineColumn) return 0;
  const isBody =
    opener.closer === ')' && (column === collection.bracketColumn + 1 || column === collection.bracketColumn + 2);
  const aligned = isBody || column === collection.alignColumn;
  const lastShift = last?.onFirstLine ? shift : 0;
  const beyondLast = last?.closer ? column - last.bracketColumn - lastShift : 0;
  // A vector or a map would align its forms, so a line further right than that is just a deeply indented body.
  if (last?.closer === ')' ? beyondLast > 0 : beyondLast === 1 && !isBody) return COST.underSibling;
  if (aligned) return lineColumn < 0 ? 0 : COST.realigned;
  const isDeepBody = opener.closer === ')' && column <= collection.bracketColumn + 4;
  return isDeepBody || (last && column === last.column + lastShift) ? COST.realigned : COST.unaligned;
}
