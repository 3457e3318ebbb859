// The daemon's picture of one window's Calva: which REPL each key stands for, and whose output is whose.
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Failure } from '../../protocol/failure';
import type { CalvaMessage, CalvaState, ListedSession } from '../../protocol/messages/calva';
import type { WindowFacts } from '../../protocol/messages/window';
import { innermost, isInside, realPathOrSame } from '../../protocol/platform/files';
import { isSpareFolder } from './spare-folder';

/** Starts the line that Calva shows for a load or a test run. */
export const ANNOUNCEMENT = ';; calva-bd: ';

type Folders = WindowFacts['folders'];

/** One of Calva's sessions, for as long as its key means the same REPL. */
export class CalvaConnection {
  /** Where the user last evaluated. */
  userNamespace = 'user';
  /** Calva gives this name to output that comes outside an evaluation. */
  lastWho?: string;
  private readonly ender = new AbortController();
  readonly ended = this.ender.signal;

  constructor(public session: ListedSession) {}

  get key(): string {
    return this.session.replSessionKey;
  }

  end(): void {
    this.ender.abort(new Failure(`The REPL '${this.key}' was disconnected, and the code may have run.`));
  }
}

function resolveRoot(root: string | undefined, folders: Folders): string | undefined {
  if (root === undefined) return undefined;
  // In a remote window the scheme is another, and the path the same.
  const uri = /^([a-z][\w+.-]+):(\/\/[^/]*)?(\/.*)/i.exec(root);
  if (uri) return realPathOrSame(fileURLToPath(uri[1] === 'file' ? root : `file://${uri[3]}`));
  if (isAbsolute(root)) return realPathOrSame(root);
  const named = folders.filter(({ name }) => folders.length > 1 && `${root}/`.startsWith(`${name}/`));
  const candidates =
    named.length > 0
      ? named.map(({ name = '', path }) => join(path, root.slice(name.length)))
      : folders.map(({ path }) => join(path, root));
  const [only, ...others] = candidates.filter((path) => existsSync(path));
  return only && others.length === 0 ? realPathOrSame(only) : undefined;
}

export class Calva {
  isDebugging = false;
  /** Called when the debugger stops at a breakpoint. */
  readonly pauseListeners = new Set<() => void>();
  /** It keeps those that have ended, whose last output still belongs to their project. */
  private readonly connections = new Map<string, CalvaConnection>();

  constructor(private readonly folders: () => Folders) {}

  get hasSessions(): boolean {
    return this.live().length > 0;
  }

  notice({ sessions, isDebugging, event }: CalvaState): void {
    const { type, sessionKey = '', previousSessionKey = '' } = event ?? {};
    if (type === 'session-added' || type === 'session-removed') this.connections.get(sessionKey)?.end();
    const renamed = type === 'session-renamed' && this.connections.get(previousSessionKey);
    if (renamed) {
      this.connections.delete(previousSessionKey);
      this.connections.set(sessionKey, renamed);
    }
    this.update(sessions);
    const hasPaused = isDebugging && !this.isDebugging;
    this.isDebugging = isDebugging;
    if (hasPaused) for (const listener of this.pauseListeners) listener();
  }

  /** Takes Calva's list of sessions, and gives their connections. */
  update(sessions: ListedSession[]): CalvaConnection[] {
    const current = sessions.map((row) => {
      const session = { ...row, projectRoot: resolveRoot(row.projectRoot, this.folders()) };
      const known = this.connections.get(session.replSessionKey);
      const isSame = known && !known.ended.aborted && known.session.projectRoot === session.projectRoot;
      return isSame ? Object.assign(known, { session }) : new CalvaConnection(session);
    });
    for (const connection of this.connections.values()) if (!current.includes(connection)) connection.end();
    for (const connection of current) this.connections.set(connection.key, connection);
    return current;
  }

  /** The folder that holds a session's root, or those inside that root. */
  foldersOf(projectRoot: string | undefined): string[] {
    const folders = this.folders().map(({ path }) => path);
    if (projectRoot === undefined) return folders.length === 1 ? folders : [];
    const holder = innermost(folders, projectRoot);
    return holder ? [holder] : folders.filter((folder) => isInside(projectRoot, folder) || isSpareFolder(folder));
  }

  /** Notes who evaluated where, and gives the folders whose logs get the message. */
  route({ category, who, ns, replSessionKey }: CalvaMessage): string[] {
    if (replSessionKey === undefined) return this.foldersOfUnkeyed(who);
    const connection = this.connections.get(replSessionKey);
    if (connection && who) connection.lastWho = who;
    if (connection && who === 'ui' && ns && category === 'evaluationResults') connection.userNamespace = ns;
    return this.foldersOf(connection?.session.projectRoot);
  }

  private live(): CalvaConnection[] {
    return [...this.connections.values()].filter(({ ended }) => !ended.aborted);
  }

  /** Background output names no session. Where it could be from either of two projects, it goes to neither. */
  private foldersOfUnkeyed(who: string | undefined): string[] {
    const live = this.live();
    if (live.length === 0) return this.folders().map(({ path }) => path);
    const ofWho = live.filter(({ lastWho }) => who && lastWho === who);
    const [first, ...others] = (ofWho.length > 0 ? ofWho : live).map(({ session }) =>
      this.foldersOf(session.projectRoot),
    );
    return first!.filter((folder) => others.every((folders) => folders.includes(folder)));
  }
}
