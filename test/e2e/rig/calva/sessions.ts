import { pathToFileURL } from 'node:url';
import { host, since } from './host';
import { listeners } from './listeners';
import { openNrepl } from './nrepl';
import { writeChunk } from './output';
import { type Build, describeBuilds, selected } from './shadow';
import { Whos } from './who';

interface Connection {
  port: number;
  key: string;
  projectRoot: string;
  /** What `listSessions` gives in place of the root's URI. */
  reportedRoot?: string;
  replType?: 'clj' | 'cljs';
  builds?: Build[];
  /** False for a server without cider-nrepl, where Calva looks nothing up. */
  cider?: boolean;
}

export interface Session extends Connection {
  nrepl: Awaited<ReturnType<typeof openNrepl>>;
  whos: Whos;
  lastActivity?: number;
  isPaused?: boolean;
}

export const sessions = new Map<string, Session>();
const changes = listeners();
export const onSessionsChanged = changes.add;

export async function connect(connection: Connection) {
  const { port, key, builds, replType = builds ? 'cljs' : 'clj' } = connection;
  const whos = new Whos();
  const logBackground = ({ out, err }) => {
    if (out) writeChunk('otherOutput', out, { who: whos.last });
    if (err) writeChunk('otherErrorOutput', err, { who: whos.last });
  };
  const nrepl = await openNrepl(port, logBackground, () => {
    if (sessions.get(key)?.whos === whos) disconnect(key);
  });
  disconnect(key);
  sessions.set(key, { ...connection, replType, nrepl, whos });
  changes.fire({ type: 'connection-added', clientKey: `client-${key}` });
  changes.fire({ type: 'session-added', clientKey: `client-${key}`, sessionKey: key });
}

export function disconnect(key: string) {
  sessions.get(key)?.nrepl.close();
  if (!sessions.delete(key)) return;
  changes.fire({ type: 'session-removed', clientKey: `client-${key}`, sessionKey: key });
  changes.fire({ type: 'connection-removed', clientKey: `client-${key}` });
}

/** Follows the active editor, by project and then by file type. */
export function currentSessionKey() {
  const path = host.activePath();
  const replType = path.endsWith('.cljs') ? 'cljs' : 'clj';
  const all = [...sessions.values()];
  const near = all.filter(({ projectRoot }) => path.startsWith(`${projectRoot}/`));
  return (near.find((session) => session.replType === replType) ?? near[0] ?? all[0])?.key;
}

export const findSession = (key?: string) => sessions.get(key ?? currentSessionKey());

export function requireSession(key?: string) {
  if (sessions.size === 0) throw new Error('The REPL is not connected.');
  const session = findSession(key);
  if (!session) throw new Error(`Can't retrieve REPL session for session key: ${key}.`);
  return session;
}

const describe = ({ key, projectRoot, reportedRoot, lastActivity, replType, builds }: Session) => ({
  replSessionKey: key,
  projectRoot: reportedRoot ?? pathToFileURL(projectRoot).href,
  lastActivity,
  globs: [`**/*.${replType}`],
  currentRoutedTarget: key === currentSessionKey(),
  ...(since(592) && {
    replType,
    hasBuilds: Boolean(builds),
    supportsRuntimes: Boolean(builds),
    availableBuilds: builds?.map(({ buildId }) => buildId),
    currentlyConnectedCljsBuild: selected(builds).build,
    currentlyConnectedRuntimeId: selected(builds).runtimeId,
  }),
});

export const listSessions = () => [...sessions.values()].map(describe);

export const listSessionsAndRuntimes = () =>
  Promise.all(
    [...sessions.values()].map(async (session) => {
      if (!session.builds) return describe(session);
      // Calva asks shadow-cljs by evaluating, so the answer waits behind a busy REPL.
      await session.nrepl.send({ op: 'eval', code: 'nil' });
      return { ...describe(session), builds: session.builds.length ? describeBuilds(session.builds) : undefined };
    }),
  );
