/** Questions about a piece of code as text: where its strings and comments are, and how its lines end. */
import { Char, classAt, lexemeAt, skipTrivia } from '../syntax/lexer';
import type { Span } from '../syntax/reader';

export interface CodeSpan extends Span {
  isString: boolean;
}

/** The lexemes of `text`. What lies between them is whitespace and comments. An open string runs to the end. */
export function* piecesOf(text: string): Generator<CodeSpan> {
  for (let start = skipTrivia(text, 0, text.length); start < text.length;) {
    const lexeme = lexemeAt(text, start, text.length);
    const end = lexeme.end < 0 ? text.length : lexeme.end;
    yield { start, end, isString: lexeme.type === 'string' };
    start = skipTrivia(text, end, text.length);
  }
}

/** Where the last lexeme ends. Only whitespace and comments follow. */
export function codeEnd(text: string): number {
  let end = 0;
  for (const piece of piecesOf(text)) end = piece.end;
  return end;
}

/** Whether what is put after `code` would be part of a comment. */
export function endsInComment(code: string): boolean {
  const lastLine = code.lastIndexOf('\n') + 1;
  const mayHaveComment = code.includes(';', lastLine) || code.includes('#!', lastLine);
  return mayHaveComment && hasComment(code.slice(Math.max(codeEnd(code), lastLine)));
}

/** Whether the text between two forms is more than whitespace. */
export const hasComment = (gap: string): boolean => skipSpace(gap, 0) < gap.length;

export function skipSpace(text: string, from: number): number {
  let at = from;
  while (at < text.length && classAt(text, at) === Char.Space) at++;
  return at;
}

export const squeeze = (text: string): string => text.trim().replace(/\s+/g, ' ');

/** A line's code, without its comment and with its spacing evened out. */
export const codeOnLine = (line: string): string => squeeze(line.includes(';') ? line.slice(0, codeEnd(line)) : line);

/** The indentation of each later line that is neither blank nor inside a string. */
export function indentsOf(code: string): Span[] {
  const indents: Span[] = [];
  const addBetween = (from: number, to: number): void => {
    for (const { index, 0: found } of code.slice(from, to + 1).matchAll(/\n[ \t]*(?=\S)/g)) {
      indents.push({ start: from + index + 1, end: from + index + found.length });
    }
  };
  let from = 0;
  for (const piece of piecesOf(code)) {
    if (piece.start > from) addBetween(from, piece.start);
    from = piece.end;
  }
  addBetween(from, code.length);
  return indents;
}

export const toLf = (text: string): string => text.replaceAll('\r\n', '\n');

/** `added` with the line ending that `text` uses at `offset`. */
export function inEndingsOf(text: string, offset: number, added: string): string {
  if (!added.includes('\n')) return added;
  const next = text.indexOf('\n', offset);
  const isCrlf = text[(next >= 0 ? next : text.lastIndexOf('\n')) - 1] === '\r';
  return isCrlf ? toLf(added).replaceAll('\n', '\r\n') : toLf(added);
}

export const lineStartAt = (text: string, offset: number): number =>
  offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;

/** Where the line's text ends, before its "\r\n" or "\n". */
export function lineEndAt(text: string, offset: number): number {
  const newline = text.indexOf('\n', offset);
  if (newline < 0) return text.length;
  return newline > offset && text[newline - 1] === '\r' ? newline - 1 : newline;
}

/** Whitespace that reaches the column of `offset`. */
export const marginAt = (text: string, offset: number): string =>
  text.slice(lineStartAt(text, offset), offset).replace(/\S/g, ' ');

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
