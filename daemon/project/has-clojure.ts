import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isClojurePath } from '../../protocol/limits';
import { isGitRoot, PROJECT_FILES } from '../../protocol/platform/paths';

const MAX_FOLDERS = 3000;
const SIGNS = [...PROJECT_FILES, '.nrepl-port'];

// Projects in any language keep data in EDN.
const isSign = (name: string): boolean => SIGNS.includes(name) || (isClojurePath(name) && !/\.edn$/i.test(name));

/** Whether a build file, a REPL's port file or Clojure source is in the folder or near its top. */
export async function hasClojure(folder: string): Promise<boolean> {
  if (SIGNS.some((name) => existsSync(join(folder, name)))) return true;
  // An application's folder may have checkouts deep inside, as ~/.codex has. They do not make it a project.
  const mayEnter = isGitRoot(folder) ? () => true : (dir: string, depth: number) => depth <= 1 || !isGitRoot(dir);
  const queue = [{ dir: folder, depth: 0 }];
  for (const { dir, depth } of queue) {
    if (!mayEnter(dir, depth)) continue;
    for (const entry of await readdir(dir, { withFileTypes: true }).catch(() => [])) {
      if (!entry.isDirectory()) {
        if (isSign(entry.name)) return true;
      } else if (queue.length < MAX_FOLDERS && !/^(\.|node_modules$)/.test(entry.name)) {
        queue.push({ dir: join(dir, entry.name), depth: depth + 1 });
      }
    }
  }
  return false;
}
