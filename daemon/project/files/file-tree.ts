// Which Clojure files a folder has, and which of them have changed since the last look.
import type { Dirent, Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Failure } from '../../../protocol/failure';
import { isClojurePath } from '../../../protocol/limits';
import { isInside } from '../../../protocol/platform/files';
import type { Steps } from '../../clojure/syntax/steps';
import type { Slices } from '../../support/slices';
import {
  IGNORE_FILE,
  type IgnoreRules,
  isIgnored,
  isOtherCheckout,
  isStore,
  rulesAbove,
  rulesIn,
  sameRules,
} from './ignore-rules';
import { entriesOf } from './read';
import { hasClojureShebang } from './shebang';
import { Stamp, statsOf } from './stamp';
import { MAX_DIRECTORIES } from './survey';
import { Watcher } from './watcher';

export interface ListedFile {
  stamp: Stamp;
  size: number;
  changedAt: number;
  /** Git ignores it; it is listed because it lies in a source root. */
  ignored: boolean;
}

interface Directory {
  path: string;
  stamp: Stamp;
  identity: string;
  outerRules: IgnoreRules;
  rules: IgnoreRules;
  hasIgnoreFile: boolean;
  ignored: boolean;
  inRoot: boolean;
  /** The paths of its listed files and directories. */
  members: Set<string>;
}

type Work = Steps<void>;

const identityOf = ({ ino, birthtimeMs }: Stats): string => `${ino} ${birthtimeMs}`;

export class FileTree {
  readonly files = new Map<string, ListedFile>();
  /** The files that may have been written, made or removed. The reader takes out those that it has dealt with. */
  readonly changed = new Set<string>();
  /** The symbolic links in source roots. They are not followed; the reader may make roots of their targets. */
  readonly links = new Set<string>();
  private readonly directories = new Map<string, Directory>();
  /** The directories that the watcher does not cover. */
  private readonly polled = new Set<Directory>();
  private readonly watcher = new Watcher();
  private roots = new Set<string>();
  /** Where walks start: the folder, and the source roots that the walk of the folder does not reach. */
  private tops: string[];

  constructor(private readonly folder: string) {
    this.tops = [folder];
  }

  /** Brings `files` and `changed` up to date with every write that has finished. */
  async refresh(slices: Slices): Promise<void> {
    await slices.run(this.refreshing(await this.watcher.changes()));
  }

  /** Source roots are listed whole, even where git ignores them. */
  *setRoots(roots: string[]): Work {
    const before = this.roots;
    this.roots = new Set(roots);
    const differing = [...roots.filter((root) => !before.has(root)), ...[...before].filter((r) => !this.roots.has(r))];
    if (differing.length === 0) return;
    for (const root of differing) {
      const directory = this.directories.get(root);
      if (this.tops.includes(root)) this.drop(root);
      else if (directory) yield* this.update(this.directories.get(dirname(root))!, root, true);
    }
    this.tops = this.tops.filter((top) => top === this.folder || this.roots.has(top));
    yield* this.refreshTops();
  }

  close(): void {
    for (const top of this.tops) this.drop(top);
  }

  private *refreshing(touched: Set<string> | undefined): Work {
    // A watch dies with its directory, so after events were lost none can be trusted.
    if (!touched) this.close();
    for (const directory of [...this.polled]) {
      if (this.polled.has(directory)) yield* this.poll(directory);
    }
    for (const path of touched ?? []) {
      const parent = this.directories.get(dirname(path));
      if (!parent) continue;
      if (basename(path) === IGNORE_FILE) yield* this.relist(parent);
      else yield* this.update(parent, path, true);
    }
    yield* this.refreshTops();
  }

  private *refreshTops(): Work {
    const unreached = [...this.roots].filter((root) => !this.directories.has(root) && !this.tops.includes(root));
    for (const top of [...this.tops, ...unreached.sort()]) {
      const known = this.directories.get(top);
      if (known && !this.tops.includes(top)) continue;
      const stats = statsOf(top);
      const outer = top === this.folder ? rulesAbove(top) : [];
      if (known && stats && known.identity === identityOf(stats) && sameRules(known.outerRules, outer)) continue;
      this.drop(top);
      if (!stats?.isDirectory()) continue;
      if (!this.tops.includes(top)) this.tops.push(top);
      yield* this.add(top, stats, outer, top !== this.folder && this.isIgnoredRoot(top), false);
    }
  }

  private isIgnoredRoot(root: string): boolean {
    if (!isInside(this.folder, root)) return false;
    let above = dirname(root);
    while (!this.directories.has(above) && above !== this.folder) above = dirname(above);
    return isIgnored(this.directories.get(above)?.rules ?? [], root, true);
  }

  private *add(path: string, stats: Stats, outerRules: IgnoreRules, ignored: boolean, inRoot: boolean): Work {
    if (this.directories.size >= MAX_DIRECTORIES) {
      this.close();
      throw new Failure(
        `${this.folder} has more than 50,000 directories that git does not ignore.`,
        'Ignore the generated ones in .gitignore, or open a subproject.',
      );
    }
    // Watch before listing, so that nothing falls between the two.
    const isWatched = this.watcher.add(path);
    const entries = entriesOf(path);
    const hasIgnoreFile = entries.some(({ name }) => name === IGNORE_FILE);
    const directory: Directory = {
      path,
      stamp: new Stamp(stats),
      identity: identityOf(stats),
      outerRules,
      rules: hasIgnoreFile ? rulesIn(path, outerRules) : outerRules,
      hasIgnoreFile,
      ignored,
      inRoot: inRoot || this.roots.has(path),
      members: new Set(),
    };
    this.directories.set(path, directory);
    if (!isWatched) this.polled.add(directory);
    for (const entry of entries) {
      if (mayMatter(entry)) yield* this.update(directory, join(path, entry.name), true);
    }
  }

  private *relist({ path, outerRules, ignored }: Directory): Work {
    const inRoot = this.directories.get(dirname(path))?.inRoot ?? false;
    const stats = statsOf(path);
    this.drop(path);
    if (stats?.isDirectory()) yield* this.add(path, stats, outerRules, ignored, inRoot);
  }

  private *poll(directory: Directory): Work {
    const { path, members, rules, outerRules } = directory;
    const stats = statsOf(path);
    if (!stats?.isDirectory()) return this.drop(path);
    if (!directory.stamp.holdsFor(stats)) {
      directory.stamp = new Stamp(stats);
      const entries = entriesOf(path);
      directory.hasIgnoreFile = entries.some(({ name }) => name === IGNORE_FILE);
      for (const entry of entries) {
        if (mayMatter(entry)) members.add(join(path, entry.name));
      }
    }
    const current = directory.hasIgnoreFile ? rulesIn(path, outerRules) : outerRules;
    if (!sameRules(rules, current)) return yield* this.relist(directory);
    for (const member of [...members]) {
      if (!this.directories.has(member)) yield* this.update(directory, member, false);
    }
  }

  /** Looks at one member of a directory. `wasTouched` says that it has changed, whatever its stamp says. */
  private *update(parent: Directory, path: string, wasTouched: boolean): Work {
    if (this.tops.includes(path)) return;
    const stats = statsOf(path);
    if (!wasTouched && stats && this.files.get(path)?.stamp.holdsFor(stats)) return;
    this.drop(path);
    parent.members.delete(path);
    if (stats?.isSymbolicLink() && parent.inRoot) {
      parent.members.add(path);
      this.links.add(path);
    }
    const isDirectory = stats?.isDirectory() ?? false;
    if (!stats || !(isDirectory || (stats.isFile() && isSourceFile(path, stats)))) return;
    const ignored = parent.ignored || isIgnored(parent.rules, path, isDirectory);
    const inRoot = parent.inRoot || this.roots.has(path);
    if (ignored && !inRoot) return;
    if (isDirectory && (isStore(path) || (!inRoot && isOtherCheckout(path)))) return;
    parent.members.add(path);
    if (isDirectory) yield* this.add(path, stats, parent.rules, ignored, parent.inRoot);
    else {
      this.files.set(path, {
        stamp: new Stamp(stats),
        size: stats.size,
        changedAt: Math.max(stats.mtimeMs, stats.ctimeMs),
        ignored,
      });
      this.changed.add(path);
      // A write through another hard link raises no event here.
      if (stats.nlink > 1) this.polled.add(parent);
    }
    yield;
  }

  private drop(path: string): void {
    this.links.delete(path);
    if (this.files.delete(path)) this.changed.add(path);
    const directory = this.directories.get(path);
    if (!directory) return;
    this.directories.delete(path);
    this.polled.delete(directory);
    this.watcher.remove(path);
    for (const member of directory.members) this.drop(member);
  }
}

const mayMatter = (entry: Dirent): boolean => !entry.isFile() || isClojurePath(entry.name) || !entry.name.includes('.');

const isSourceFile = (path: string, { mode }: Stats): boolean =>
  isClojurePath(path) || ((mode & 0o111) !== 0 && !basename(path).includes('.') && hasClojureShebang(path));
