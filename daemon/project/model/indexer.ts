// Keeps a folder's index in line with its files, its unsaved buffers and its REPLs' class paths.
import { join, relative } from 'node:path';
import { Failure, messageOf } from '../../../protocol/failure';
import { MB } from '../../../protocol/limits';
import { isInside, realPathOrSame, withoutBom } from '../../../protocol/platform/files';
import { Slices } from '../../support/slices';
import { readBytes } from '../disk';
import { FileTree, type ListedFile } from '../files/file-tree';
import { pathFromRepository } from '../files/ignore-rules';
import { decode } from '../written';
import { Dependencies } from './dependencies';
import { isKondoConfig, isKondoFile, KONDO_DIRECTORY, lintAsOf } from './kondo-config';
import { isBuildFile, Layout, namespaceAt } from './layout';
import { isJar } from './library';
import { headerOf } from './namespace-table';
import { type IndexParts, ProjectIndex } from './project-index';
import { Analyser, type FileText, isDataFile, type SourceFile } from './source-file';

const MAX_SOURCE_BYTES = 100 * MB;
const PROGRESS_EVERY_MS = 1000;

export interface IndexInputs {
  /** By real path. */
  unsaved: ReadonlyMap<string, string>;
  /** The real paths of directories and jars. */
  classPath: string[];
  progress: (message: string) => void;
}

const sameItems = (a: string[], b: string[]): boolean => a.length === b.length && a.every((item, i) => item === b[i]);

/** One refresh at a time. */
export class Indexer {
  private readonly tree: FileTree;
  private readonly analyser = new Analyser();
  private index: ProjectIndex;
  private unsaved: ReadonlyMap<string, string> = new Map();
  private classPath: string[] = [];
  private linked: string[] = [];
  private isFirst = true;

  constructor(private readonly folder: string) {
    this.tree = new FileTree(folder);
    this.index = new ProjectIndex({
      sources: new Map(),
      dataPaths: new Set(),
      unreadable: new Map(),
      layout: new Layout(folder, [], []),
      dependencies: new Dependencies(),
      analyser: this.analyser,
    });
  }

  get current(): ProjectIndex {
    return this.index;
  }

  async refresh({ unsaved, classPath, progress }: IndexInputs): Promise<ProjectIndex> {
    const slices = new Slices();
    const { changed } = this.tree;
    if (this.isFirst) await slices.run(this.tree.setRoots(this.listedWhole(this.index.parts.layout)));
    await this.tree.refresh(slices);
    const places = await this.refreshPlaces(classPath, slices);
    await this.followLinks(places?.layout ?? this.index.parts.layout, slices);
    if ([...changed].some(isKondoConfig)) this.refreshLintAs();
    for (const path of new Set([...unsaved.keys(), ...this.unsaved.keys()])) {
      if (unsaved.get(path) !== this.unsaved.get(path)) changed.add(path);
    }
    [this.unsaved, this.classPath, this.isFirst] = [unsaved, classPath, false];
    if (changed.size > 0 || places) await this.refreshFiles(places ?? {}, slices, progress);
    return this.index;
  }

  close(): void {
    this.tree.close();
  }

  /** The source roots, where their links lead, and the linter's configurations, which git often ignores. */
  private listedWhole(layout: Layout): string[] {
    const own = [this.folder, ...layout.subprojects.keys()].filter((dir) => isInside(this.folder, dir));
    const configs = [...pathFromRepository(this.folder), ...own].map((dir) => join(dir, KONDO_DIRECTORY));
    return [...layout.roots.map(({ path }) => path), ...this.linked.filter((dir) => layout.mayWalk(dir)), ...configs];
  }

  private async followLinks(layout: Layout, slices: Slices): Promise<void> {
    const inRoots = [...this.tree.links].filter((link) => layout.rootsOf(link).length > 0);
    const linked = inRoots.sort().map(realPathOrSame);
    if (sameItems(linked, this.linked)) return;
    this.linked = linked;
    await slices.run(this.tree.setRoots(this.listedWhole(layout)));
  }

  /** The new source roots and dependencies, if they may have changed. */
  private async refreshPlaces(classPath: string[], slices: Slices): Promise<Partial<IndexParts> | undefined> {
    const old = this.index.parts;
    const hasNewBuild = [...this.tree.changed].some(isBuildFile) || !old.layout.isCurrent;
    if (!hasNewBuild && sameItems(classPath, this.classPath)) return undefined;
    const buildFiles = [...this.tree.files].filter(([path, { ignored }]) => !ignored && isBuildFile(path));
    const directories = classPath.filter((entry) => !isJar(entry));
    const layout = new Layout(
      this.folder,
      buildFiles.map(([path]) => path),
      directories,
    );
    await slices.run(this.tree.setRoots(this.listedWhole(layout)));
    for (const [path, { ignored }] of this.tree.files) if (ignored) this.tree.changed.add(path);
    const isLibrary = (entry: string): boolean =>
      layout.rootsOf(entry)[0]?.path !== entry && !isInside(entry, this.folder);
    return { layout, dependencies: await old.dependencies.of(classPath.filter(isLibrary)) };
  }

  private refreshLintAs(): void {
    const { analyser, tree } = this;
    const lintAs = lintAsOf([...tree.files.keys()].filter(isKondoConfig), analyser.lintAs);
    if (lintAs !== analyser.lintAs) for (const path of tree.files.keys()) tree.changed.add(path);
    analyser.lintAs = lintAs;
  }

  private async refreshFiles(
    places: Partial<IndexParts>,
    slices: Slices,
    progress: IndexInputs['progress'],
  ): Promise<void> {
    const old = this.index.parts;
    const layout = places.layout ?? old.layout;
    const paths = [...this.tree.changed].filter((path) => !isKondoFile(relative(this.folder, path)));
    this.requireModestSize(paths.filter((path) => !isDataFile(path)));
    const [dataPaths, unreadable] = [new Set(old.dataPaths), new Map(old.unreadable)];
    const changes = new Map<string, SourceFile | undefined>();
    let reportAt = Date.now() + PROGRESS_EVERY_MS;
    for (const [done, path] of paths.entries()) {
      if (slices.isOver) await slices.next();
      if (Date.now() > reportAt) {
        progress(`Indexing the project: ${done} of ${paths.length} files`);
        reportAt = Date.now() + PROGRESS_EVERY_MS;
      }
      const listed = this.tree.files.get(path);
      dataPaths.delete(path);
      unreadable.delete(path);
      if (isDataFile(path)) {
        if (listed && !listed.ignored && isInside(this.folder, path)) dataPaths.add(path);
        continue;
      }
      const file = listed && (await this.sourceAt(path, listed, layout, slices, unreadable));
      // Done here, in slices, it leaves little for the table of namespaces, which is built in one go.
      if (file) headerOf(file);
      if (file !== old.sources.get(path)) changes.set(path, file);
    }
    this.tree.changed.clear();
    this.index = this.index.withFiles(changes, { ...places, dataPaths, unreadable });
  }

  private requireModestSize(paths: string[]): void {
    const bytes = paths.reduce((sum, path) => sum + (this.tree.files.get(path)?.size ?? 0), 0);
    if (bytes <= MAX_SOURCE_BYTES) return;
    throw new Failure(
      `${this.folder} has ${Math.round(bytes / MB)} MB of Clojure source, and the limit is 100 MB.`,
      'Ignore what is generated in .gitignore, or open a subproject.',
    );
  }

  private async sourceAt(
    path: string,
    listed: ListedFile,
    layout: Layout,
    slices: Slices,
    unreadable: Map<string, string>,
  ): Promise<SourceFile | undefined> {
    try {
      const text = this.textAt(path, listed);
      if (!text || (listed.ignored && !couldBeRequired(text, layout))) return undefined;
      const file = await this.analyser.analyse(text, this.index.file(path), slices);
      // Outside the folder, only code that can be loaded is of any use.
      return file.namespace !== undefined || isInside(this.folder, path) ? file : undefined;
    } catch (error) {
      unreadable.set(path, messageOf(error));
      return undefined;
    }
  }

  private textAt(path: string, { changedAt, ignored }: ListedFile): FileText | undefined {
    const bytes = readBytes(path);
    if (!bytes) return undefined;
    const onDisk = decode(bytes);
    const unsaved = this.unsaved.get(path);
    const text = unsaved ?? withoutBom(onDisk);
    return {
      path,
      text,
      isDirty: unsaved !== undefined,
      hasBom: onDisk[0] === '\uFEFF',
      changedAt,
      isIgnored: ignored,
    };
  }
}

/** Tells a source that git ignores from a compiler's output under `resources`, without analysing either. */
const couldBeRequired = ({ path, text }: FileText, layout: Layout): boolean =>
  text.includes('(in-ns') || layout.rootsOf(path).some((root) => text.includes(namespaceAt(root.path, path)));
