/** Where new text goes and how it is spaced. Nothing here reformats what is already in the file. */
import type { Entry } from '../syntax/outline';
import { children, read } from '../syntax/reader';
import type { Splice } from '../syntax/splice';
import { entryAcross, entryBefore, type OutlinedText, textOf } from './address';
import { codeEnd, endsInComment, inEndingsOf, toLf } from './code-text';
import { indented } from './indent';
import { treeOfText } from './spelling';

/** A splice of LF text, in the file's own line endings. */
const splice = ({ text }: OutlinedText, start: number, end: number, added: string): Splice => ({
  start,
  end,
  text: inEndingsOf(text, start, added),
});

const LINTERS = [':clj-kondo/', ':clojure-lsp/', ':splint/'];
const MAX_HINT = 1000;

/** Whether `code` starts with a discard such as `#_{:clj-kondo/ignore […]}` or `#_:clj-kondo/ignore`. */
export function startsWithHint(code: string): boolean {
  const {
    tag,
    children: [hidden],
  } = treeOfText(code.slice(0, MAX_HINT));
  const key = hidden?.tag === 'map' ? hidden.children[0] : hidden;
  return tag === 'discard' && LINTERS.some((linter) => key?.text.startsWith(linter));
}

/** The form together with the discarded hints to a linter that stand before it, and so apply to it. */
export function withHints(source: OutlinedText, entry: Entry): Entry {
  let first = entry;
  while (!entry.discarded) {
    const previous = entryBefore(source, first.start);
    if (!previous?.discarded || previous.parent !== entry.parent || !startsWithHint(textOf(source, previous))) break;
    first = previous;
  }
  return first === entry ? entry : { ...entry, start: first.start, line: first.line };
}

interface Surroundings {
  before: string;
  after: string;
  /** Whitespace that reaches the form's column. */
  margin: string;
  startsLine: boolean;
  /** Only a comment, if anything, follows on its last line. */
  endsLine: boolean;
}

function surroundings({ text, lines }: OutlinedText, entry: Entry): Surroundings {
  const before = text.slice(lines.start(entry.line), entry.start);
  const after = text.slice(entry.end, lines.end(entry.endLine));
  return {
    before,
    after,
    margin: before.replace(/\S/g, ' '),
    startsLine: before.trim() === '',
    endsLine: /^\s*(;|$)/.test(after),
  };
}

/** The first line of the comments that stand directly above the form, or the form's own line. */
function topLine(source: OutlinedText, entry: Entry): number {
  // A line that looks like a comment may be the end of the previous form's string.
  const isComment = (line: number): boolean =>
    /^\s*;/.test(source.lines.text(line)) && entryAcross(source, line) === entry.parent;
  let line = entry.line;
  while (line > 1 && isComment(line - 1)) line--;
  return line;
}

export function replacement(source: OutlinedText, entry: Entry, newCode: string): Splice {
  const { text } = source;
  const old = textOf(source, entry);
  let { start, end } = entry;
  if (toLf(newCode) === toLf(old) || toLf(newCode).trim() === toLf(old)) return { start, end, text: old };
  const { before, after, margin, startsLine, endsLine } = surroundings(source, entry);
  let code = indented(newCode, margin, old);
  // Comments that the agent resends with the form are not doubled.
  const lead = code.slice(0, read(code).forms[0]?.start ?? 0);
  const writtenLead = splice(source, start, start, lead).text;
  if (lead && startsLine && text.endsWith(writtenLead, start) && topLine(source, entry) < entry.line) {
    start -= writtenLead.length;
  }
  const trail = code.slice(codeEnd(code)).trim();
  if (trail && trail === after.trim()) end += after.length;
  else if (endsInComment(code) && !endsLine) code += `\n${margin}`;
  else if (/^[^\s,;)\]}]/.test(after) && !/[)\]}"]$/.test(code)) code += ' ';
  if (/[^\s,([{)\]}"]$/.test(before)) code = ` ${code}`;
  return splice(source, start, end, code);
}

export function insertion(source: OutlinedText, entry: Entry, newCode: string, position: 'before' | 'after'): Splice {
  const { lines } = source;
  const { margin, startsLine, endsLine } = surroundings(source, entry);
  const code = indented(newCode, margin);
  const gap = entry.parent ? '\n' : '\n\n';
  const at = (offset: number, text: string): Splice => splice(source, offset, offset, text);
  if (position === 'before') {
    if (!startsLine) return at(entry.start, ` ${code}\n${margin}`);
    return at(lines.start(topLine(source, entry)), margin + code + gap);
  }
  if (endsLine) return at(lines.end(entry.endLine), gap + margin + code);
  const closesAtOnce = source.text[entry.end] === ')' && !endsInComment(code);
  return at(entry.end, `\n${margin}${code}${closesAtOnce ? '' : `\n${margin}`}`);
}

/** Inserts at a blank or comment line; `container` is the comment form around it, if any. */
export function insertionAtLine(
  source: OutlinedText,
  line: number,
  newCode: string,
  after: boolean,
  container?: Entry,
): Splice {
  const { lines } = source;
  const margin = container ? `${surroundings(source, container).margin}  ` : '';
  const code = margin + indented(newCode, margin);
  const isBlank = (at: number): boolean => lines.text(at).trim() === '';
  if (after && !isBlank(line)) return splice(source, lines.end(line), lines.end(line), `\n${code}`);
  const above = !container && isBlank(line) && line > 1 && !isBlank(line - 1) ? '\n' : '';
  const below = !container && !isBlank(line) ? '\n\n' : '\n';
  return splice(source, lines.start(line), lines.start(line), above + code + below);
}

export function deletion(source: OutlinedText, entry: Entry): Splice {
  const { text, lines } = source;
  const { before, after, startsLine } = surroundings(source, entry);
  // A branch of a reader conditional goes with its feature.
  if (entry.feature && entry.parent?.kind === 'conditional')
    return { start: featureStart(source, entry), end: entry.end, text: '' };
  if (!startsLine || after.trim()) {
    const spacesAfter = after.length - after.trimStart().length;
    const spacesBefore = /^\)?$|^\)\s/.test(after) && !startsLine ? before.length - before.trimEnd().length : 0;
    const joinsTokens = !spacesAfter && /[^\s([{]$/.test(before) && /^[^\s)]/.test(after);
    const end = entry.end + (startsLine || /\s$/.test(before) ? spacesAfter : 0);
    return { start: entry.start - spacesBefore, end, text: joinsTokens ? ' ' : '' };
  }
  const isBlank = (line: number): boolean => line < 1 || line > lines.count || lines.text(line).trim() === '';
  const betweenBlanks = isBlank(entry.line - 1) && isBlank(entry.endLine + 1);
  const isLast = lines.start(entry.endLine + 1) === text.length;
  return {
    start: lines.start(betweenBlanks && isLast ? entry.line - 1 : entry.line),
    end: lines.start(entry.endLine + (betweenBlanks ? 2 : 1)),
    text: '',
  };
}

function featureStart(source: OutlinedText, entry: Entry): number {
  return children(source.text, entry.parent!).findLast((form) => form.end <= entry.start && !form.discarded)!.start;
}

/** What to append to a file whose last characters will be `preceding` by then. */
export function appended(source: OutlinedText, preceding: string, newCode: string): string {
  const ending = toLf(preceding);
  const gap = ending === '' || ending.endsWith('\n\n') ? '' : ending.endsWith('\n') ? '\n' : '\n\n';
  return splice(source, source.text.length, 0, `${gap}${indented(newCode, '')}\n`).text;
}
