// Every call belongs to a folder, so a window that has none open is lent an empty one.
import { dirname, join } from 'node:path';
import type { WindowFacts } from '../../protocol/messages/window';
import { realPath } from '../../protocol/platform/files';
import { ensurePrivateDirectory, home } from '../../protocol/platform/paths';

let parent: string | undefined;
const spareFolders = (): string => (parent ??= realPath(join(home(), 'no-folder')));

export const isSpareFolder = (path: string): boolean => dirname(path) === spareFolders();

/** `own` are the folders that this window had, and `taken` those of all windows. */
export function withSpareFolder(facts: WindowFacts, own: string[], taken: string[]): WindowFacts {
  if (facts.folders.length > 0) return facts;
  let path = own.find(isSpareFolder);
  for (let n = 1; !path; n++) {
    const candidate = join(spareFolders(), String(n));
    if (!taken.includes(candidate)) path = ensurePrivateDirectory(candidate);
  }
  return { ...facts, folders: [{ path, name: 'this window', settings: facts.userSettings }] };
}
