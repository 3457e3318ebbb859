// Puts new content in a file's place in one step, and never over another program's write.
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { Failure } from '../../protocol/failure';
import { inherit, isInside } from '../../protocol/platform/files';
import { CAN_REPLACE_OPEN_FILES, swapIn } from '../../protocol/platform/os';
import { holds } from '../project/written';
import { digestOf } from './digest';
import { isSameState, watchOldFile } from './late-writes';

export const sync = promisify(fs.fsync);

/** Another program wrote the file first. */
export class ChangedOnDisk extends Failure {
  constructor(path: string) {
    super(`${path} changed while the edit was being made, so nothing was written.`, 'Send the edit again.');
  }
}

export interface Swap {
  path: string;
  /** Where the new content waits, beside the file. */
  temporary: string;
  /** What the file must hold, and is to hold. Undefined is no file. */
  from: Buffer | undefined;
  to: Buffer | undefined;
  /** For a file that is not there yet. */
  mode?: number;
}

const stateOf = (path: string): fs.Stats | undefined => fs.statSync(path, { throwIfNoEntry: false });

/** Writes the new content all the way to the disk, so that a power cut cannot leave an empty file in place of the old. */
export async function stage({ path, temporary, from, to, mode }: Swap): Promise<void> {
  if (!to) return;
  if (!from) fs.mkdirSync(dirname(path), { recursive: true });
  const old = stateOf(path);
  const file = fs.openSync(temporary, 'wx', old || mode ? 0o600 : 0o666);
  try {
    fs.writeFileSync(file, to);
    if (old) inherit(file, old);
    else if (mode) fs.fchmodSync(file, mode);
    await sync(file);
  } finally {
    fs.closeSync(file);
  }
}

/** Puts the staged content in place, or throws ChangedOnDisk. */
export function swap({ path, temporary, from, to }: Swap): void {
  const successor = to && stateOf(temporary);
  const replace = (): void => (to ? swapIn(temporary, path) : fs.rmSync(path));
  const stats = stateOf(path);
  if (stats?.size !== from?.length) throw new ChangedOnDisk(path);
  if (!stats || !from) return replace();
  let descriptor: number | undefined = fs.openSync(path, 'r');
  try {
    const isExpected = holds(descriptor, from);
    // With another hard link, the old file lives on, and writes to it are meant for that name.
    if (!CAN_REPLACE_OPEN_FILES || stats.nlink > 1) descriptor = void fs.closeSync(descriptor);
    if (!isExpected || !isSameState(stateOf(path), stats)) throw new ChangedOnDisk(path);
    replace();
  } catch (error) {
    if (descriptor !== undefined) fs.closeSync(descriptor);
    throw error;
  }
  if (descriptor === undefined) return;
  if (!watchOldFile({ path, descriptor, digest: digestOf(from), stats, successor })) throw new ChangedOnDisk(path);
}

export const discard = ({ temporary }: Pick<Swap, 'temporary'>): void => fs.rmSync(temporary, { force: true });

export async function stageAndSwap(one: Swap): Promise<void> {
  try {
    await stage(one);
    swap(one);
  } finally {
    discard(one);
  }
}

/** The outermost folder around `path` that does not exist yet. */
export function missingFolder(path: string): string | undefined {
  const dir = dirname(path);
  return dir === path || fs.existsSync(dir) ? undefined : (missingFolder(dir) ?? dir);
}

/** Removes the folders around `path`, as far out as `outermost`, while they are empty. */
export function removeEmptyFolders(path: string, outermost: string | undefined): void {
  try {
    for (let dir = dirname(path); outermost && isInside(outermost, dir); dir = dirname(dir)) {
      if (fs.existsSync(dir)) fs.rmdirSync(dir);
    }
  } catch {
    // Something else lives there.
  }
}
