/** Top-level forms as a reader sees them: with the comments above them and at the end of their last line. */
import { sourceOf } from '../edit/address';
import { codeEnd, inEndingsOf, lineEndAt, lineStartAt, skipSpace } from '../edit/code-text';
import { withHints } from '../edit/layout';
import type { Span } from '../syntax/reader';
import type { Splice } from '../syntax/splice';

/** The span of each of `forms` with its comments and its hints to a linter. */
export function blocksOf(text: string, forms: Span[]): Span[] {
  const source = sourceOf(text);
  const topLevel = source.entries.filter(({ parent }) => !parent);
  return forms.map((form) => {
    const hinted = withHints(
      source,
      topLevel.find(({ start }) => start === form.start)!,
    );
    const floor = topLevel.findLast(({ end }) => end <= hinted.start)?.end ?? 0;
    let { start } = hinted;
    for (let line = lineStartAt(text, start); line > floor;) {
      line = lineStartAt(text, line - 1);
      if (line < floor || !text.slice(line, lineEndAt(text, line)).trimStart().startsWith(';')) break;
      start = line;
    }
    const rest = text.slice(form.end, lineEndAt(text, form.end));
    return { start, end: codeEnd(rest) === 0 ? form.end + rest.trimEnd().length : form.end };
  });
}

/** Removes blocks, which are in order, and leaves the wider of the gaps that each had around it. */
export function removing(text: string, blocks: Span[]): Splice[] {
  const runs: Span[] = [];
  for (const { start, end } of blocks) {
    const last = runs.at(-1);
    if (last && skipSpace(text, last.end) === start) last.end = end;
    else runs.push({ start, end });
  }
  return runs.map(({ start, end }) => {
    const [gapStart, next] = [text.slice(0, start).trimEnd().length, skipSpace(text, end)];
    const takesGapAbove = next === text.length || start - gapStart < next - end;
    // The line break after a comment has to stay.
    if (!takesGapAbove || (next < text.length && !text.slice(end, next).includes('\n')))
      return { start, end: next, text: '' };
    return { start: gapStart, end, text: '' };
  });
}

/** Adds blocks after the one that ends at `offset`. */
export const addingAfter = (text: string, offset: number, blocks: string[]): Splice => ({
  start: offset,
  end: offset,
  text: inEndingsOf(text, offset, blocks.map((block) => `\n\n${block}`).join('')),
});
