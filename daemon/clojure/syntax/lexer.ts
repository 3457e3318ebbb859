/** Where Clojure's lexemes end. Nothing here knows about nesting. */

/** What a character means at the start of a lexeme. The classes up to `Hash` also continue a symbol. */
export const enum Char {
  Symbol,
  /** `:` and `/`, which a symbol may hold only in some places. */
  Separator,
  Digit,
  Sign,
  Percent,
  Quote,
  Hash,
  Space,
  Open,
  Close,
  String,
  Comment,
  Backslash,
  Prefix,
  Meta,
}

const classes = new Uint8Array(0x10000);
for (const [characters, meaning] of [
  [':/', Char.Separator],
  ['0123456789', Char.Digit],
  ['+-', Char.Sign],
  ['%', Char.Percent],
  ["'", Char.Quote],
  ['#', Char.Hash],
  // The comma, and what Java's Character.isWhitespace accepts.
  [', \t\n\v\f\r\x1c\x1d\x1e\x1f\u1680\u2028\u2029\u205f\u3000', Char.Space],
  ['\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a', Char.Space],
  ['([{', Char.Open],
  [')]}', Char.Close],
  ['"', Char.String],
  [';', Char.Comment],
  ['\\', Char.Backslash],
  ['@`~', Char.Prefix],
  ['^', Char.Meta],
] as const) {
  for (const character of characters) classes[character.charCodeAt(0)] = meaning;
}

export const classAt = (text: string, at: number): Char => classes[text.charCodeAt(at) & 0xffff]!;

export const closerOf = (opener: string | undefined): string => (opener === '(' ? ')' : opener === '[' ? ']' : '}');

function symbolEnd(text: string, from: number, limit: number): number {
  let at = from;
  while (at < limit && classAt(text, at) <= Char.Hash) at++;
  return at;
}

/** Unlike a symbol, a number ends at `%`, `'` and `#`. */
export function numberEnd(text: string, from: number, limit: number): number {
  let at = from;
  while (at < limit && classAt(text, at) <= Char.Sign) at++;
  return at;
}

export const characterEnd = (text: string, backslash: number, limit: number): number =>
  symbolEnd(text, Math.min(backslash + 2, limit), limit);

const lineBreak = /[\n\r]/g;

export function commentEnd(text: string, from: number, limit: number): number {
  lineBreak.lastIndex = from;
  return lineBreak.test(text) ? Math.min(lineBreak.lastIndex - 1, limit) : limit;
}

const quoteOrBackslash = /["\\]/g;

/** The next quote or backslash in a string, or `limit`. */
export function stringStop(text: string, from: number, limit: number): number {
  quoteOrBackslash.lastIndex = from;
  return quoteOrBackslash.test(text) ? Math.min(quoteOrBackslash.lastIndex - 1, limit) : limit;
}

/** The offset after the quote that closes the one at `quote`, or -1. */
function stringEnd(text: string, quote: number, limit: number): number {
  for (let at = stringStop(text, quote + 1, limit); at < limit; at = stringStop(text, at + 2, limit)) {
    if (text[at] === '"') return at + 1;
  }
  return -1;
}

/** Skips whitespace, commas, comments and `#!` lines. */
export function skipTrivia(text: string, from: number, limit: number): number {
  let at = from;
  while (at < limit) {
    const char = classAt(text, at);
    if (char === Char.Space) at++;
    else if (char === Char.Comment || (char === Char.Hash && text[at + 1] === '!')) at = commentEnd(text, at, limit);
    else break;
  }
  return at;
}

export interface Lexeme {
  /** A `prefix` takes one form, `meta` takes two, and `discard` hides one. */
  type: 'open' | 'close' | 'string' | 'token' | 'prefix' | 'meta' | 'discard';
  /** -1 for a string that is never closed. */
  end: number;
}

/** The lexeme that starts with the `#` at `at`. An opener takes in its dispatch: `#(`, `#{`, `#?(`, `#?@(`. */
export function dispatchAt(text: string, at: number, limit: number): Lexeme {
  switch (at + 1 < limit ? text[at + 1] : '') {
    case '(':
    case '{':
      return { type: 'open', end: at + 2 };
    case '"':
      return { type: 'string', end: stringEnd(text, at + 1, limit) };
    case '_':
      return { type: 'discard', end: at + 2 };
    case '^':
      return { type: 'meta', end: at + 2 };
    case "'":
    case '=':
      return { type: 'prefix', end: at + 2 };
    case '#':
      return { type: 'token', end: symbolEnd(text, skipTrivia(text, at + 2, limit), limit) };
    case '?': {
      const end = Math.min(text[at + 2] === '@' ? at + 3 : at + 2, limit);
      let paren = end;
      while (paren < limit && classAt(text, paren) === Char.Space) paren++;
      return paren < limit && text[paren] === '(' ? { type: 'open', end: paren + 1 } : { type: 'prefix', end };
    }
    default: {
      const tag = skipTrivia(text, at + 1, limit);
      const end = symbolEnd(text, tag, limit);
      return { type: 'prefix', end: end > tag ? end : at + 1 };
    }
  }
}

/** The lexeme at `at`, which is not trivia. It allocates, so the scanner's loop has its own copy of the common cases. */
export function lexemeAt(text: string, at: number, limit: number): Lexeme {
  switch (classAt(text, at)) {
    case Char.Open:
      return { type: 'open', end: at + 1 };
    case Char.Close:
      return { type: 'close', end: at + 1 };
    case Char.String:
      return { type: 'string', end: stringEnd(text, at, limit) };
    case Char.Backslash:
      return { type: 'token', end: characterEnd(text, at, limit) };
    case Char.Quote:
    case Char.Prefix:
      return { type: 'prefix', end: at + 1 };
    case Char.Meta:
      return { type: 'meta', end: at + 1 };
    case Char.Hash:
      return dispatchAt(text, at, limit);
    default:
      return { type: 'token', end: symbolEnd(text, at + 1, limit) };
  }
}

/** The width of the blanks before `at`, or -1 if something else precedes it on its line. */
export function indentAt(text: string, at: number): number {
  let start = at;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return start === 0 || text[start - 1] === '\n' || text[start - 1] === '\ufeff' ? at - start : -1;
}
