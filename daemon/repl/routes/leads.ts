// Where a folder's nREPL servers may be: port files in and above it, and Babashka, which writes none.
import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { isInside, readIfPresent, realPathOrSame } from '../../../protocol/platform/files';
import { canBeProject, isGitRoot } from '../../../protocol/platform/paths';
import type { Endpoint } from '../nrepl/nrepl';

export interface Lead {
  /** The project that the server should belong to. */
  dir: string;
  endpoint: Endpoint;
  /** Where we have it from, for messages. */
  source: string;
  /** What its sessions are called, if its source tells. */
  kind?: string;
  /** It serves only calls that name it, unless there is no other. */
  isSecondary?: boolean;
}

// shadow-cljs can write .nrepl-port too, and is to be known by its own file.
export const PORT_FILES: Record<string, Partial<Lead>> = {
  '.shadow-cljs/nrepl.port': { kind: 'shadow' },
  '.nrepl-port': {},
  '.bb-nrepl-port': {},
  '.bb-nrepl.port': {},
  '.joyride/.nrepl-port': { kind: 'joyride', isSecondary: true },
};

const BABASHKA_PORT = 1667;
const BABASHKA_SERVER = /^\s*(\d+) (?:\S*\/)?bb (?:.* )?(?:--)?nrepl-server(?: (?:\S+:)?(\d+))?(?: |$)/gm;

/** A cloned project's port file must not lead us to a socket of the system's. */
function isOwnSocket(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && stats.isSocket() && stats.uid === process.getuid?.();
}

/** The endpoint, or what is wrong with the file. */
function endpointIn(text: string, dir: string): { endpoint: Endpoint } | { problem: string } {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return { endpoint: Number(text) };
  const path = text.replace(/^nrepl\+unix:/, '');
  if (!/^[^\0\n]{0,200}\/[^\0\n/]{1,100}$/.test(path)) return { problem: 'does not hold a port number' };
  const endpoint = isAbsolute(path) ? path : join(dir, path);
  if (isInside(dir, realPathOrSame(endpoint)) && isOwnSocket(endpoint)) return { endpoint };
  return { problem: `names the socket ${path}, but only one of yours inside the project is used` };
}

export function portFileLeads(folder: string, dirs: string[], problems: string[]): Lead[] {
  return dirs.flatMap((dir) =>
    Object.entries(PORT_FILES).flatMap(([name, traits]) => {
      const text = readIfPresent(join(dir, name))?.trim();
      if (text === undefined) return [];
      const source = relative(folder, join(dir, name)).replaceAll('\\', '/');
      const held = endpointIn(text, dir);
      if ('endpoint' in held) return [{ ...traits, ...held, dir, source }];
      problems.push(`${source} ${held.problem}.`);
      return [];
    }),
  );
}

/** The folders above a module, up to the root of its repository. None outside a repository. */
export function dirsAbove(folder: string): string[] {
  const dirs: string[] = [];
  for (let dir = folder; canBeProject(dir); dirs.push((dir = dirname(dir)))) if (isGitRoot(dir)) return dirs;
  return [];
}

/** Where /proc does not tell, the server's own answer is checked when we connect. */
function workingDirectoryOf(pid: string): string | undefined {
  const link = `/proc/${pid}/cwd`;
  const dir = realPathOrSame(link);
  return dir === link ? undefined : dir;
}

/** This user's `bb nrepl-server` processes. Their default port alone would be a guess at what listens there. */
export async function babashkaLeads(folder: string): Promise<Lead[]> {
  const uid = process.getuid?.();
  if (uid === undefined) return [];
  const listing = promisify(execFile)('ps', ['-ww', '-U', String(uid), '-o', 'pid=,args='], { timeout: 2000 });
  const { stdout } = await listing.catch(() => ({ stdout: '' }));
  return [...stdout.matchAll(BABASHKA_SERVER)].flatMap(([, pid, port]) => {
    const dir = workingDirectoryOf(pid!) ?? folder;
    const endpoint = Number(port ?? BABASHKA_PORT);
    return endpoint && isInside(folder, dir) ? [{ dir, endpoint, source: '`bb nrepl-server`' }] : [];
  });
}
