import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectFile, readIfPresent, writeAtomically } from '../../../protocol/platform/files';
import { PORT_FILE } from '../../../protocol/platform/paths';

const IGNORE_ALL = '*\n';

// Only the directory is resolved: a link in the file's own place is replaced, not followed.
const directoryOf = (folder: string): string => projectFile(folder, dirname(PORT_FILE));

export function writePortFile(folder: string, port: number): void {
  const dir = directoryOf(folder);
  mkdirSync(dir, { recursive: true });
  // It keeps itself and the port file out of `git status`. Through a link, the directory may hold the user's files.
  const isOursAlone = readdirSync(dir).every((name) => name === 'port');
  if (isOursAlone && dir === join(folder, dirname(PORT_FILE))) writeAtomically(join(dir, '.gitignore'), IGNORE_ALL);
  writeAtomically(join(dir, 'port'), String(port));
}

/** A file that names another port is another server's. */
export function removePortFile(folder: string, port: number): void {
  try {
    const path = join(directoryOf(folder), 'port');
    if (readIfPresent(path) === String(port)) rmSync(path);
  } catch {
    // The folder is gone or read-only.
  }
}
