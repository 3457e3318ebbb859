// What git ignores, and which other folders are no part of a project.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { withoutBom } from '../../../protocol/platform/files';
import { isGitRoot } from '../../../protocol/platform/paths';
import { readIfReadable } from './read';

export const IGNORE_FILE = '.gitignore';

/** The rules in force in one directory, the innermost first. */
export type IgnoreRules = readonly { base: string; text: string; matcher: Ignore }[];

function withRules(outer: IgnoreRules, base: string, file: string): IgnoreRules {
  const text = readIfReadable(file);
  if (!text) return outer;
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(withoutBom(text));
  return [{ base, text, matcher }, ...outer];
}

export const rulesIn = (dir: string, outer: IgnoreRules): IgnoreRules => withRules(outer, dir, join(dir, IGNORE_FILE));

export const sameRules = (a: IgnoreRules, b: IgnoreRules): boolean =>
  a.length === b.length && a.every(({ base, text }, i) => base === b[i]!.base && text === b[i]!.text);

export function isIgnored(rules: IgnoreRules, path: string, isDirectory: boolean): boolean {
  for (const { base, matcher } of rules) {
    const { ignored, unignored } = matcher.test(path.slice(base.length + 1) + (isDirectory ? '/' : ''));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The directories from the root of the folder's repository down to the folder. Empty outside any repository. */
export function pathFromRepository(folder: string): string[] {
  const downwards = [folder];
  while (!isGitRoot(downwards[0]!)) {
    if (dirname(downwards[0]!) === downwards[0]) return [];
    downwards.unshift(dirname(downwards[0]!));
  }
  return downwards;
}

/** The rules that reach a folder from its repository. A folder that is itself ignored is a project of its own. */
export function rulesAbove(folder: string): IgnoreRules {
  const downwards = pathFromRepository(folder);
  if (downwards.length === 0) return [];
  const excluded = withRules([], downwards[0]!, join(downwards[0]!, '.git/info/exclude'));
  if (downwards.length === 1) return excluded;
  const rules = downwards.slice(0, -1).reduce((outer, dir) => rulesIn(dir, outer), excluded);
  return isIgnored(rules, folder, true) ? [] : rules;
}

/** Git's own store, or the packages that npm installed for the `package.json` beside them. */
export const isStore = (dir: string): boolean =>
  basename(dir) === '.git' || (basename(dir) === 'node_modules' && existsSync(join(dirname(dir), 'package.json')));

/** A clone or a worktree inside the project. A submodule is a part of it. */
export const isOtherCheckout = (dir: string): boolean =>
  isGitRoot(dir) && !/\/modules\/(?!.*\/worktrees\/)/.test(readIfReadable(join(dir, '.git')) ?? '');
