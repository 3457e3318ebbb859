import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { projectFile, readIfPresent, writeAtomically } from '../../../protocol/platform/files';
import { PORT_FILE } from '../../../protocol/platform/paths';

// Only the directory is resolved: a link in the file's own place is replaced, not followed.
const portFile = (folder: string): string => `${projectFile(folder, dirname(PORT_FILE))}/port`;

export function writePortFile(folder: string, port: number): void {
  const path = portFile(folder);
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, String(port));
}

/** A file that names another port is another server's. */
export function removePortFile(folder: string, port: number): void {
  try {
    if (readIfPresent(portFile(folder)) === String(port)) rmSync(portFile(folder));
  } catch {
    // The folder is gone or read-only.
  }
}
