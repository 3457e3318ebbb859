// What is in a project at one moment. It never changes; `Project.index()` gives the current one.
import { extname } from 'node:path';
import { isInside } from '../../../protocol/platform/files';
import { CORE, type LintAs, type Platform } from '../../clojure/analysis/facts';
import { Resolver } from '../../clojure/analysis/resolver';
import { Slices } from '../../support/slices';
import type { Dependencies } from './dependencies';
import { type Layout, namespaceAt, type SourceRoot } from './layout';
import { headerOf, NamespaceTable } from './namespace-table';
import { type Analyser, isDataFile, NOT_ON_DISK, type SourceFile } from './source-file';

/** The endings that each platform loads, in the order in which it tries them. */
const ENDINGS: Record<Platform, string[]> = {
  clj: ['.clj', '.cljc'],
  cljs: ['.cljs', '.cljc'],
  bb: ['.bb', '.clj', '.cljc'],
  other: ['.cljd', '.cljr', '.lpy', '.jank', '.joke', '.cljs', '.cljc'],
};

export interface IndexParts {
  sources: ReadonlyMap<string, SourceFile>;
  dataPaths: ReadonlySet<string>;
  unreadable: ReadonlyMap<string, string>;
  layout: Layout;
  dependencies: Dependencies;
  analyser: Analyser;
}

export class ProjectIndex {
  readonly lintAs: LintAs;
  private sorted?: SourceFile[];
  private readonly resolvers = new Map<string | undefined, Resolver>();

  constructor(
    readonly parts: IndexParts,
    private knownTable?: NamespaceTable,
  ) {
    this.lintAs = parts.analyser.lintAs;
  }

  /**
   * The files with code, by path: all that git does not ignore, and what it ignores in a source root. Those of a
   * `:local/root` outside the folder are among them; copies that a build left are not.
   */
  get files(): readonly SourceFile[] {
    const { sources } = this.parts;
    return (this.sorted ??= [...sources.keys()]
      .sort()
      .flatMap((path) => (this.isCopy(path) ? [] : sources.get(path)!)));
  }

  get copies(): SourceFile[] {
    return this.at([...this.table.copies].sort());
  }

  get roots(): readonly SourceRoot[] {
    return this.parts.layout.roots;
  }

  /** The sources on the REPLs' class paths that are not the project's own. */
  get dependencies(): Dependencies {
    return this.parts.dependencies;
  }

  get namespaces(): string[] {
    return [...this.table.having.keys()];
  }

  file(path: string): SourceFile | undefined {
    return this.parts.sources.get(path);
  }

  isCopy(path: string): boolean {
    return this.table.copies.has(path);
  }

  /** The root from which the file's path spells its namespace, or else the innermost one that holds it. */
  rootOf(path: string): SourceRoot | undefined {
    const roots = this.parts.layout.rootsOf(path);
    return roots.find((root) => namespaceAt(root.path, path) === this.file(path)?.namespace) ?? roots[0];
  }

  /** The directory of the nearest build file, or else the folder. */
  subprojectOf(path: string): string {
    return this.parts.layout.subprojectOf(path);
  }

  /** The files that start or continue a namespace. Where subprojects share its name, those that `from` would get. */
  filesOf(namespace: string, from?: string): SourceFile[] {
    const paths = (this.table.having.get(namespace) ?? []).filter((path) => !this.isCopy(path)).sort();
    if (from === undefined || paths.length < 2) return this.at(paths);
    const visible = this.parts.layout.visibleFrom(this.subprojectOf(from));
    const near = paths.filter((path) => visible.includes(this.subprojectOf(path)));
    return this.at(near.length > 0 ? near : paths);
  }

  /** A namespace's files: the project's, or else a dependency's. */
  filesAnywhere(namespace: string, from?: string): SourceFile[] {
    const own = this.filesOf(namespace, from);
    return own.length > 0 ? own : this.dependencies.filesOf(namespace);
  }

  /**
   * The file that `require` would load. With a class path that is the first one on it, and none if only a dependency has
   * the namespace. A file that is on no class path and in no source root comes last.
   */
  fileOf(
    namespace: string,
    platform: Platform,
    where: { from?: string; classPath?: string[] } = {},
  ): SourceFile | undefined {
    const { from, classPath } = where;
    const dirs = classPath ?? this.roots.map(({ path }) => path);
    const placeOf = ({ path }: SourceFile): number =>
      dirs.findIndex((dir) => isInside(dir, path) && namespaceAt(dir, path) === namespace.replaceAll('_', '-'));
    const orderOf = ({ path }: SourceFile): number => ENDINGS[platform].indexOf(extname(path));
    const all = classPath ? this.at(this.table.having.get(namespace) ?? []) : this.filesOf(namespace, from);
    const fitting = all.filter((file) => orderOf(file) >= 0 && starts(file, namespace));
    const placed = fitting.filter((file) => placeOf(file) >= 0);
    if (placed.length > 0) return placed.sort((a, b) => orderOf(a) - orderOf(b) || placeOf(a) - placeOf(b))[0];
    if (classPath && this.dependencies.has(namespace, classPath)) return undefined;
    const near = this.filesOf(namespace, from).filter((file) => fitting.includes(file));
    return near.sort((a, b) => orderOf(a) - orderOf(b))[0];
  }

  /** The files that load a namespace themselves. */
  dependentsOf(namespace: string): SourceFile[] {
    return this.at((this.table.requiring.get(namespace) ?? []).filter((path) => !this.isCopy(path)).sort());
  }

  /** Resolves names as the file at `from` sees them, also into dependencies. */
  resolver(from?: string): Resolver {
    const subproject = from && this.subprojectOf(from);
    let resolver = this.resolvers.get(subproject);
    if (resolver) return resolver;
    resolver = new Resolver((namespace) => {
      // Analysis has a table of the core's vars.
      const files = namespace === CORE ? this.filesOf(namespace, from) : this.filesAnywhere(namespace, from);
      return files.flatMap(({ analyses }) => analyses);
    });
    this.resolvers.set(subproject, resolver);
    return resolver;
  }

  /** The project as it would be if these files had these texts. An undefined text removes its file. */
  async withTexts(texts: ReadonlyMap<string, string | undefined>): Promise<ProjectIndex> {
    const { analyser } = this.parts;
    const slices = new Slices();
    const changes = new Map<string, SourceFile | undefined>();
    const planned = new Map<string, SourceFile>();
    for (const [path, text] of texts) {
      if (isDataFile(path)) continue;
      const old = this.file(path);
      const facts = { ...NOT_ON_DISK, isIgnored: old?.isIgnored ?? false, path };
      if (text !== undefined) planned.set(path, await analyser.analyse({ ...facts, text }, old, slices));
      changes.set(path, planned.get(path));
    }
    analyser.planned = planned;
    return this.withFiles(changes, {});
  }

  withFiles(changes: ReadonlyMap<string, SourceFile | undefined>, parts: Partial<IndexParts>): ProjectIndex {
    const sources = new Map(this.parts.sources);
    let keepsTable = (parts.layout ?? this.parts.layout) === this.parts.layout;
    for (const [path, file] of changes) {
      const old = sources.get(path);
      keepsTable &&= (old && headerOf(old).key) === (file && headerOf(file).key);
      if (file) sources.set(path, file);
      else sources.delete(path);
    }
    return new ProjectIndex({ ...this.parts, ...parts, sources }, keepsTable ? this.table : undefined);
  }

  private get table(): NamespaceTable {
    return (this.knownTable ??= new NamespaceTable(this.parts.sources, this.parts.layout));
  }

  private at(paths: string[]): SourceFile[] {
    return paths.map((path) => this.file(path)!);
  }
}

const starts = ({ analyses }: SourceFile, name: string): boolean =>
  analyses.some(({ namespace }) => namespace?.kind === 'ns' && namespace.name === name);
