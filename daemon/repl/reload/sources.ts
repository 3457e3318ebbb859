// Which file each namespace comes from, for one REPL at one moment.
import { isAbsolute, relative } from 'node:path';
import { isInside, realPathOrSame } from '../../../protocol/platform/files';
import { namespaceAt } from '../../project/model/layout';
import { isJar } from '../../project/model/library';
import type { ProjectIndex } from '../../project/model/project-index';
import type { SourceFile } from '../../project/model/source-file';
import type { Job } from '../jobs/job';
import { analysisFor, type Setting, type Source, sourceOf } from './source';

class SourceCache {
  readonly built = new WeakMap<SourceFile, Source>();
}

export class Sources {
  /** Files that were asked for by their path. They stand for their namespaces, whatever the class path says. */
  private readonly chosen = new Map<string, SourceFile>();
  /** The files that the REPL's namespaces were last loaded from. */
  loadedFrom: (name: string) => string | undefined = () => undefined;
  readonly setting: Setting;
  private readonly found = new Map<string, Source | undefined>();
  private readonly folders: string[];
  private readonly subprojects: string[];

  static async of(job: Job): Promise<Sources> {
    const progress = (message: string): void => job.progress(message);
    // The class path is seldom news, so the files are read while the REPL is asked.
    const [facts] = await Promise.all([job.facts(), job.project.index({ progress })]);
    const { classPath, startedAt = job.project.openedAt } = facts;
    const index = await job.project.index({ classPath: classPath.length > 0 ? classPath : undefined, progress });
    return new Sources(job, index, classPath.map(realPathOrSame), startedAt);
  }

  private constructor(
    private readonly job: Job,
    readonly index: ProjectIndex,
    private readonly classPath: string[],
    readonly replStartedAt: number,
  ) {
    const root = realPathOrSame(job.session.projectRoot);
    this.folders = classPath.filter((entry) => !isJar(entry));
    this.subprojects = index.parts.layout.visibleFrom(index.subprojectOf(root));
    this.setting = {
      platform: job.dialect.platform,
      folders: [root, ...this.folders],
      file: (path) => index.file(path),
      nameInRepl: (path) => job.sourceName(path),
    };
  }

  get(name: string): Source | undefined {
    if (this.found.has(name)) return this.found.get(name);
    const file = this.chosen.get(name) ?? this.fileOf(name);
    const source = file && this.build(name, file);
    // Where it was loaded from may not be known yet.
    if (source) this.found.set(name, source);
    return source;
  }

  choose(name: string, file: SourceFile): Source {
    this.chosen.set(name, file);
    this.found.delete(name);
    return this.get(name)!;
  }

  /** Whether this REPL's own project has the file, and not a subproject beside it. */
  isOurs({ path }: SourceFile): boolean {
    const subproject = this.index.subprojectOf(path);
    if (this.subprojects.includes(subproject) && isInside(subproject, path)) return true;
    return isInside(this.job.project.folder, path) && this.isOnClassPath(path);
  }

  /** Any other folder on the class path is a library, until someone changes a file in it. */
  private isWorkedOn(name: string, { path, changedAt }: SourceFile): boolean {
    return changedAt > this.replStartedAt || this.loadedFrom(name) === path;
  }

  isAmongTests({ path }: SourceFile): boolean {
    const inSubproject = relative(this.index.subprojectOf(path), path);
    return (
      this.index.rootOf(path)?.isTest ||
      (!isAbsolute(inSubproject) && /(^|[/\\])tests?[/\\]|_test\.\w+$/.test(inSubproject))
    );
  }

  /** The sources and all that they require, each after those that it requires. */
  inLoadOrder(roots: Source[], onCycle?: (cycle: Source[]) => void): Source[] {
    const ordered = new Set<Source>();
    const path: Source[] = [];
    const visit = (source: Source | undefined): void => {
      if (!source || ordered.has(source)) return;
      if (path.includes(source)) return onCycle?.([...path.slice(path.indexOf(source)), source]);
      path.push(source);
      for (const name of source.requires) visit(this.get(name));
      ordered.add(path.pop()!);
    };
    roots.forEach(visit);
    return [...ordered];
  }

  /** Since the REPL started. */
  get changed(): Source[] {
    const changed = this.index.files.filter(({ changedAt, isDirty }) => isDirty || changedAt > this.replStartedAt);
    return changed.flatMap(({ namespace }) => (namespace && this.get(namespace)) || []);
  }

  /** The Clojure files from which a compiled namespace may take macros. */
  macroTextsOf({ name, requires }: Source): string[] {
    return [name, ...requires].flatMap((other) => this.index.fileOf(other, 'clj')?.text ?? []);
  }

  isOnClassPath(path: string): boolean {
    const name = this.index.file(path)?.namespace;
    return this.folders.some((dir) => isInside(dir, path) && namespaceAt(dir, path) === name?.replaceAll('_', '-'));
  }

  /** Tests are often left off the class path. Any other file there may be meant for another environment. */
  private fileOf(name: string): SourceFile | undefined {
    const { index, classPath, setting } = this;
    const file = index.fileOf(name, setting.platform, { classPath: classPath.length > 0 ? classPath : undefined });
    if (!file) return this.unreadableFileOf(name);
    if (this.isOnClassPath(file.path)) return this.isOurs(file) || this.isWorkedOn(name, file) ? file : undefined;
    const candidates = index
      .filesOf(name)
      .filter((other) => this.job.dialect.extensions.some((ending) => other.path.endsWith(ending)))
      .filter((other) => analysisFor(other, setting.platform).namespace?.kind === 'ns');
    const ours = candidates.filter((other) => this.isOurs(other));
    const isDeclared = ours.length === 1 && index.rootOf(ours[0]!.path) !== undefined;
    return (
      candidates.find(({ path }) => path === this.loadedFrom(name)) ??
      ours.find((other) => this.isAmongTests(other)) ??
      (isDeclared || this.folders.length === 0 ? ours[0] : undefined)
    );
  }

  /** A file whose `ns` form has been broken still stands for its namespace. */
  private unreadableFileOf(name: string): SourceFile | undefined {
    const file = this.index.file(this.loadedFrom(name) ?? '');
    return file?.analyses[0]?.forms.some(({ facts }) => facts.isBroken) ? file : undefined;
  }

  private build(name: string, file: SourceFile): Source {
    const { built } = this.job.state.part(SourceCache);
    const source = built.get(file) ?? sourceOf(name, file, this.setting);
    if (source.isSelfContained) built.set(file, source);
    return source;
  }
}
