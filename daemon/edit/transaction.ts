// Writes a set of files whole or not at all: record, stage, edit the buffers, swap, save.
import { dirname } from 'node:path';
import { explain, Failure, messageOf } from '../../protocol/failure';
import { syncFolder } from '../../protocol/platform/os';
import { invert } from '../clojure/syntax/splice';
import type { OpenBuffer } from '../project/documents';
import { rememberWritten } from '../project/written';
import { log } from '../support/log';
import { Slices } from '../support/slices';
import { bufferFor, editBuffer, saveBuffer } from './buffers';
import type { Journal } from './journal';
import { type EditRecord, type FileRecord, type Heading, temporaryFor } from './record';
import { discard, removeEmptyFolders, stage, stageAndSwap, swap, type Swap } from './swap';
import { recordOf, swapOf, type Write } from './write';

/** Files that are synced together share the wait for the disk. */
const STAGED_AT_ONCE = 16;

export interface Committed {
  record: EditRecord;
  /** For each write. False when its text is only in an editor's buffer. */
  saved: boolean[];
}

interface Step {
  write: Write;
  swap: Swap;
  file: FileRecord;
  buffer?: OpenBuffer;
  /** The buffer's version after the edit. */
  version?: number;
}

class Transaction {
  private readonly undos: (() => Promise<unknown>)[] = [];
  private readonly onDisk: Step[];

  constructor(
    private readonly steps: Step[],
    private readonly slices: Slices,
  ) {
    this.onDisk = steps.filter(({ buffer }) => !buffer);
  }

  async run(): Promise<void> {
    for (let at = 0; at < this.onDisk.length; at += STAGED_AT_ONCE) {
      const group = this.onDisk.slice(at, at + STAGED_AT_ONCE);
      const outcomes = await Promise.allSettled(group.map((step) => stage(step.swap)));
      for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    }
    for (const step of this.steps) {
      const { buffer, write } = step;
      if (!buffer) continue;
      const { path } = write.document;
      const version = (step.version = await editBuffer(buffer, path, buffer.version, write.splices));
      this.undos.push(() => editBuffer(buffer, path, version, invert(buffer.text, write.splices)));
    }
    for (const step of this.onDisk) {
      if (this.slices.isOver) await this.slices.next();
      swap(step.swap);
      this.undos.push(() => stageAndSwap({ ...step.swap, from: step.swap.to, to: step.swap.from }));
    }
  }

  /** Gives the reasons why some writes could not be taken back. */
  async rollBack(): Promise<string[]> {
    const left: string[] = [];
    for (const undo of this.undos.toReversed()) await undo().catch((error: unknown) => left.push(explain(error)));
    for (const { swap: one, file } of this.onDisk.toReversed()) {
      discard(one);
      if (file.created) removeEmptyFolders(file.path, file.ownFolder);
    }
    return left;
  }

  /** The batch has happened, so nothing here may fail it. */
  async settle(): Promise<boolean[]> {
    const saved = await Promise.all(
      this.steps.map(async ({ buffer, version, swap: one }) => !buffer || saveBuffer(buffer, version!, one)),
    );
    for (const dir of this.steps.length > 1 ? new Set(this.onDisk.map(({ file }) => dirname(file.path))) : []) {
      try {
        syncFolder(dir);
      } catch (error) {
        log.warn(`${dir} could not be synced: ${messageOf(error)}`);
      }
      if (this.slices.isOver) await this.slices.next();
    }
    for (const { file, write, swap: one } of this.onDisk) {
      if (!one.to) removeEmptyFolders(file.path, file.ownFolder);
      else if (!write.hasBom && !write.document.disk?.bomBytes) rememberWritten(file.path, one.to, write.text!);
    }
    return saved;
  }
}

function failureOf(error: unknown, left: string[]): Failure {
  if (left.length > 0) {
    const message = `${messageOf(error)} Rolling back failed too: ${left.join(' ')}`;
    return new Failure(message, 'Read the files to see their state.');
  }
  if (error instanceof Failure) return error;
  return new Failure(`Writing failed, so no file was changed: ${messageOf(error)}.`, 'Remove the cause and try again.');
}

/** The caller holds the locks of the files. */
export async function commit(
  journal: Journal,
  about: Pick<Heading, 'actor' | 'folder' | 'undoes'>,
  writes: Write[],
): Promise<Committed> {
  const [stamp, slices] = [journal.stamp(), new Slices()];
  const steps: Step[] = [];
  for (const [position, write] of writes.entries()) {
    const one = swapOf(write, temporaryFor(stamp.id, position, write.document.path));
    if (slices.isOver) await slices.next();
    steps.push({ write, swap: one, file: recordOf(write, one), buffer: bufferFor(write) });
    if (slices.isOver) await slices.next();
  }
  const files = steps.map(({ file }) => file);
  const record = { ...stamp, ...about, paths: files.map(({ path }) => path), files };
  const transaction = new Transaction(steps, slices);
  try {
    await journal.begin(record);
    await transaction.run();
  } catch (error) {
    const left = await transaction.rollBack();
    journal.abandon(record);
    throw failureOf(error, left);
  }
  const saved = await transaction.settle();
  try {
    journal.finish(record);
  } catch (error) {
    log.warn(`Edit ${record.id} is made, but the journal could not keep it: ${messageOf(error)}`);
  }
  return { record, saved };
}
