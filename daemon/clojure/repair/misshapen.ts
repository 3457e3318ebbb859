/** The readings that are not Clojure as anyone means it. */
import { definesName, shapeOfWritten } from '../syntax/macros';
import { argumentCount, type Collection } from './collections';
import type { Item } from './pieces';

/** Whether a head is one of the language's own that define, which hardly ever stand inside each other. */
const defines = (head: string): boolean =>
  definesName(head) && shapeOfWritten(head) !== undefined && !head.includes('/');

const cannotBeBound = ({ prefix, spelling }: Item): boolean =>
  !prefix.includes('~') && /^(?:#?\(|["\d]|nil$|true$|false$)/.test(spelling);

/** Whether `item` cannot be the next form of `collection`. */
export function isMisplaced(collection: Collection, item: Item): boolean {
  const { head, count, opener, last, shape } = collection;
  if (count === 0) {
    const isPlainList = opener?.spelling === '(' && !opener.prefix;
    return isPlainList && defines(item.spelling) && defines(collection.parent!.head);
  }
  if (item.isArity && opener?.isArity) return true;
  // Only more arities, or an attribute map, follow an arity.
  if (last?.isArity && shape.role === 'function') {
    return item.closer === '' || (item.closer === ')' && !item.isArity && !item.prefix);
  }
  if (collection.inexact) return false;
  if (shape.role === 'parameters' || (shape.role === 'bindings' && count % 2 === 0)) return cannotBeBound(item);
  if (item.prefix.includes('~')) return false;
  if (count === 1 && shape.role === 'binder' && !collection.threaded) return item.spelling !== '[';
  if (count === 3 && head === 'def') return last?.spelling !== '"';
  return argumentCount(collection) === shape.most;
}

/** Whether `collection` lacks a form, were it to close now. */
export function isIncomplete(collection: Collection): boolean {
  const { opener, count, shape, head } = collection;
  if (opener?.spelling.startsWith('#?')) return count % 2 === 1;
  if (count === 1 && opener?.isArity) return collection.parent!.shape.role === 'function';
  if (collection.inexact) return false;
  const lacksBody = head !== 'fn' && shape.role === 'function' && collection.last?.closer === ']' && count === 3;
  const given = argumentCount(collection);
  return lacksBody || (given <= shape.most && !shape.takes(given));
}

/** Whether `item` shares its line with the end of a list in a body, which would normally have the line to itself. */
export const isCrowded = ({ last, shape }: Collection, item: Item): boolean =>
  !item.startsLine && last?.closer === ')' && last.startsLine && shape.slots.endsWith('BB');

/** Whether the text would not read, were `collection` to close now. */
export const cannotClose = ({ hidden, opener, count, holdsConditional }: Collection): boolean =>
  hidden > 0 || (opener?.spelling === '{' && count % 2 === 1 && !holdsConditional);
