/** Reduces a broken form to what repair weighs: where each form starts, and where closers are or could be. */
import { Char, classAt, closerOf, lexemeAt, skipTrivia } from '../syntax/lexer';
import type { Span } from '../syntax/reader';

/** The start of a form: a whole token or string, or an opener. */
export interface Item {
  type: 'item';
  /** The token, or the opener with its dispatch; `"` for any string. */
  spelling: string;
  /** What closes it; empty for a token or a string. */
  closer: string;
  /** Whether it is a list that starts with a vector, like one arity of a function. */
  isArity: boolean;
  /** The column of its first prefix, from 0. */
  column: number;
  bracketColumn: number;
  lineIndent: number;
  startsLine: boolean;
  onFirstLine: boolean;
  /** How many forms, from this one on, are metadata or discarded. */
  hides: number;
  /** The prefixes, other than metadata and discards. */
  prefix: string;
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
}

export type Step = Item | Run;

/** The text is cut at lexemes, so every string in `span` must be closed. */
export function stepsOf(text: string, span: Span, tabWidth: number): Step[] {
  const steps: Step[] = [];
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
    const startColumn = columnAt(at);
    const startsLine = lineStart > previousEnd;
    if (startsLine) lineIndent = startColumn;
    if (run) {
      run.endsLine = lineStart > run.start;
      run.separatesTokens &&= at === run.start + run.closers.length && classAt(text, at) <= Char.Hash;
      if (run.closers || at > run.start) steps.push(run);
      run = undefined;
    }
    item ??= {
      type: 'item',
      spelling: '',
      closer: '',
      isArity: false,
      column: startColumn,
      bracketColumn: 0,
      lineIndent,
      startsLine,
      onFirstLine: lineStart === firstLineStart,
      hides: 0,
      prefix: '',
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
      steps.push(item);
      item = undefined;
      run = { type: 'run', closers: '', offsets: [], start: end, endsLine: true, separatesTokens: type === 'token' };
    }
  }
  if (run) steps.push({ ...run, separatesTokens: false });
  return steps;
}
