/** A lost quote or closer can make a form seem to hold its neighbours, which replacing it would then delete. */
import { Failure } from '../../../protocol/failure';
import { type Entry, outline } from '../syntax/outline';
import { describe, near, type OutlinedText, textOf } from './address';
import { codeOnLine, lineStartAt, piecesOf, squeeze } from './code-text';

/** The lines inside strings whose closing quote seems to stand in a comment. */
function linesInRunawayStrings(source: OutlinedText, entry: Entry): number[] {
  const form = textOf(source, entry);
  if (!form.includes(';')) return [];
  return [...piecesOf(form)].flatMap(({ start, end, isString }) => {
    const [first, last] = [source.lines.lineAt(entry.start + start), source.lines.lineAt(entry.start + end - 1)];
    const isRunaway = isString && last > first && form.slice(lineStartAt(form, end), end).includes(';');
    return isRunaway ? linesAfter(first, last) : [];
  });
}

const linesAfter = (first: number, last: number): number[] =>
  Array.from({ length: last - first }, (_, i) => first + 1 + i);

/** Refuses when `entry` seems to hold another top-level form that `newCode` does not have. */
export function refuseSwallowed(source: OutlinedText, entry: Entry, newCode: string): void {
  const { lines } = source;
  const bodyLine = lines.lineAt(entry.bodyStart);
  const suspects = entry.error ? linesAfter(bodyLine, entry.endLine) : linesInRunawayStrings(source, entry);
  if (suspects.length === 0) return;
  const column = entry.bodyStart - lines.start(bodyLine);
  const keptLines = new Set(newCode.split('\n').map((line) => opening(line)));
  for (const line of suspects) {
    const text = lines.text(line);
    if (!/^\s*(?:\(|#\?|#_)/.test(text) || keptLines.has(opening(text))) continue;
    const [form] = outline(codeOnLine(text)).entries;
    const standsApart = form?.name !== undefined || form?.head === 'comment' || lines.text(line - 1).trim() === '';
    if (text.search(/\S/) > column && !(entry.error && standsApart)) continue;
    throw new Failure(
      `${describe(source, entry)} has lost a quote or a closer, and seems to hold the form at line ${line}, which would go with it.`,
      'Put back what is lost with a patch, or include that form in newForm.',
      near(line),
    );
  }
}

/** A line's first two words, which tell a form from its neighbours even if the rest is rewritten. */
const opening = (line: string): string =>
  squeeze(line.replace(/[()[\]{}]/g, ' '))
    .split(' ', 2)
    .join(' ');
