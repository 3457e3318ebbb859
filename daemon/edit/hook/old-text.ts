// Works out what a file was before an agent's own edit, and which of its text that edit wrote.
import { diffLines } from 'diff';
import type { EditedFile, Replacement } from '../../../protocol/messages/hook';
import { withoutBom } from '../../../protocol/platform/files';
import type { Span } from '../../clojure/syntax/reader';

/** An edit of more lines than this counts as a rewrite of the file. */
const MOST_CHANGED_LINES = 1000;

/** Agents send "\n" whatever the file has, and a patch ends each line with one, even the file's last. */
function asWritten(text: string, { old, new: written, all }: Replacement): Replacement {
  const eol = text.includes('\r\n') && !text.includes(written) ? '\r\n' : '\n';
  const [before, after] = [old.replace(/\r?\n/g, eol), eol === '\n' ? written : written.replace(/\r?\n/g, eol)];
  const lacksLastEol = after.endsWith(eol) && before.endsWith(eol) && !text.includes(after);
  const cut = lacksLastEol ? -eol.length : undefined;
  return { old: before.slice(0, cut), new: after.slice(0, cut), all };
}

/** Undefined when the agent neither sent it, nor said enough to find the places that it changed. */
export function textBefore(text: string, { before, replacements }: EditedFile): string | undefined {
  if (before !== undefined) return withoutBom(before);
  if (!replacements) return undefined;
  let earlier = text;
  for (const replacement of replacements.toReversed()) {
    const { old, new: written, all } = asWritten(earlier, replacement);
    const around = written ? earlier.split(written) : [];
    if (all ? around.length < 2 : around.length !== 2) return undefined;
    earlier = around.join(old);
  }
  return earlier;
}

function changedLines(before: string, text: string): Span[] | undefined {
  let end = 0;
  return diffLines(before, text, { maxEditLength: MOST_CHANGED_LINES })?.flatMap(({ value, added, removed }) => {
    const start = end;
    if (!removed) end += value.length;
    return added || removed ? [{ start, end }] : [];
  });
}

function occurrences(text: string, written: string): Span[] {
  const spans: Span[] = [];
  for (
    let start = written ? text.indexOf(written) : -1;
    start >= 0;
    start = text.indexOf(written, start + written.length)
  ) {
    spans.push({ start, end: start + written.length });
  }
  return spans;
}

/** Where a slip of this edit can be. Undefined means anywhere. */
export function writtenSpans(
  text: string,
  before: string | undefined,
  { replacements }: EditedFile,
): Span[] | undefined {
  if (!replacements) return undefined;
  if (before !== undefined) return changedLines(before, text);
  return replacements.flatMap((replacement) => occurrences(text, asWritten(text, replacement).new));
}
