import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { realPath } from './files';

export const DEFAULT_HOME = '.config/calva/backseat-driver';
export const PORT_FILE = '.calva/mcp-server/port';
export const PROJECT_FILES = ['deps.edn', 'project.clj', 'shadow-cljs.edn', 'bb.edn', 'nbb.edn', 'build.boot'];

export const home = (): string => resolve(process.env.CALVA_BD_HOME || join(homedir(), DEFAULT_HOME));
export const secretPath = (dir = home()): string => join(dir, 'secret');
export const logPath = (): string => join(home(), 'daemon.log');

export const shortHash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

export function ensurePrivateDirectory(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  chmodSync(path, 0o700);
  return path;
}

export const canBeProject = (dir: string): boolean => dirname(dir) !== dir && dir !== realPath(homedir());
export const isGitRoot = (dir: string): boolean => existsSync(join(dir, '.git'));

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
