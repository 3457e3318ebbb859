/** The scanner takes the tokens of every dialect. These are the ones that a particular file's reader would refuse. */
import { lexemeAt, skipTrivia } from './lexer';
import type { ReadError, Span } from './scanner';

const MAY_HAVE_ONE = /\\[av]|[\d.]J|\S::/;
const IMAGINARY = /^[-+]?\d[\d.eE+-]*J$/;

/** `path` tells the dialect by its ending. */
export function foreignTokens(text: string, { start, end: limit }: Span, path: string): ReadError[] {
  const ending = path.slice(path.lastIndexOf('.')).toLowerCase();
  if (ending === '.lpy' || !MAY_HAVE_ONE.test(text.slice(start, limit))) return [];
  const found: ReadError[] = [];
  const add = (offset: number, message: string): number => found.push({ offset, message, cause: 'syntax' });
  for (let at = skipTrivia(text, start, limit); at < limit;) {
    const { type, end } = lexemeAt(text, at, limit);
    if (end < 0) break;
    const written = text.slice(at, end);
    if (type === 'string' && written[0] === '"') {
      for (const { index, 0: escape } of written.matchAll(/\\./gs)) {
        if (escape === '\\a' || escape === '\\v') add(at + index, `${escape} is not a valid escape in a string`);
      }
    } else if (type === 'token' && IMAGINARY.test(written)) add(at, `${written} is not a valid number`);
    else if (type === 'token' && written.includes('::', 1) && ['.clj', '.bb', '.boot'].includes(ending)) {
      add(at, `${written} is not a valid symbol`);
    }
    at = skipTrivia(text, end, limit);
  }
  return found;
}
