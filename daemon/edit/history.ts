// What agents changed in a folder, for a person.
import { Failure } from '../../protocol/failure';
import type { EditSummary, ShownEdit } from '../../protocol/messages/edits';
import { isInside } from '../../protocol/platform/files';
import { displayPath } from '../project/access';
import { Slices } from '../support/slices';
import { diffOf } from './hunks';
import type { Journal } from './journal';
import type { EditRecord, Heading } from './record';

const MAX_DIFF_LENGTH = 4_000_000;

const summaryOf = (folder: string, { id, time, actor, paths }: Heading): EditSummary => ({
  id,
  time,
  who: actor.who,
  files: paths.map((path) => displayPath(folder, path)),
});

/** The batches made from this folder or to its files, newest first. */
export async function listEdits(journal: Journal, folder: string, limit: number): Promise<EditSummary[]> {
  const [found, slices] = [[] as EditSummary[], new Slices()];
  for (const heading of journal.newestFirst()) {
    const isHere = heading.folder === folder || heading.paths.some((path) => isInside(folder, path));
    if (isHere && found.push(summaryOf(folder, heading)) === limit) break;
    if (slices.isOver) await slices.next();
  }
  return found;
}

export function requireRecord(journal: Journal, id: string): EditRecord {
  const record = journal.record(id);
  if (record) return record;
  throw new Failure(`There is no edit ${id}.`, '`calva-bd edits` lists those that have not been undone.');
}

export async function showEdit(journal: Journal, folder: string, id: string): Promise<ShownEdit> {
  const [record, slices] = [requireRecord(journal, id), new Slices()];
  let diff = '';
  for (const { path, hunks, created, digest } of record.files) {
    const name = displayPath(folder, path);
    diff += `--- ${created ? '/dev/null' : name}\n+++ ${digest ? name : '/dev/null'}\n`;
    diff += diff.length < MAX_DIFF_LENGTH ? `${await slices.run(diffOf(hunks))}\n` : '@@ too large to show\n';
  }
  return { ...summaryOf(folder, record), diff };
}
