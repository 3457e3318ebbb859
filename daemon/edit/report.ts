// What an agent is told about the files of a batch. It has its own code already, so that is not sent back.
import { linesOf } from '../clojure/edit/address';
import { Slices } from '../support/slices';
import type { EditContext } from './context';
import { type AddedDiagnostics, type Checked, verdictsOf } from './diagnostics';
import { diffOf, hunksOf } from './hunks';
import type { PlannedFile } from './planned';
import { isChanged } from './write';

const MAX_LISTED_RANGES = 20;

export interface FileReport {
  file: string;
  created?: true;
  removed?: true;
  unchanged?: true;
  edits: { index: number; lines: string; count?: number; repair: string[] }[];
  diff?: string;
  saved?: boolean;
  diagnostics?: AddedDiagnostics;
  note: string;
}

function noteOn({ document, saved, notes, rightName }: PlannedFile, checked: Checked): string {
  // The check says so itself, but only of a file under a source root.
  const isSaid =
    typeof checked !== 'string' && checked.some(({ kind, path }) => kind === 'file-name' && path === document.path);
  const naming = rightName && !isSaid ? [`To be required, this namespace belongs in ${rightName}.`] : [];
  const unsaved = document.buffer?.dirty
    ? "Left unsaved: the editor's buffer also holds the user's unsaved changes."
    : "The edit is in the editor's buffer, but saving it failed.";
  return [...notes, ...naming, ...(saved === false ? [unsaved] : [])].join(' ');
}

function* reportOn(
  { project }: EditContext,
  file: PlannedFile,
  checked: Checked,
  showsDiff: boolean,
): Generator<void, FileReport> {
  const { document, text, splices, placed } = file;
  const isEdited = document.text !== undefined && text !== undefined;
  return {
    file: project.display(document.path),
    created: document.text === undefined || undefined,
    removed: text === undefined || undefined,
    unchanged: !isChanged(file) || undefined,
    edits: placed.map(({ index, ranges, count, repairs }) => ({
      index,
      lines: ranges.slice(0, MAX_LISTED_RANGES).map(linesOf).join(' ') + (ranges[MAX_LISTED_RANGES] ? ' …' : ''),
      count,
      repair: repairs.map((change) => `in the new code, ${change}`),
    })),
    diff: showsDiff && isEdited ? yield* diffOf(hunksOf(document.text!, splices)) : undefined,
    // With no editor involved, it goes without saying.
    saved: document.buffer && file.saved,
    note: noteOn(file, checked),
  };
}

export async function reportFiles(
  context: EditContext,
  files: PlannedFile[],
  checked: Checked,
  { dryRun = false, diff = false },
): Promise<FileReport[]> {
  const verdicts = await verdictsOf(context, files, checked, dryRun);
  const [reports, slices] = [[] as FileReport[], new Slices()];
  for (const file of files)
    reports.push({ ...(await slices.run(reportOn(context, file, checked, diff))), diagnostics: verdicts.get(file) });
  return reports;
}
