/** Finds a name where it is not code: in strings, comments, discarded forms and other files. */
import { listsVars, usagesIn } from '../analysis/usages';
import type { CodeFile, Refactoring, UnsureSpot } from './codebase';

const NAME_CHARACTER = String.raw`[\p{L}\p{N}_*+!?<>=&%-]`;

const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** A pattern for the name as a whole word, and not as the start of a longer namespace. */
export const asWord = (name: string): string =>
  String.raw`(?<!${NAME_CHARACTER}|[.])${escaped(name)}(?!${NAME_CHARACTER}|\.\p{L})`;

/** A name that is also a plain word counts only where it is set off as code. */
export const asCode = (name: string): string =>
  /^\p{L}+$/u.test(name) ? String.raw`(?<=[\x60('/]|\[\[)${asWord(name)}|(?<=")${name}(?=")` : `(?<!:)${asWord(name)}`;

export const anyOf = (patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'gu');

/** Where a file may be going through its own vars by name. */
export const reflectionsIn = (file: CodeFile): UnsureSpot[] =>
  file.analyses
    .flatMap((analysis) => usagesIn(analysis, listsVars))
    .map(({ start }) => ({ file, offset: start, isChanged: false }));

/** `file` is a code file or any other text. */
export function mentionsIn(file: CodeFile, { rewrites, mentions }: Refactoring): UnsureSpot[] {
  const splices = rewrites.find((rewrite) => rewrite.file.path === file.path)?.splices;
  const offsets = [...file.text.matchAll(mentions(splices !== undefined))].map(({ index }) => index);
  if (offsets.length === 0) return [];
  const isCode = new Uint8Array(file.text.length);
  const known = file.analyses.flatMap((analysis) => [
    ...usagesIn(analysis, ({ kind }) => kind !== 'keyword'),
    ...analysis.definitions.map(({ nameSpan }) => nameSpan),
  ]);
  for (const { start, end } of [...known, ...(splices ?? [])]) isCode.fill(1, start, end);
  return offsets
    .filter((offset) => !isCode[offset] && !isCode[offset + 1])
    .map((offset) => ({ file, offset, isChanged: false }));
}
