// Writes a set of files whole or not at all.
import { mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { explain, Failure, messageOf } from '../../protocol/failure';
import { EditBuffer, SaveBuffer } from '../../protocol/messages/window';
import { isInside, type StagedWrite, stageWrite, writeAtomically } from '../../protocol/platform/files';
import { invert, type Splice } from '../clojure/syntax/splice';
import { WINDOW_ANSWER_MS } from '../editor/window';
import { readBytes } from '../project/disk';
import type { Document, OpenBuffer } from '../project/documents';

export interface Write {
  document: Document;
  /** Undefined removes the file. */
  text: string | undefined;
  splices: Splice[];
}

export interface Written {
  saved: boolean;
  /** The new text, encoded, if it went to the disk. */
  content?: Buffer;
  /** The outermost directory that had to be made for it. */
  madeDirectory?: string;
}

export function removeEmptyDirectories(path: string, madeDirectory: string | undefined): void {
  try {
    for (let dir = dirname(path); madeDirectory && isInside(madeDirectory, dir); dir = dirname(dir)) rmdirSync(dir);
  } catch {
    // Something else lives there now.
  }
}

/** Saving a buffer would let the editor reformat it, so a clean one is written on disk and reloads. */
function bufferFor({ document: { buffer }, text }: Write): OpenBuffer | undefined {
  return buffer && text !== undefined && (buffer.dirty || !buffer.reformatsOnSave) ? buffer : undefined;
}

const changedMeanwhile = (path: string): Failure =>
  new Failure(`${path} changed while the edit was being made, so nothing was written.`, 'Send the edit again.');

async function editBuffer({ window }: OpenBuffer, path: string, version: number, splices: Splice[]): Promise<number> {
  const changes = splices.map(({ start, end, text }) => ({ start, end, text }));
  const edited = await window.ask(EditBuffer, { path, version, changes, expires: Date.now() + WINDOW_ANSWER_MS / 2 });
  if (!edited) throw changedMeanwhile(path);
  return edited.version;
}

/** The file's own bytes around the new ones, which also spares encoding a large file again. */
function bytesOf({ document: { disk, buffer }, text, splices }: Write): Buffer {
  if (!disk || buffer?.dirty) return Buffer.from(text!);
  const parts: Buffer[] = [];
  let [kept, keptBytes, offset] = [0, 0, disk.bomBytes];
  for (const { start, end, text: added } of splices) {
    offset += Buffer.byteLength(disk.text.slice(kept, start));
    parts.push(disk.bytes.subarray(keptBytes, offset), Buffer.from(added));
    keptBytes = offset += Buffer.byteLength(disk.text.slice(start, end));
    kept = end;
  }
  return Buffer.concat([...parts, disk.bytes.subarray(keptBytes)]);
}

async function save(write: Write, buffer: OpenBuffer, version: number): Promise<boolean> {
  if (buffer.dirty) return false;
  const { path } = write.document;
  try {
    const { saved, altered } = await buffer.window.ask(SaveBuffer, { path, version });
    if (saved && altered) writeAtomically(path, bytesOf(write));
    return saved;
  } catch {
    return false;
  }
}

async function rollBack(undos: (() => unknown)[], error: unknown): Promise<never> {
  const left: string[] = [];
  for (const undo of undos.reverse()) {
    try {
      await undo();
    } catch (undoError) {
      left.push(explain(undoError));
    }
  }
  if (left.length > 0) {
    throw new Failure(
      `${messageOf(error)} Rolling back failed too: ${left.join(' ')}`,
      'Read the files to see their state.',
    );
  }
  if (error instanceof Failure) throw error;
  throw new Failure(`Writing failed, so no file was changed: ${messageOf(error)}.`, 'Remove the cause and try again.');
}

export async function commit(writes: Write[]): Promise<Written[]> {
  const undos: (() => unknown)[] = [];
  const onDisk = new Map<Write, Omit<Written, 'saved'>>();
  const versions = new Map<Write, number>();
  try {
    const staged = new Map<Write, StagedWrite>();
    const toDisk = writes.filter((write) => !bufferFor(write));
    for (const write of toDisk.filter(({ text }) => text !== undefined)) {
      const { path, disk } = write.document;
      const made = disk ? undefined : mkdirSync(dirname(path), { recursive: true });
      undos.push(() => removeEmptyDirectories(path, made));
      const bytes = bytesOf(write);
      onDisk.set(write, { madeDirectory: made, content: bytes.subarray(disk?.bomBytes) });
      const stage = stageWrite(path, bytes);
      staged.set(write, stage);
      undos.push(() => stage.discard());
    }
    for (const write of writes) {
      const buffer = bufferFor(write);
      if (!buffer) continue;
      const { path } = write.document;
      const version = await editBuffer(buffer, path, buffer.version, write.splices);
      versions.set(write, version);
      undos.push(() => editBuffer(buffer, path, version, invert(buffer.text, write.splices)));
    }
    for (const write of toDisk) {
      const { path, disk } = write.document;
      const present = readBytes(path);
      if (present && disk ? !present.equals(disk.bytes) : present || disk) throw changedMeanwhile(path);
      if (write.text === undefined) rmSync(path);
      else staged.get(write)!.commit();
      undos.push(() => (disk ? writeAtomically(path, disk.bytes) : rmSync(path)));
    }
  } catch (error) {
    return rollBack(undos, error);
  }
  return Promise.all(
    writes.map(async (write) => {
      const buffer = bufferFor(write);
      const saved = !buffer || (await save(write, buffer, versions.get(write)!));
      return { saved, ...onDisk.get(write) };
    }),
  );
}
