/** Which stretches of a text a repair has to look at. */
import { Char, classAt, lexemeAt, skipTrivia } from '../syntax/lexer';
import type { Form, ReadError, Span } from '../syntax/reader';

export interface Region extends Span {
  error: ReadError;
  /** Where the forms that follow it without a blank line end. */
  paragraphEnd: number;
}

/** Whether a form has code in column 0 after its first line, so that the next such line may be a part of it too. */
const isFlat = (text: string, { start, end }: Span): boolean => /\n[([{]/.test(text.slice(start, end));

/**
 * The broken forms. Lines in column 0 inside a form make the reader cut it into unclosed parts, and perhaps a part with
 * stray closers, so those are joined again.
 */
export function brokenRegions(text: string, forms: Form[]): Region[] {
  const regions: Region[] = [];
  let firstUnclosed = -1;
  let previousEnd = 0;
  let flatStart: number | undefined;
  for (const form of forms) {
    const { start, end, error } = form;
    if (error?.cause === 'stray' && firstUnclosed >= 0) regions.length = firstUnclosed + 1;
    const last = regions.at(-1);
    const adjoins = !/\n\s*\n/.test(text.slice(previousEnd, start));
    const sameParagraph = last?.paragraphEnd === previousEnd && adjoins;
    previousEnd = end;
    if (!adjoins) flatStart = undefined;
    if (!error) {
      if (sameParagraph) last.paragraphEnd = end;
      else if (isFlat(text, form)) flatStart = start;
      continue;
    }
    if (last && firstUnclosed >= 0 && (error.cause === 'stray' || sameParagraph)) last.end = last.paragraphEnd = end;
    else regions.push({ start: error.cause === 'stray' ? (flatStart ?? start) : start, end, error, paragraphEnd: end });
    flatStart = undefined;
    if (error.cause === 'stray') firstUnclosed = -1;
    else if (error.cause === 'unclosed' && firstUnclosed < 0) firstUnclosed = regions.length - 1;
  }
  return regions;
}

/** Whether a string runs straight into a token: the sign of a lost quote, after which code and text have swapped. */
export function hasLostQuote(text: string, { start, end }: Span): boolean {
  for (let at = start; at < end;) {
    const lexeme = lexemeAt(text, at, end);
    if (lexeme.end < 0) return true;
    if (lexeme.type === 'string' && lexeme.end < end && classAt(text, lexeme.end) <= Char.Percent) return true;
    at = skipTrivia(text, lexeme.end, end);
  }
  return false;
}
