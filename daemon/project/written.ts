// What we wrote last. An agent edits the same few files again and again, and comparing costs less than decoding.
import * as fs from 'node:fs';
import { MB } from '../../protocol/limits';
import { Recent } from '../support/recent';

const written = new Recent<Buffer>(4 * MB);
const decoded = new WeakMap<Buffer, string>();
const chunk = Buffer.allocUnsafeSlow(256 * 1024);

/** Whether an open file starts with `bytes`. */
export function holds(descriptor: number, bytes: Buffer): boolean {
  for (let at = 0, length; at < bytes.length; at += length) {
    length = fs.readSync(descriptor, chunk, 0, Math.min(chunk.length, bytes.length - at), at);
    if (length === 0 || chunk.compare(bytes, at, at + length, 0, length) !== 0) return false;
  }
  return true;
}

/** `text` is what `bytes` decode to. */
export function rememberWritten(path: string, bytes: Buffer, text: string): void {
  written.set(path, bytes, bytes.length);
  decoded.set(bytes, text);
}

/** What we wrote to the file, if it still holds that. */
export function stillWritten(path: string, size: number): Buffer | undefined {
  const bytes = written.get(path);
  if (bytes?.length !== size) return undefined;
  const descriptor = fs.openSync(path, 'r');
  try {
    return holds(descriptor, bytes) ? bytes : undefined;
  } finally {
    fs.closeSync(descriptor);
  }
}

export const decode = (bytes: Buffer): string => decoded.get(bytes) ?? bytes.toString();
