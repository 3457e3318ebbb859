// Asks a client for its MCP roots: the folders that it works in, wherever it has started its servers.
import { fileURLToPath } from 'node:url';
import { isInside, realPath } from '../../protocol/platform/files';
import { encode, type Message, tellClient } from './stdio';

const REQUEST_ID = 'calva-bd-roots';
const ANSWER_MS = 5000;

function pathsIn(result: unknown): string[] {
  const { roots } = (result ?? {}) as { roots?: unknown };
  return (Array.isArray(roots) ? roots : []).flatMap((root: { uri: string }) => {
    try {
      return [realPath(fileURLToPath(root.uri))];
    } catch {
      // It is on another machine, or no file at all.
      return [];
    }
  });
}

export class Roots {
  paths: string[] = [];
  private asked = 0;
  private patience?: NodeJS.Timeout;

  /** `onSettled` is called when the client has answered, or has had time enough. */
  constructor(private readonly onSettled: () => void) {
    this.awaitAnswer();
  }

  get isPending(): boolean {
    return this.patience !== undefined;
  }

  /** Whether the client has gone on to work elsewhere. */
  exclude(folder: string): boolean {
    return this.paths.length > 0 && !this.paths.some((root) => isInside(root, folder) || isInside(folder, root));
  }

  /** Whether the message was for the relay alone. */
  hear({ id, method, result }: Message): boolean {
    const hasChanged = method === 'notifications/roots/list_changed';
    if (hasChanged || method === 'notifications/initialized') {
      this.awaitAnswer();
      tellClient(encode({ id: `${REQUEST_ID}-${++this.asked}`, method: 'roots/list' }));
    }
    if (method !== undefined || !String(id).startsWith(REQUEST_ID)) return hasChanged;
    if (id === `${REQUEST_ID}-${this.asked}`) {
      this.paths = pathsIn(result);
      this.settle();
    }
    return true;
  }

  private awaitAnswer(): void {
    clearTimeout(this.patience);
    this.patience = setTimeout(() => this.settle(), ANSWER_MS);
  }

  private settle(): void {
    clearTimeout(this.patience);
    this.patience = undefined;
    this.onSettled();
  }
}
