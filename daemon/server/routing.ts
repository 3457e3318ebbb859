// Which folder a client or a call means. Running code in the wrong project is the worst fault, so doubt is refused.
import { existsSync, statSync } from 'node:fs';
import { basename, isAbsolute, resolve } from 'node:path';
import { Failure } from '../../protocol/failure';
import type { Place } from '../../protocol/messages/daemon';
import { innermost, realPath } from '../../protocol/platform/files';
import { nativePath } from '../../protocol/platform/os';
import { canBeProject, projectAround } from '../../protocol/platform/paths';
import { type Db, foldersOf, isHeld, windowsOf } from '../app/db';
import type { Runtime } from '../app/runtime';
import { withKey } from '../repl/repls';
import type { Aim, Tool } from '../tools/tool';

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

export function existingFolder(path: string): string {
  if (isFolder(path)) return realPath(path);
  throw new Failure(`${path} is not a folder.`, 'Check the path.');
}

/** The folders that the user has chosen, by `up` or in a window. */
export const openedFolders = (db: Db): string[] =>
  Object.keys(db.folders).filter((path) => db.remembered[path]?.up || windowsOf(db, path).length > 0);

/** The folder of a command. It needs no Clojure in it, as a command leaves no file there and takes no port. */
export function folderForPlace(db: Db, { cwd }: Place): string {
  const folder = projectAround(existingFolder(cwd), openedFolders(db)) ?? realPath(cwd);
  if (canBeProject(folder)) return folder;
  const held = Object.keys(db.folders).filter((path) => isHeld(db, path));
  if (held.length === 1) return held[0]!;
  throw new Failure(
    `${cwd} is not a project.`,
    `Run this in a project's folder.${held.length > 0 ? ` Served now: ${held.join(', ')}.` : ''}`,
  );
}

function byPath(folders: string[], written: string): string[] {
  const path = nativePath(written);
  if (!isAbsolute(path)) return folders.filter((folder) => existsSync(resolve(folder, path)));
  // A path in none of them may be in an additional root; the file check decides.
  return [innermost(folders, realPath(path)) ?? folders[0]!];
}

/** The folder of an LM tool call first; for a tool that suits any folder, all that it should cover. */
export async function foldersForWindowCall(
  runtime: Runtime,
  windowId: string,
  tool: Tool,
  aim: Aim & { folder?: unknown },
): Promise<string[]> {
  const folders = foldersOf(runtime.store.db.windows[windowId]);
  if (folders.length === 0) throw new Failure('This window has no folder open.', "Open the project's folder.");
  const { path, sessionKey: key } = aim;
  let fitting: string[];
  if (aim.folder !== undefined) {
    fitting = folders.filter((folder) => folder === aim.folder || basename(folder) === aim.folder);
  } else if (folders.length === 1 || tool.anyFolder) {
    return folders;
  } else if (path !== undefined) {
    fitting = byPath(folders, path);
  } else {
    const found = await Promise.all(folders.map((folder) => runtime.workspace(folder).repls.list()));
    const repls = found.map(({ sessions }) => (key ? withKey(sessions, key) : sessions)[0]?.repl);
    // Folders inside one project share its REPL.
    fitting = folders.filter((_, i) => repls[i] && repls.indexOf(repls[i]) === i);
  }
  if (fitting.length === 1) return fitting;
  throw new Failure(
    'The call does not say which folder of this window it is for.',
    `Set folder to one of: ${folders.join(', ')}.`,
  );
}
