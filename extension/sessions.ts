import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import * as vscode from 'vscode';
import type { CalvaSession } from '../protocol/messages/window';
import { within } from '../protocol/platform/time';
import { activeCalva, type SessionEvent, type SessionRow } from './calva';
import { openFolders, realPathOrSame } from './folders';

const RUNTIMES_MS = 2000;

/** Calva gives a URI, an absolute path or a relative one, which in a multi-root window starts with a folder's name. */
function resolveRoot(root: string | undefined): string | undefined {
  if (root === undefined) return undefined;
  if (/^[a-z][\w+.-]+:\//i.test(root)) return realPathOrSame(vscode.Uri.parse(root).fsPath);
  if (isAbsolute(root)) return realPathOrSame(root);
  const folders = openFolders();
  const named = folders.filter(({ name }) => folders.length > 1 && `${root}/`.startsWith(`${name}/`));
  const candidates =
    named.length > 0
      ? named.map(({ name, path }) => join(path, root.slice(name.length)))
      : folders.map(({ path }) => join(path, root));
  const [only, ...others] = candidates.filter((path) => existsSync(path));
  return only && others.length === 0 ? realPathOrSame(only) : undefined;
}

function currentRows(): SessionRow[] {
  const repl = activeCalva()?.repl;
  if (repl?.listSessions) return repl.listSessions();
  const replSessionKey = repl?.currentSessionKey();
  return replSessionKey ? [{ replSessionKey }] : [];
}

/** Calva's REPL sessions, and which REPL each key stands for over time. */
export class Sessions {
  private readonly epochs = new Map<string, number>();
  private lastEpoch = 0;
  private readonly roots = new Map<string, string | undefined>();
  private readonly removals = new vscode.EventEmitter<string>();
  readonly onDidRemove = this.removals.event;

  async list(withRuntimes: boolean): Promise<CalvaSession[]> {
    // Calva asks shadow-cljs for its runtimes, and that question waits behind a busy REPL.
    const asking = withRuntimes ? activeCalva()?.repl.listSessionsAndRuntimes?.() : undefined;
    const rows = asking && (await within(RUNTIMES_MS, asking, () => undefined).catch(() => undefined));
    return this.describe(rows ?? currentRows());
  }

  /** Also knows a session that has just ended, whose last output still belongs to its project. */
  rootOf(key: string): string | undefined {
    this.describe(currentRows());
    return this.roots.get(key);
  }

  notice({ type, sessionKey, previousSessionKey }: SessionEvent): void {
    if (!type.startsWith('session-')) return;
    for (const key of [sessionKey, previousSessionKey]) if (key) this.epochs.delete(key);
    if (type === 'session-removed' && sessionKey) this.removals.fire(sessionKey);
  }

  private describe(rows: SessionRow[]): CalvaSession[] {
    for (const key of this.epochs.keys()) {
      if (!rows.some(({ replSessionKey }) => replSessionKey === key)) this.epochs.delete(key);
    }
    return rows.map((row) => {
      const epoch = this.epochs.get(row.replSessionKey) ?? ++this.lastEpoch;
      const projectRoot = resolveRoot(row.projectRoot);
      this.epochs.set(row.replSessionKey, epoch);
      this.roots.set(row.replSessionKey, projectRoot);
      return { ...row, epoch, projectRoot };
    });
  }
}
