// What an agent is told about the files of a batch.
import { linesOf } from '../clojure/edit/address';
import { Lines } from '../clojure/syntax/lines';
import { describeError, read } from '../clojure/syntax/reader';
import { isChanged, type PlannedFile } from './batch';
import type { EditContext } from './context';
import { editorDiagnostics, verdictOf } from './diagnostics';
import { countNewlines, diffOf } from './diff';

const LINT_BUDGET_MS = 10_000;

interface Placed {
  index: number;
  repairs: string[];
  /** Absent for a deletion. */
  range?: { line: number; endLine: number };
}

/** Where each edit's text stands in the new file. */
function place({ source, changes, creation, text }: PlannedFile): Placed[] {
  let addedLines = 0;
  const placed = changes.map(({ index, repairs, start, end, text: added }): Placed => {
    const first = source.lines.lineAt(start);
    const line = first + addedLines + countNewlines(added.slice(0, added.length - added.trimStart().length));
    addedLines += countNewlines(added) - (source.lines.lineAt(end) - first);
    return { index, repairs, range: added.trim() ? { line, endLine: line + countNewlines(added.trim()) } : undefined };
  });
  if (creation) placed.push({ ...creation, range: { line: 1, endLine: 1 + countNewlines(text.trimEnd()) } });
  return placed.sort((a, b) => a.index - b.index);
}

function noteOn({ document, source, text, saved }: PlannedFile): string | undefined {
  const [error] = source.errors.length > 0 ? read(text).errors : [];
  const notes = [
    error && `The file still does not read. ${describeError(text, error)}.`,
    saved === false &&
      (document.buffer?.dirty
        ? "Left unsaved: the editor's buffer also holds the user's unsaved changes."
        : "The edit is in the editor's buffer, but saving it failed."),
  ];
  return notes.filter(Boolean).join(' ') || undefined;
}

function diffFor({ document, source, splices, creation }: PlannedFile): string | undefined {
  if (!creation) return diffOf(source, splices);
  return document.text === undefined
    ? undefined
    : diffOf({ text: document.text, lines: new Lines(document.text) }, splices);
}

export const wasRepaired = ({ changes, creation }: PlannedFile): boolean =>
  [creation, ...changes].some((change) => change?.repairs.length);

export async function reportFiles(
  { project, searchPath }: EditContext,
  files: PlannedFile[],
  dryRun: boolean,
): Promise<object[]> {
  const linting = { folder: project.folder, searchPath, deadline: Date.now() + LINT_BUDGET_MS };
  const fromEditors = await Promise.all(
    files.map(async (file) => (!dryRun && isChanged(file) ? editorDiagnostics(file.document) : null)),
  );
  const reports: object[] = [];
  for (const [i, file] of files.entries()) {
    const placed = place(file);
    const isEdited = (at: number): boolean =>
      placed.some(({ range }) => range && at >= range.line && at <= range.endLine);
    const edit = { text: file.text, reported: fromEditors[i]!, isEdited };
    reports.push({
      file: project.display(file.document.path),
      created: file.document.text === undefined || undefined,
      unchanged: !isChanged(file) || undefined,
      edits: placed.map(({ index, range, repairs }) => ({
        index,
        lines: range && linesOf(range),
        repair: repairs.map((change) => `in the new code, ${change}`),
      })),
      diff: diffFor(file),
      saved: file.saved,
      diagnostics: isChanged(file) ? await verdictOf(linting, file.document, edit) : undefined,
      note: noteOn(file),
    });
  }
  return reports;
}
