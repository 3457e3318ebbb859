// A folder's subprojects and source roots.
import { basename, dirname, join, relative, resolve } from 'node:path';
import { innermost, isInside, realPathOrSame } from '../../../protocol/platform/files';
import { canBeProject, PROJECT_FILES } from '../../../protocol/platform/paths';
import { entriesOf, readIfReadable } from '../files/read';
import { namesTests, readBuild } from './build-files';

export interface SourceRoot {
  path: string;
  /** The directory of the build file that names it. */
  subproject: string;
  isTest: boolean;
}

/** Where tools.deps keeps a git dependency, which never changes and is read like a jar. */
const PINNED_CHECKOUT = /[/\\][\da-f]{40}(?:$|[/\\])/;

export const isBuildFile = (path: string): boolean => PROJECT_FILES.includes(basename(path));

/** The path from the root, without its ending, as a namespace would spell it. */
export const namespaceAt = (root: string, path: string): string =>
  relative(root, path)
    .replace(/\.\w+$/, '')
    .replace(/[/\\]/g, '.')
    .replaceAll('_', '-');

export class Layout {
  /** Those of a build file are in its order, so the ones that are always on the class path come first. */
  readonly roots: SourceRoot[] = [];
  /** Each subproject's directory, with those that it names by `:local/root` or in Leiningen's `checkouts`. */
  readonly subprojects = new Map<string, string[]>();
  /** The build files that were looked for where nothing watches them, such as outside the folder, and what they held. */
  private readonly unwatched = new Map<string, string | undefined>();

  constructor(
    readonly folder: string,
    buildFiles: string[],
    classPathDirectories: string[],
  ) {
    const dirs = new Set([folder, ...buildFiles.map((file) => dirname(file)).sort()]);
    const watched = new Set(dirs);
    for (const dir of dirs) for (const local of this.addSubproject(dir, watched.has(dir))) dirs.add(local);
    for (const path of classPathDirectories.filter((dir) => isInside(folder, dir) || !PINNED_CHECKOUT.test(dir))) {
      const subproject = this.subprojectOf(path);
      this.addRoot({ path, subproject, isTest: namesTests(relative(subproject, path)) });
    }
  }

  get isCurrent(): boolean {
    return [...this.unwatched].every(([file, text]) => readIfReadable(file) === text);
  }

  /** The roots that hold a path, the innermost first. */
  rootsOf(path: string): SourceRoot[] {
    return this.roots.filter((root) => isInside(root.path, path)).sort((a, b) => b.path.length - a.path.length);
  }

  /** The directory of the nearest build file, or else the folder. */
  subprojectOf(path: string): string {
    return innermost([...this.subprojects.keys()], path) ?? this.rootsOf(path)[0]?.subproject ?? this.folder;
  }

  /** A subproject, and then those that it builds on. */
  visibleFrom(subproject: string): string[] {
    const visible = new Set([subproject]);
    for (const dir of visible) for (const local of this.subprojects.get(dir) ?? []) visible.add(local);
    return [...visible];
  }

  /** Not the home directory, and nothing that the folder is only a part of. */
  mayWalk(dir: string): boolean {
    return dir === this.folder || (canBeProject(dir) && !isInside(dir, this.folder));
  }

  private addSubproject(dir: string, isWatched: boolean): string[] {
    const locals: string[] = [];
    for (const name of PROJECT_FILES) {
      const text = readIfReadable(join(dir, name));
      if (!isWatched) this.unwatched.set(join(dir, name), text);
      if (text === undefined) continue;
      const { roots, localRoots } = readBuild(name, text);
      const checkouts = name === 'project.clj' ? entriesOf(join(dir, 'checkouts')) : [];
      localRoots.push(...checkouts.map((entry) => join('checkouts', entry.name)));
      locals.push(...localRoots.map((local) => realPathOrSame(resolve(dir, local))).filter(canBeProject));
      this.subprojects.set(dir, locals);
      for (const { path: written, isTest } of roots) {
        this.addRoot({ path: realPathOrSame(resolve(dir, written)), subproject: dir, isTest });
      }
    }
    return locals;
  }

  private addRoot(root: SourceRoot): void {
    if (this.mayWalk(root.path) && !this.roots.some(({ path }) => path === root.path)) this.roots.push(root);
  }
}
