import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

const SKIPPED = /^(\..*|node_modules|target|out|classes)$/;
const MAX_DIRECTORIES = 5000;

/** The directories of a project with the names in them, shallow ones first. Links and nested checkouts are left out. */
export async function walkProject(root: string, maxDepth: number): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  let level = [root];
  for (let depth = 0; depth <= maxDepth && level.length > 0; depth++) {
    const listings = level.slice(0, MAX_DIRECTORIES - found.size).map(async (dir) => ({
      dir,
      entries: await readdir(dir, { withFileTypes: true }).catch(() => []),
    }));
    level = [];
    for (const { dir, entries } of await Promise.all(listings)) {
      const names = entries.map(({ name }) => name);
      if (dir !== root && names.includes('.git')) continue;
      found.set(dir, names);
      for (const entry of entries)
        if (entry.isDirectory() && !SKIPPED.test(entry.name)) level.push(join(dir, entry.name));
    }
  }
  return found;
}
