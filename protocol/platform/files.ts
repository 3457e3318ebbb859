import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { codeOf, Failure } from '../failure';
import { storedPath, swapIn } from './os';

export const withoutBom = (text: string): string => text.replace(/^\uFEFF/, '');

export const isInside = (root: string, path: string): boolean =>
  path === root || path.startsWith(root.endsWith(sep) ? root : root + sep);

/** The deepest of `roots` that holds `path`. */
export const innermost = (roots: string[], path: string): string | undefined =>
  roots.filter((root) => isInside(root, path)).sort((a, b) => b.length - a.length)[0];

/** The real path of a file that need not exist yet. */
export function realPath(path: string): string {
  try {
    return storedPath(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || dirname(path) === path) throw error;
    if (fs.lstatSync(path, { throwIfNoEntry: false })) {
      throw new Failure(`${path} is a link to something that does not exist.`, 'Mend or remove the link.');
    }
    return join(realPath(dirname(path)), basename(path));
  }
}

/** For a path that is only described, where a broken link must not stop the rest. */
export function realPathOrSame(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}

/** Where to write a file of ours in a project. A cloned project's links must not steer the write elsewhere. */
export function projectFile(folder: string, relativePath: string): string {
  const path = realPath(join(folder, relativePath));
  if (isInside(storedPath(folder), path)) return path;
  throw new Failure(`${join(folder, relativePath)} leads out of the project through a link.`, 'Remove the link.');
}

export function readIfPresent(path: string): string | undefined {
  return fs.statSync(path, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(path, 'utf8') : undefined;
}

/** Gives an open file the owner and mode of the one that it will replace. */
export function inherit(file: number, old: fs.Stats): void {
  try {
    fs.fchownSync(file, old.uid, old.gid);
  } catch {
    // Only root may give a file away.
  }
  fs.fchmodSync(file, old.mode);
}

/** Unlike write-file-atomic's synchronous write, this notices the short write of a full disk. */
export function writeAtomically(path: string, content: string | Buffer, newFileMode = 0o666): void {
  const temporary = join(dirname(path), `.calva-bd-${randomBytes(6).toString('hex')}.tmp`);
  const old = fs.statSync(path, { throwIfNoEntry: false });
  const file = fs.openSync(temporary, 'wx', old ? 0o600 : newFileMode);
  try {
    try {
      fs.writeFileSync(file, content);
      if (old) inherit(file, old);
    } finally {
      fs.closeSync(file);
    }
    swapIn(temporary, path);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}
