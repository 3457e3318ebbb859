import { structuredPatch } from 'diff';
import type { Source } from '../clojure/edit/address';
import { applySplices, type Splice } from '../clojure/syntax/splice';

/** Bounds the diff's quadratic worst case. Past it, a hunk shows the old lines and then the new. */
const MAX_EDIT_LENGTH = 200;
/** Comparing more text than this would hold up other calls. */
const MAX_COMPARED = 2_000_000;

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

const linesIn = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

function hunks(before: string, after: string, oldLine: number, newLine: number): string[] {
  if (before.length + after.length > MAX_COMPARED) return [`@@ -${oldLine} +${newLine} @@ too large to show`];
  const patch = structuredPatch('', '', before, after, '', '', { context: 1, maxEditLength: MAX_EDIT_LENGTH });
  const whole = (): { oldStart: number; newStart: number; lines: string[] }[] => {
    const lines = [...linesIn(before).map((line) => `-${line}`), ...linesIn(after).map((line) => `+${line}`)];
    return [{ oldStart: 1, newStart: 1, lines }];
  };
  return (patch?.hunks ?? whole()).map(({ oldStart, newStart, lines }) =>
    [`@@ -${oldLine + oldStart - 1} +${newLine + newStart - 1} @@`, ...lines.filter((line) => line[0] !== '\\')].join(
      '\n',
    ),
  );
}

/** A unified diff that looks only at the lines that the splices touch. */
export function diffOf({ text, lines }: Pick<Source, 'text' | 'lines'>, splices: Splice[]): string {
  const regions: { start: number; end: number; splices: Splice[] }[] = [];
  for (const splice of splices) {
    const start = lines.start(lines.lineAt(splice.start));
    const end = lines.start(lines.lineAt(splice.end) + 1);
    if (start >= (regions.at(-1)?.end ?? 0) && start !== regions.at(-1)?.start)
      regions.push({ start, end, splices: [] });
    const region = regions.at(-1)!;
    region.end = end;
    region.splices.push({ start: splice.start - region.start, end: splice.end - region.start, text: splice.text });
  }
  let addedLines = 0;
  return regions
    .flatMap((region) => {
      const old = text.slice(region.start, region.end);
      const [before, after] = [old, applySplices(old, region.splices)].map((side) => side.replaceAll('\r\n', '\n'));
      const line = lines.lineAt(region.start);
      const found = hunks(before!, after!, line, line + addedLines);
      addedLines += countNewlines(after!) - countNewlines(before!);
      return found;
    })
    .join('\n');
}
