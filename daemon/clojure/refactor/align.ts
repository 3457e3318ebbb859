/** Keeps lines aligned when a name before them changes its length. */
import { lineStartAt } from '../edit/code-text';
import { read, type Span } from '../syntax/reader';
import type { Splice } from '../syntax/splice';
import { treeOf, visitNodes } from '../syntax/tree';

/** A line's indentation, and the offset on an earlier line that it keeps its distance to. */
interface Indent extends Span {
  anchor: number;
}

const LINE_START = /\n( *)(?=[^ \t\r\n]|$)/g;

/** A line follows the last sibling in its column, or else the bracket that it stands to the right of. */
function indentsOf(text: string, form: Span): Indent[] {
  const indents: Indent[] = [];
  const columnOf = (offset: number): number => offset - lineStartAt(text, offset);
  visitNodes(treeOf(text, form), (node) => {
    if (node.children.length === 0 || !text.slice(node.start, node.end).includes('\n')) return false;
    const siblings = new Map<number, number>();
    const [opening, ownLine] = [columnOf(node.start), lineStartAt(text, node.start)];
    let [from, line] = [node.start + node.text.length, ownLine];
    for (const next of [
      ...node.children,
      { start: Math.max(node.end - 1, node.children.at(-1)!.end), end: node.end },
    ]) {
      for (const { index, 1: blanks } of text.slice(from, next.start).matchAll(LINE_START)) {
        const [start, column] = [from + index + 1, blanks!.length];
        indents.push({
          start,
          end: start + column,
          anchor: siblings.get(column) ?? (column > opening ? node.start : ownLine),
        });
      }
      // Looking only at what is new keeps a long line linear.
      const before = text.slice(from, next.start).lastIndexOf('\n');
      if (before >= 0) line = from + before + 1;
      siblings.set(next.start - line, next.start);
      const inside = text.slice(next.start, next.end).lastIndexOf('\n');
      if (inside >= 0) line = next.start + inside + 1;
      from = next.end;
    }
  });
  return indents.sort((a, b) => a.start - b.start);
}

function realigning(text: string, form: Span, changes: Splice[]): Splice[] {
  const byLine = new Map<number, Splice[]>();
  for (const change of changes) {
    const line = lineStartAt(text, change.start);
    if (!byLine.get(line)?.push(change)) byLine.set(line, [change]);
  }
  const lineShifts = new Map<number, number>();
  const shiftAt = (offset: number): number => {
    const line = lineStartAt(text, offset);
    return (byLine.get(line) ?? [])
      .filter(({ end }) => end <= offset)
      .reduce((shift, { start, end, text: added }) => shift + added.length - (end - start), lineShifts.get(line) ?? 0);
  };
  return indentsOf(text, form).flatMap(({ start, end, anchor }) => {
    const shift = Math.max(shiftAt(anchor), start - end);
    if (shift === 0) return [];
    lineShifts.set(start, shift);
    return { start, end: start - Math.min(shift, 0), text: ' '.repeat(Math.max(shift, 0)) };
  });
}

/** `changes`, which are in order and each within a line, with the changes of indentation that follow from them. */
export function keepingAlignment(text: string, changes: Splice[]): Splice[] {
  if (changes.length === 0) return [];
  let next = 0;
  const indentation = read(text).forms.flatMap((form) => {
    const first = next;
    while (next < changes.length && changes[next]!.start < form.end) next++;
    return next > first ? realigning(text, form, changes.slice(first, next)) : [];
  });
  return [...indentation, ...changes].sort((a, b) => a.start - b.start);
}
