import { createHash } from 'node:crypto';
import { chmodSync, existsSync, lstatSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Failure } from '../failure';
import { realPath } from './files';

export const DEFAULT_HOME = '.config/calva/backseat-driver';
export const PORT_FILE = '.calva/mcp-server/port';
export const PROJECT_FILES = ['deps.edn', 'project.clj', 'shadow-cljs.edn', 'bb.edn', 'nbb.edn', 'build.boot'];
/** macOS allows 104 bytes with the terminator, and Node truncates a longer path without a word. */
const MAX_SOCKET_PATH_BYTES = 103;

export const home = (): string => resolve(process.env.CALVA_BD_HOME || join(homedir(), DEFAULT_HOME));
export const secretPath = (): string => join(home(), 'secret');
export const logPath = (): string => join(home(), 'daemon.log');

export const shortHash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

export function ensurePrivateDirectory(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  chmodSync(path, 0o700);
  return path;
}

export function socketPath(): string {
  const realHome = realPath(home());
  const path = join(realHome, 'daemon.sock');
  // node-ipc adds the named pipe's prefix.
  if (process.platform === 'win32') return `calva-bd-${shortHash(realHome)}`;
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return path;
  // Not os.tmpdir(): every process must agree on the place, whatever its environment.
  const shared = `/tmp/calva-bd-${process.getuid!()}`;
  mkdirSync(shared, { recursive: true, mode: 0o700 });
  const stats = lstatSync(shared);
  if (!stats.isDirectory() || stats.uid !== process.getuid!() || stats.mode & 0o077) {
    throw new Failure(`${shared} is not a private folder of this user.`, 'Remove it, or shorten CALVA_BD_HOME.');
  }
  return join(shared, `${shortHash(realHome)}.sock`);
}

export const canBeProject = (dir: string): boolean => dirname(dir) !== dir && dir !== realPath(homedir());
const isGitRoot = (dir: string): boolean => existsSync(join(dir, '.git'));

/** The folder that a process running in `cwd` works on; docs/architecture.md has the rule. */
export function projectAround(cwd: string, openFolders: string[] = []): string | undefined {
  const ancestors: string[] = [];
  for (let dir = realPath(cwd); canBeProject(dir); dir = dirname(dir)) {
    ancestors.push(dir);
    if (isGitRoot(dir)) break;
  }
  return (
    ancestors.find((dir) => openFolders.includes(dir)) ??
    ancestors.find((dir) => isGitRoot(dir) || PROJECT_FILES.some((name) => existsSync(join(dir, name))))
  );
}
