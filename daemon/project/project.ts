// One folder's files, as tools and engines see them.
import { existsSync } from 'node:fs';
import { isInside, realPathOrSame } from '../../protocol/platform/files';
import type { Window } from '../editor/window';
import { displayPath, resolveFile, type Scope } from './access';
import { type Document, readDocument, requireText, unsavedTexts } from './documents';
import { unignoredPaths } from './files/survey';
import { Indexer } from './model/indexer';
import type { ProjectIndex } from './model/project-index';

const INDEX_IDLE_MS = 30 * 60_000;

export interface IndexOptions {
  /** The directories and jars of the folder's REPLs. Those that were given before stand, unless this has a new one. */
  classPath?: string[];
  /** Told how far a long refresh has come. */
  progress?: (message: string) => void;
}

/** What a project needs to know of the daemon around it. Both answers change as windows come and go. */
export interface ProjectHost {
  scope(): Scope;
  /** All windows, the one focused last first. */
  windows(): Window[];
}

export class Project {
  readonly openedAt = Date.now();
  private indexer?: Indexer;
  private classPath = { given: new Set<string>(), entries: [] as string[] };
  private lastRefresh: Promise<unknown> = Promise.resolve();
  private readonly waiting = new Set<IndexOptions>();
  private idleTimer?: NodeJS.Timeout;

  constructor(
    readonly folder: string,
    private readonly host: ProjectHost,
  ) {}

  /** The real path of a Clojure file that tools may use. It need not exist. */
  resolve(filePath: string): string {
    return resolveFile(this.host.scope(), filePath);
  }

  /** Whether this names an existing file that tools may use. */
  has(filePath: string): boolean {
    try {
      return existsSync(this.resolve(filePath));
    } catch {
      return false;
    }
  }

  /**
   * Whether a file of the index may be quoted. A build file or a link can bring in sources from anywhere, and a cloned
   * project must not widen access; but what a REPL has on its class path is a dependency, and may be read.
   */
  mayShow(path: string): boolean {
    const isOnClassPath = (entry: string): boolean => isInside(entry, path) || path.startsWith(`${entry}:`);
    return isInside(this.folder, path) || this.classPath.entries.some(isOnClassPath) || this.has(path);
  }

  display(path: string): string {
    return displayPath(this.folder, path);
  }

  /** The document at a real path. */
  document(path: string): Promise<Document> {
    return readDocument(this.host.windows(), path);
  }

  /** The Clojure file that a call names, which must exist. */
  async read(filePath: string): Promise<Document & { text: string }> {
    const document = await this.document(this.resolve(filePath));
    return { ...document, text: requireText(document, this.folder) };
  }

  /** The project as it is now: with every write that has finished, and with unsaved buffers. */
  index(options: IndexOptions = {}): Promise<ProjectIndex> {
    const { classPath: given = [] } = options;
    // A test run gives one REPL's, and a search those of all. Taking turns would rebuild the layout each time.
    if (given.some((entry) => !this.classPath.given.has(entry))) {
      this.classPath = { given: new Set(given), entries: [...new Set(given.map(realPathOrSame))] };
    }
    const classPath = this.classPath.entries;
    this.waiting.add(options);
    const refreshed = this.lastRefresh.then(() => this.refresh(classPath)).finally(() => this.waiting.delete(options));
    this.lastRefresh = refreshed.catch(() => undefined);
    return refreshed;
  }

  /** Every file of the folder that git does not ignore, whatever is in it. It walks the folder anew. */
  allPaths(): Promise<string[]> {
    return unignoredPaths(this.folder);
  }

  /** Drops the index. */
  close(): void {
    clearTimeout(this.idleTimer);
    this.lastRefresh = this.lastRefresh.then(() => this.dropIndex());
  }

  private async refresh(classPath: string[]): Promise<ProjectIndex> {
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.close(), INDEX_IDLE_MS).unref();
    const indexer = (this.indexer ??= new Indexer(this.folder));
    const isOurs = (path: string): boolean => isInside(this.folder, path) || indexer.current.file(path) !== undefined;
    const progress = (message: string): void => this.waiting.forEach((caller) => caller.progress?.(message));
    const countOpen = (): number =>
      this.host.windows().flatMap(({ documents }) => [...documents].filter(isOurs)).length;
    const open = countOpen();
    const unsaved = await unsavedTexts(this.host.windows(), isOurs);
    const index = await indexer.refresh({ unsaved, classPath, progress }).catch((error: unknown) => {
      this.dropIndex();
      throw error;
    });
    // The refresh may have brought in a file from outside the folder that a window has open.
    return countOpen() > open ? this.refresh(classPath) : index;
  }

  private dropIndex(): void {
    this.indexer?.close();
    this.indexer = undefined;
  }
}
