// One-off walks of the directories that git does not ignore. They follow no links.
import type { Dirent } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../../../protocol/platform/files';
import { isGitRoot } from '../../../protocol/platform/paths';
import { Slices } from '../../support/slices';
import {
  IGNORE_FILE,
  type IgnoreRules,
  isIgnored,
  isOtherCheckout,
  isStore,
  rulesAbove,
  rulesIn,
} from './ignore-rules';
import { entriesOf } from './read';

const SUBPROJECT_DEPTH = 4;
const SUBPROJECT_DIRECTORIES = 5000;
export const MAX_DIRECTORIES = 50_000;
const TOOL_CACHE = /[\\/]\.(?:shadow-cljs|cpcache|(?:clj-kondo|lsp)[\\/]\.cache)(?:[\\/]|$)/;

interface Listing {
  dir: string;
  entries: Dirent[];
  rules: IgnoreRules;
}

/** Shallow directories first. */
async function* listings(folder: string, maxDepth: number, maxDirectories: number): AsyncGenerator<Listing> {
  const slices = new Slices();
  const queue = [{ dir: folder, outer: rulesAbove(folder), depth: 0 }];
  for (const { dir, outer, depth } of queue) {
    if (slices.isOver) await slices.next();
    const entries = entriesOf(dir);
    const rules = entries.some(({ name }) => name === IGNORE_FILE) ? rulesIn(dir, outer) : outer;
    yield { dir, entries, rules };
    for (const entry of depth < maxDepth ? entries : []) {
      if (!entry.isDirectory() || queue.length === maxDirectories) continue;
      const path = join(dir, entry.name);
      if (isIgnored(rules, path, true) || isStore(path) || isOtherCheckout(path)) continue;
      queue.push({ dir: path, outer: rules, depth: depth + 1 });
    }
  }
}

/** The folder, and the directories a few levels below it that hold one of `marks`. */
export async function subprojectsOf(folder: string, marks: string[]): Promise<string[]> {
  const found: string[] = [];
  const checkouts: string[] = [];
  for await (const { dir, entries } of listings(folder, SUBPROJECT_DEPTH, SUBPROJECT_DIRECTORIES)) {
    // A submodule's REPL is that project's own.
    if (dir !== folder && isGitRoot(dir)) checkouts.push(dir);
    if (checkouts.some((checkout) => isInside(checkout, dir))) continue;
    if (dir === folder || entries.some(({ name }) => marks.includes(name))) found.push(dir);
  }
  return found;
}

/** Without the caches of Clojure's tools, which many projects forget to ignore. */
export async function unignoredPaths(folder: string): Promise<string[]> {
  const found: string[] = [];
  for await (const { dir, entries, rules } of listings(folder, Infinity, MAX_DIRECTORIES)) {
    if (TOOL_CACHE.test(dir.slice(folder.length))) continue;
    for (const entry of entries) {
      const path = join(dir, entry.name);
      if (entry.isFile() && !isIgnored(rules, path, false)) found.push(path);
    }
  }
  return found.sort();
}
