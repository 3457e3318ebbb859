// The sources of a project's dependencies. A file is analysed when it is first asked for.
import { posix } from 'node:path';
import { analyseFile } from '../../clojure/analysis/analyse';
import { pathOfNamespace } from '../../clojure/analysis/names';
import { isKondoFile } from './kondo-config';
import { type Library, openLibrary } from './library';
import { NOT_ON_DISK, type SourceFile, sourceFile } from './source-file';

const ENDINGS = ['.clj', '.cljc', '.cljs', '.bb'];

export class Dependencies {
  private readonly analysed = new Map<string, SourceFile | undefined>();

  constructor(readonly libraries: readonly Library[] = []) {}

  /** Those of `entries`. It is this object if they are the same, and opens only those that are new. */
  async of(entries: string[]): Promise<Dependencies> {
    const known = new Map(this.libraries.map((library) => [library.path, library]));
    const libraries: Library[] = [];
    for (const entry of entries) {
      const library = known.get(entry) ?? (await openLibrary(entry));
      if (library) libraries.push(library);
    }
    const isSame = libraries.length === known.size && libraries.every((library, i) => library === this.libraries[i]);
    return isSame ? this : new Dependencies(libraries);
  }

  has(namespace: string, classPath?: string[]): boolean {
    const stem = pathOfNamespace(namespace);
    return this.libraries.some(
      ({ path, names }) => ENDINGS.some((ending) => names.has(stem + ending)) && (classPath?.includes(path) ?? true),
    );
  }

  /** The file that the class path gives for a name such as `clojure/string.clj`. */
  named(name: string): SourceFile | undefined {
    const library = this.libraries.find(({ names }) => names.has(name));
    return library && this.fileIn(library, name);
  }

  /** A namespace's file for each platform, and then the parts that they `load`. */
  filesOf(namespace: string): SourceFile[] {
    const names = new Set(ENDINGS.map((ending) => pathOfNamespace(namespace) + ending));
    const files: SourceFile[] = [];
    for (const name of names) {
      const file = this.named(name);
      if (!file) continue;
      files.push(file);
      for (const { path } of file.analyses.flatMap(({ loads }) => loads)) {
        const stem = path.startsWith('/') ? path.slice(1) : posix.join(posix.dirname(name), path);
        names.add(`${stem}.clj`).add(`${stem}.cljc`);
      }
    }
    return files;
  }

  fileIn(library: Library, name: string): SourceFile | undefined {
    const path = library.pathOf(name);
    if (!this.analysed.has(path)) {
      const text = library.names.has(name) && !isKondoFile(name) ? library.read([name]).get(name) : undefined;
      const file = text === undefined ? undefined : sourceFile({ ...NOT_ON_DISK, path, text }, analyseFile(name, text));
      this.analysed.set(path, file);
    }
    return this.analysed.get(path);
  }
}
