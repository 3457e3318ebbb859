import { isUtf8 } from 'node:buffer';
import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { Failure } from '../../protocol/failure';
import { MB } from '../../protocol/limits';
import { decode, stillWritten } from './written';

export const MAX_FILE_BYTES = 20 * MB;
const BOM = Buffer.from('\uFEFF');

export interface DiskFile {
  bytes: Buffer;
  /** Without the BOM. */
  text: string;
  bomBytes: number;
}

export const tooLarge = (path: string): Failure =>
  new Failure(`${path} is larger than the limit of 20 MB.`, 'Split it, or use a text tool.');

export function readBytes(path: string): Buffer | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Failure(`${path} is not a regular file.`, 'Give the path of a Clojure file.');
  if (stats.size > MAX_FILE_BYTES) throw tooLarge(path);
  return stillWritten(path, stats.size) ?? readFileSync(path);
}

export function readDisk(path: string): DiskFile | undefined {
  const bytes = readBytes(path);
  if (!bytes) return undefined;
  // UTF-16 without a BOM passes for UTF-8 with NULs.
  if (!isUtf8(bytes) || bytes.subarray(0, 2).includes(0)) {
    throw new Failure(`${path} is not UTF-8, and transcoding could damage it.`, 'Save it as UTF-8 first.');
  }
  if (!bytes.includes('\n') && bytes.includes('\r')) {
    throw new Failure(
      `${path} ends its lines with CR alone, which tools number differently.`,
      'Save it with LF or CRLF first.',
    );
  }
  const bomBytes = BOM.equals(bytes.subarray(0, BOM.length)) ? BOM.length : 0;
  return { bytes, text: bomBytes ? bytes.toString('utf8', bomBytes) : decode(bytes), bomBytes };
}

/** A rename would replace a read-only file without complaint, and root may write to any. */
export function requireWritable(path: string): void {
  try {
    accessSync(path, constants.W_OK);
    if (statSync(path).mode & 0o222) return;
  } catch {
    // Reported below.
  }
  throw new Failure(`${path} is read-only.`, 'Ask the user whether it may be made writable.');
}
