/** Reduces a broken form to what repair weighs: where each form starts, and where closers are or could be. */
import { Char, classAt, closerOf, lexemeAt, skipTrivia } from '../syntax/lexer';
import type { Span } from '../syntax/reader';

export const enum Kind {
  Symbol,
  Keyword,
  String,
  /** A number, a character, `nil` or a boolean. */
  Constant,
  List,
  Vector,
  /** A map or a set. */
  Braces,
  Function,
}

/** The start of a form: a whole token or string, or an opener. */
export interface Item {
  type: 'item';
  /** The token, or the opener with its dispatch; `"` for any string. */
  spelling: string;
  kind: Kind;
  /** A hash of the spelling, and for a list of its head too. */
  word: number;
  offset: number;
  /** What closes it; empty for a token or a string. */
  closer: string;
  /** Whether it is a list that starts with a vector, like one arity of a function. */
  isArity: boolean;
  /** The column of its first prefix, from 0. */
  column: number;
  bracketColumn: number;
  lineIndent: number;
  /** Where its line starts, and the line of the item before it. */
  lineStart: number;
  previousLineStart: number;
  startsLine: boolean;
  onFirstLine: boolean;
  /** How many forms, from this one on, are metadata or discarded. */
  hides: number;
  /** The prefixes, other than metadata and discards. */
  prefix: string;
  /** Of an item on a line that the old text has too: the opener that held it there, or that this one is gone. */
  wasIn: Item | 'gone' | undefined;
}

/** The closers between two items; there may be none. */
export interface Run {
  type: 'run';
  closers: string;
  offsets: number[];
  /** The end of the item before it. */
  start: number;
  endsLine: boolean;
  /** Whether the items on both sides would become one token without the closers. */
  separatesTokens: boolean;
  /** The closers that the old text has in this place. */
  was: string | undefined;
  /** Whether it lies outside the text that the edit wrote. */
  untouched: boolean;
}

export type Piece = Item | Run;

export const mix = (hash: number, value: number): number => {
  const mixed = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + Math.imul(value + 1, 0x9e3779b1);
  return (mixed ^ (mixed >>> 13)) & 0x3fffffff;
};

export function hashOf(word: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
  return hash & 0x3fffffff;
}

function kindOf({ spelling, closer }: Item): Kind {
  if (closer === ')') return spelling === '#(' ? Kind.Function : Kind.List;
  if (closer) return closer === ']' ? Kind.Vector : Kind.Braces;
  if (spelling === '"') return Kind.String;
  if (spelling.startsWith(':')) return Kind.Keyword;
  return /^(?:[-+]?\d|[\\#]|(?:nil|true|false)$)/.test(spelling) ? Kind.Constant : Kind.Symbol;
}

/** Sets the item's kind and word, and those of a list that it is the head of. */
function classify(item: Item, previous: Piece | undefined): void {
  item.kind = kindOf(item);
  item.word = hashOf(item.spelling);
  if (previous?.type !== 'item' || previous.spelling !== '(') return;
  previous.word = mix(previous.word, item.word);
  if (item.spelling === 'fn') previous.kind = Kind.Function;
}

/** The text is cut at lexemes, so every string in `span` must be closed. */
export function piecesOf(text: string, span: Span, tabWidth = 8): Piece[] {
  const pieces: Piece[] = [];
  const firstLineStart = text.lastIndexOf('\n', span.start) + 1;
  let lineStart = firstLineStart;
  let measured = text[lineStart] === '\ufeff' ? lineStart + 1 : lineStart;
  let column = 0;
  const columnAt = (offset: number): number => {
    for (; measured < offset; measured++) {
      const code = text.charCodeAt(measured);
      if (code === 10) lineStart = measured + 1;
      column = code === 10 ? 0 : code === 9 ? column + tabWidth - (column % tabWidth) : column + 1;
    }
    return column;
  };

  let run: Run | undefined;
  let item: Item | undefined;
  let lineIndent = columnAt(span.start);
  let previousEnd = -1;
  for (let at = span.start; at < span.end; at = skipTrivia(text, previousEnd, span.end)) {
    const { type, end } = lexemeAt(text, at, span.end);
    if (type === 'close') {
      if (run) run.closers += text[at];
      run?.offsets.push(at);
      previousEnd = end;
      continue;
    }
    const previousLineStart = lineStart;
    const startColumn = columnAt(at);
    const startsLine = lineStart > previousEnd;
    if (startsLine) lineIndent = startColumn;
    if (run) {
      run.endsLine = lineStart > run.start;
      run.separatesTokens &&= at === run.start + run.closers.length && classAt(text, at) <= Char.Hash;
      if (run.closers || at > run.start) pieces.push(run);
      run = undefined;
    }
    item ??= {
      type: 'item',
      spelling: '',
      kind: Kind.Symbol,
      word: 0,
      offset: at,
      closer: '',
      isArity: false,
      column: startColumn,
      bracketColumn: 0,
      lineIndent,
      lineStart,
      previousLineStart,
      startsLine,
      onFirstLine: lineStart === firstLineStart,
      hides: 0,
      prefix: '',
      wasIn: undefined,
    };
    previousEnd = end;
    if (type === 'prefix') item.prefix += text.slice(at, end);
    else if (type === 'meta' || type === 'discard') item.hides++;
    else {
      item.spelling = type === 'string' ? '"' : text.slice(at, end);
      if (type === 'open') {
        item.closer = closerOf(text[end - 1]);
        item.isArity = item.spelling === '(' && text[end] === '[';
        item.bracketColumn = columnAt(end - 1);
      }
      classify(item, pieces.at(-1));
      pieces.push(item);
      item = undefined;
      run = {
        type: 'run',
        closers: '',
        offsets: [],
        start: end,
        endsLine: true,
        separatesTokens: type === 'token',
        was: undefined,
        untouched: false,
      };
    }
  }
  if (run) pieces.push({ ...run, separatesTokens: false });
  return pieces;
}
