// Writes a set of files whole or not at all.
import { mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { explain, Failure, messageOf } from '../../protocol/failure';
import { isInside, type StagedWrite, stageWrite, writeAtomically } from '../../protocol/files';
import { EditBuffer, SaveBuffer } from '../../protocol/window-messages';
import type { Splice } from '../clojure/layout';
import { WINDOW_ANSWER_MS } from '../window';
import { readBytes } from './disk';
import type { Document, OpenBuffer } from './documents';

export interface Write {
  document: Document;
  /** Undefined removes the file. */
  text: string | undefined;
  splices: Splice[];
}

export interface Written {
  saved: boolean;
  /** The outermost directory that had to be made for it. */
  madeDirectory?: string;
}

/** The splices that take the new text back to `old`. */
export function invert(old: string, splices: Splice[]): Splice[] {
  let shift = 0;
  return splices.map(({ start, end, text }) => {
    const inverse = { start: start + shift, end: start + shift + text.length, text: old.slice(start, end) };
    shift += text.length - (end - start);
    return inverse;
  });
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

const bytesOf = ({ document, text }: Write): string => (document.disk?.bom ?? '') + text!;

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
  const madeDirectories = new Map<Write, string | undefined>();
  const versions = new Map<Write, number>();
  try {
    const staged = new Map<Write, StagedWrite>();
    const toDisk = writes.filter((write) => !bufferFor(write));
    for (const write of toDisk.filter(({ text }) => text !== undefined)) {
      const { path, disk } = write.document;
      const made = disk ? undefined : mkdirSync(dirname(path), { recursive: true });
      madeDirectories.set(write, made);
      undos.push(() => removeEmptyDirectories(path, made));
      const stage = stageWrite(path, bytesOf(write));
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
      return { saved, madeDirectory: madeDirectories.get(write) };
    }),
  );
}
