/** Shows source text to an agent: numbered lines, outlines and whole forms. */
import type { Lines } from '../syntax/lines';
import type { Entry } from '../syntax/outline';
import { firstFrom, labelOf, linesOf, type OutlinedText, textOf } from './address';

const MAX_CONTEXT_LINE = 300;

/** Identifies a form's own text, wherever it stands and whatever its line endings. Two FNV-1a lanes. */
export function formHash(form: string): string {
  let [a, b] = [0x811c9dc5, 0x01000193];
  for (let i = 0; i < form.length; i++) {
    const code = form.charCodeAt(i);
    if (code === 13) continue;
    a = Math.imul(a ^ code, 0x01000193);
    b = Math.imul(b ^ code, 0x5bd1e995);
  }
  return (a >>> 0).toString(36) + (b >>> 22).toString(36);
}

/** The lines around `line`, which is marked with an arrow. */
export function fileContext(lines: Lines, line: number, padding: number): string {
  const marked = Math.min(line, lines.count);
  const [first, last] = [Math.max(1, marked - padding), Math.min(lines.count, marked + padding)];
  return Array.from({ length: last - first + 1 }, (_, i) => {
    const text = lines.text(first + i);
    const shown = text.length > MAX_CONTEXT_LINE ? `${text.slice(0, MAX_CONTEXT_LINE)}… (line cut)` : text;
    const number = String(first + i).padStart(String(last).length);
    return `${first + i === marked ? '→' : ' '}${number} |${shown && ` ${shown}`}`;
  }).join('\n');
}

export interface Row {
  line: number;
  text: string;
}

function depthOf(entry: Entry): number {
  return entry.parent ? 1 + depthOf(entry.parent) : 0;
}

function heading(source: OutlinedText, entry: Entry): string {
  const problem = entry.error && ` [broken at line ${source.lines.lineAt(entry.error.offset)}: ${entry.error.message}]`;
  const label = entry.tokens ? `${entry.tokens} bare tokens` : labelOf(source, entry);
  return `${linesOf(entry)} ${label}${problem ?? ''}`;
}

export function* outlineRows(source: OutlinedText, fromLine: number): Generator<Row> {
  for (let i = firstFrom(source.entries, fromLine), entry; (entry = source.entries[i]); i++) {
    yield { line: entry.line, text: '  '.repeat(depthOf(entry)) + heading(source, entry) };
  }
}

export function* lineRows({ text, lines }: OutlinedText, fromLine: number, toLine: number): Generator<Row> {
  const last = Math.min(toLine, lines.lineAt(text.length - 1));
  for (let line = fromLine; line <= last; line++) yield { line, text: `${line} | ${lines.text(line)}` };
}

/** Which lines of the forms to show. */
export interface ShownLines {
  fromLine: number;
  toLine: number;
  isShown?: (line: number) => boolean;
}

export function* formRows(
  source: OutlinedText,
  entries: Entry[],
  { fromLine, toLine, isShown }: ShownLines,
): Generator<Row> {
  for (const entry of entries.filter(({ line, endLine }) => endLine >= fromLine && line <= toLine)) {
    let hasHeading = false;
    for (let line = Math.max(entry.line, fromLine); line <= Math.min(entry.endLine, toLine); line++) {
      if (isShown?.(line) === false) continue;
      if (!hasHeading) yield { line, text: `;; ${heading(source, entry)} formHash ${formHash(textOf(source, entry))}` };
      hasHeading = true;
      const start = line === entry.line ? entry.start : source.lines.start(line);
      const margin = source.text.slice(Math.max(source.lines.start(line), start - 80), start).replace(/\S/g, ' ');
      const text = source.text.slice(start, Math.min(entry.end, source.lines.end(line)));
      yield { line, text: `${line} | ${margin}${text}` };
    }
  }
}

/** As many rows as fit, then where to go on. */
export function page(rows: Iterable<Row>, maxLength: number): string {
  const shown: Row[] = [];
  let length = 0;
  for (const row of rows) {
    length += row.text.length + 1;
    if (length > maxLength) {
      const whole = shown.filter(({ line }) => line < row.line);
      const texts = (whole.length > 0 ? whole : shown).map(({ text }) => text);
      if (whole.length > 0) return [...texts, `;; More follows: repeat the call with fromLine ${row.line}.`].join('\n');
      return [
        ...texts,
        row.text.slice(0, Math.max(0, maxLength - (length - row.text.length))),
        `;; Line ${row.line} is too long for one reply and was cut; read it with a text tool. Go on with fromLine ${row.line + 1}.`,
      ].join('\n');
    }
    shown.push(row);
  }
  return shown.map(({ text }) => text).join('\n');
}
