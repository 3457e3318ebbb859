/** Guesses where a broken form ends, from the layout of the text. */
import { Char, classAt, indentAt, lexemeAt, skipTrivia } from './lexer';

export interface Extent {
  end: number;
  /** The string that lost its closing quote, if one did. */
  unclosedString?: number;
}

const startsForm = (text: string, at: number): boolean => "([{#^'`@".includes(text[at]!);

/** Whether the quote before `end` seems to open a string: after a lost quote, each one plays the wrong part. */
function endsLikeAnOpening(text: string, end: number): boolean {
  if (end >= text.length || text[end] === '\n' || text[end] === '\r') return false;
  const next = classAt(text, end);
  return (next !== Char.Space && next !== Char.Close) || ' ([{#'.includes(text[end - 2]!);
}

/** Where the code in a runaway string ends: before the next form at `indent`, and the comments above that form. */
function runawayEnd(text: string, quote: number, limit: number, indent: number): number | undefined {
  const inside = text.slice(quote, limit);
  const nextForm = new RegExp(`\\n[ \\t]{0,${indent}}(?:[([{^]|#[_?({])`).exec(inside);
  if (!nextForm) return;
  const lines = inside.slice(0, nextForm.index).split('\n');
  while (/^\s*(?:;|$)/.test(lines.at(-1)!)) lines.pop();
  return quote + lines.join('\n').trimEnd().length;
}

/** A broken form ends with its last lexeme before a line that starts a form at `indent` or further left. */
export function brokenExtent(text: string, bodyStart: number, limit: number, indent: number): Extent {
  let end = bodyStart;
  let firstSuspect: number | undefined;
  for (let at = bodyStart; at < limit; at = skipTrivia(text, end, limit)) {
    const lineIndent = at > end && startsForm(text, at) ? indentAt(text, at) : -1;
    if (lineIndent >= 0 && lineIndent <= indent) break;
    const lexeme = lexemeAt(text, at, limit);
    if (lexeme.end < 0) {
      end = runawayEnd(text, at, limit, indent) ?? at + text.slice(at, limit).trimEnd().length;
      return { end, unclosedString: firstSuspect ?? at };
    }
    if (lexeme.type === 'string' && endsLikeAnOpening(text, lexeme.end)) {
      if (classAt(text, lexeme.end) <= Char.Hash) firstSuspect ??= at;
      const cut = runawayEnd(text, at, lexeme.end, indent);
      if (cut !== undefined) return { end: cut, unclosedString: firstSuspect ?? at };
    }
    end = lexeme.end;
  }
  return { end };
}
