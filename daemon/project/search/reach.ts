// Which files a search looks into.
import { basename, resolve } from 'node:path';
import { Failure } from '../../../protocol/failure';
import { isInside, realPathOrSame } from '../../../protocol/platform/files';
import { nativePath } from '../../../protocol/platform/os';
import { analysing } from '../../clojure/analysis/analyse';
import type { Slices } from '../../support/slices';
import { fileInIndex } from '../locations';
import type { Library } from '../model/library';
import type { ProjectIndex } from '../model/project-index';
import { NOT_ON_DISK, type SourceFile, sourceFile } from '../model/source-file';
import type { Project } from '../project';

export interface Searched {
  path: string;
  text: string;
}

export class Reach {
  /** Undefined for the whole project. */
  private readonly places?: string[];
  private readonly libraries: Library[] = [];
  private readonly dependencyFiles: SourceFile[] = [];

  /** Each of `paths` is a file, directory or namespace, or a dependency by its path or the start of its jar's name. */
  constructor(
    private readonly project: Project,
    private readonly index: ProjectIndex,
    private readonly slices: Slices,
    { paths, dependencies }: { paths?: string[]; dependencies?: boolean },
  ) {
    this.places = paths?.flatMap((written) => this.placesOf(written));
    if (!dependencies) return;
    if (index.dependencies.libraries.length === 0) {
      throw new Failure(
        "Dependencies are found on a REPL's class path, and no REPL has given one.",
        'Call clojure_start_repl.',
      );
    }
    this.libraries = [...index.dependencies.libraries];
  }

  get isWholeProject(): boolean {
    return this.places === undefined;
  }

  covers(path: string): boolean {
    return this.places?.some((place) => isInside(place, path)) ?? true;
  }

  /** The files that have one of the texts: the project's code, its EDN, and then the dependencies that were asked for. */
  async *having(clues: string[]): AsyncGenerator<Searched> {
    const { index, slices } = this;
    const hasClue = (text: string): boolean => clues.some((clue) => text.includes(clue));
    for (const file of index.files) {
      if (slices.isOver) await slices.next();
      if (this.covers(file.path) && this.project.mayShow(file.path) && hasClue(file.text)) yield file;
    }
    for (const path of [...index.parts.dataPaths].filter((one) => this.covers(one)).sort()) {
      if (slices.isOver) await slices.next();
      const content = (await this.project.document(path).catch(() => undefined))?.text;
      if (content && hasClue(content)) yield { path, text: content };
    }
    yield* this.dependencyFiles.filter((file) => hasClue(file.text));
    for (const library of this.libraries.filter(({ names }) => names.size > 0)) {
      if (slices.isOver) await slices.next();
      for (const [name, content] of library.read([...library.names])) {
        if (hasClue(content)) yield { path: library.pathOf(name), text: content };
      }
    }
  }

  async analysed(file: Searched | SourceFile): Promise<SourceFile> {
    if ('analyses' in file) return file;
    return sourceFile({ ...NOT_ON_DISK, ...file }, await this.slices.run(analysing(file.path, file.text)));
  }

  private placesOf(written: string): string[] {
    const { index, project } = this;
    const place = realPathOrSame(resolve(project.folder, nativePath(written)));
    const isBelow = (path: string): boolean => isInside(place, path);
    if (index.files.some(({ path }) => isBelow(path)) || [...index.parts.dataPaths].some(isBelow)) return [place];
    const ofNamespace = index.filesOf(written);
    if (ofNamespace.length > 0) return ofNamespace.map(({ path }) => path);
    const files = [fileInIndex(index, written) ?? [], index.dependencies.filesOf(written)].flat();
    const libraries = index.dependencies.libraries.filter(
      ({ path }) => isBelow(path) || basename(path).startsWith(written),
    );
    if (files.length + libraries.length === 0) {
      throw new Failure(
        `The project has no Clojure file in ${written}, and no namespace or dependency of that name.`,
        `Paths are absolute or relative to ${project.folder}. Files that git ignores are searched only in source roots.`,
      );
    }
    if (files.length > 0) this.dependencyFiles.push(...files.filter(({ path }) => project.mayShow(path)));
    else this.libraries.push(...libraries);
    return [];
  }
}
