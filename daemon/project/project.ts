// One folder's files, as tools and engines see them.
import type { Window } from '../editor/window';
import { displayPath, resolveFile, type Scope } from './access';
import { type Document, readDocument, requireText } from './documents';

/** What a project needs to know of the daemon around it. Both answers change as windows come and go. */
export interface ProjectHost {
  scope(): Scope;
  /** All windows, the one focused last first. */
  windows(): Window[];
}

export class Project {
  readonly openedAt = Date.now();

  constructor(
    readonly folder: string,
    private readonly host: ProjectHost,
  ) {}

  /** The real path of a Clojure file that tools may use. It need not exist. */
  resolve(filePath: string): string {
    return resolveFile(this.host.scope(), filePath);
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
}
