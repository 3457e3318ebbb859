// A file's change as whole lines before and after, which is enough to show it, undo it and make it again.
import { structuredPatch } from 'diff';
import { countNewlines, lineStartAt, toLf } from '../clojure/edit/code-text';
import { applySplices, type Splice } from '../clojure/syntax/splice';

/** Of a longer line, only the changed part is kept. */
const MAX_CONTEXT = 500;
/** Bounds the diff's quadratic worst case. Past it, a hunk shows the old lines and then the new. */
const MAX_EDIT_LENGTH = 200;
/** Comparing more text than this would hold up other calls. */
const MAX_COMPARED = 200_000;

export interface Hunk {
  /** The offset and line in the old text. */
  start: number;
  line: number;
  before: string;
  after: string;
}

function lineSpan(text: string, { start, end }: Splice): [number, number] {
  const above = text.slice(Math.max(0, start - MAX_CONTEXT), start);
  const below = text.slice(end, end + MAX_CONTEXT);
  const hasStart = above.includes('\n') || above.length === start;
  const toEnd = below.indexOf('\n') + 1 || (end + below.length === text.length ? below.length : 0);
  return [hasStart ? start - above.length + lineStartAt(above, above.length) : start, end + toEnd];
}

export function hunksOf(text: string, splices: Splice[]): Hunk[] {
  const regions: { start: number; end: number; splices: Splice[] }[] = [];
  for (const splice of splices) {
    const [start, end] = lineSpan(text, splice);
    const last = regions.at(-1);
    if (!last || (start >= last.end && start !== last.start)) regions.push({ start, end, splices: [] });
    const region = regions.at(-1)!;
    region.end = Math.max(end, region.end);
    region.splices.push({ start: splice.start - region.start, end: splice.end - region.start, text: splice.text });
  }
  let [line, counted] = [1, 0];
  return regions.map(({ start, end, splices: inside }) => {
    line += countNewlines(text.slice(counted, start));
    counted = start;
    const before = text.slice(start, end);
    return { start, line, before, after: applySplices(before, inside) };
  });
}

/** The splices that make the change. */
export const forward = (hunks: Hunk[]): Splice[] =>
  hunks.map(({ start, before, after }) => ({ start, end: start + before.length, text: after }));

/** The splices that take it back. */
export function backward(hunks: Hunk[]): Splice[] {
  let shift = 0;
  return hunks.map(({ start, before, after }) => {
    const splice = { start: start + shift, end: start + shift + after.length, text: before };
    shift += after.length - before.length;
    return splice;
  });
}

const linesIn = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

function diffLines(before: string, after: string, oldLine: number, newLine: number): string[] {
  if (before.length + after.length > MAX_COMPARED) return [`@@ -${oldLine} +${newLine} @@ too large to show`];
  const patch = structuredPatch('', '', before, after, '', '', { context: 1, maxEditLength: MAX_EDIT_LENGTH });
  const whole = (): { oldStart: number; newStart: number; lines: string[] }[] => {
    const lines = [...linesIn(before).map((line) => `-${line}`), ...linesIn(after).map((line) => `+${line}`)];
    return [{ oldStart: 1, newStart: 1, lines }];
  };
  return (patch?.hunks ?? whole()).flatMap(({ oldStart, newStart, lines }) => [
    `@@ -${oldLine + oldStart - 1} +${newLine + newStart - 1} @@`,
    ...lines.filter((line) => line[0] !== '\\'),
  ]);
}

/** A unified diff, without its header. It yields wherever it may be paused. */
export function* diffOf(hunks: Hunk[]): Generator<void, string> {
  const parts: string[][] = [];
  let addedLines = 0;
  for (const { line, before, after } of hunks) {
    parts.push(diffLines(toLf(before), toLf(after), line, line + addedLines));
    addedLines += countNewlines(after) - countNewlines(before);
    yield;
  }
  return parts.flat().join('\n');
}
