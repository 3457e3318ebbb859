// Makes a batch that a crash cut short whole or undone. A file that has changed since is never written.
import { existsSync } from 'node:fs';
import { explain } from '../../protocol/failure';
import { readDocument } from '../project/documents';
import { log } from '../support/log';
import type { Journal } from './journal';
import { type EditRecord, type FileRecord, temporaryFor } from './record';
import { discard, removeEmptyFolders, stageAndSwap } from './swap';
import { isAsLeft, repetitionOf, reversalOf, swapOf, type Write } from './write';

/** With neither write, the file has changed since. */
interface Found {
  file: FileRecord;
  temporary: string;
  /** For a file that the batch had not reached. */
  repetition?: Write;
  /** For one that it had. */
  reversal?: Write;
}

async function inspect(file: FileRecord, temporary: string): Promise<Found> {
  const document = await readDocument([], file.path).catch(() => undefined);
  if (!document) return { file, temporary };
  if (isAsLeft(file, document)) return { file, temporary, reversal: reversalOf(file, document) };
  return { file, temporary, repetition: repetitionOf(file, document) };
}

/** It had not been reached, and cannot be now. A swap uses up the staged file, and a removal leaves no file. */
const isOutOfReach = ({ file, temporary, repetition, reversal }: Found): boolean =>
  !repetition && !reversal && (file.digest === undefined || existsSync(temporary));

async function recoverBatch(journal: Journal, record: EditRecord): Promise<void> {
  const found: Found[] = [];
  for (const [position, file] of record.files.entries()) {
    if (!file.unsaved) found.push(await inspect(file, temporaryFor(record.id, position, file.path)));
  }
  // Nothing is swapped until everything is staged.
  const finishes = found.some(({ reversal }) => reversal) && !found.some(isOutOfReach);
  for (const one of found) {
    const write = finishes ? one.repetition : one.reversal;
    if (!write) continue;
    discard(one);
    await stageAndSwap(swapOf(write, one.temporary)).catch((error: unknown) => log.warn(explain(error)));
  }
  for (const one of found.toReversed()) {
    discard(one);
    if (!existsSync(one.file.path)) removeEmptyFolders(one.file.path, one.file.ownFolder);
  }
  if (finishes) journal.finish(record);
  else journal.abandon(record);
  const changed = found.filter(({ repetition, reversal }) => !repetition && !reversal).map(({ file }) => file.path);
  const left = changed.length > 0 ? ` Left alone, as they have changed since: ${changed.join(', ')}.` : '';
  log.warn(`Edit ${record.id} was cut short, and is now ${finishes ? 'finished' : 'undone'}.${left}`);
}

/** Run before any client can connect. */
export async function recover(journal: Journal): Promise<void> {
  try {
    for (const record of journal.pending()) {
      await recoverBatch(journal, record).catch((error: unknown) => log.bug(`Recovering edit ${record.id}`, error));
    }
  } catch (error) {
    log.bug('Reading the journal', error);
  }
}
