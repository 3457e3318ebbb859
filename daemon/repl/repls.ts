// Which REPLs a folder has, and which of them a call means.
import { extname } from 'node:path';
import { Failure } from '../../protocol/failure';
import { innermost } from '../../protocol/platform/files';
import { type CalvaSession, ListSessions } from '../../protocol/messages/window';
import { foldersOf, windowsOf } from '../app/db';
import type { Runtime } from '../app/runtime';
import { calvaRepl, foldersOfSession } from './routes/calva';
import type { Found } from './routes/discovery';
import type { Dialect, Session } from './routes/repl';

export interface Listing {
  /** Look for new subprojects first. */
  fresh?: boolean;
  withRuntimes?: boolean;
}

async function calvaSessions(runtime: Runtime, folder: string, withRuntimes: boolean): Promise<Session[]> {
  const { db } = runtime.store;
  const ofWindow = async (id: string): Promise<Session[]> => {
    const [window, facts] = [runtime.windows.get(id)!, db.windows[id]!];
    const rows: CalvaSession[] = await window.ask(ListSessions, { withRuntimes });
    return rows
      .filter(({ projectRoot }) => foldersOfSession(foldersOf(facts), projectRoot).includes(folder))
      .map((row) => ({
        key: row.replSessionKey,
        projectRoot: row.projectRoot ?? folder,
        repl: calvaRepl(window, row, facts.calvaVersion),
        details: { ...row, epoch: undefined },
      }));
  };
  // The window focused last wins. If it does not answer, running the code elsewhere would be a guess.
  for (const id of windowsOf(db, folder).filter((other) => db.windows[other]!.calvaVersion)) {
    const sessions = runtime.windows.has(id) ? await ofWindow(id) : [];
    if (sessions.length > 0) return sessions;
  }
  return [];
}

export async function listSessions(runtime: Runtime, folder: string, listing: Listing = {}): Promise<Found> {
  const sessions = await calvaSessions(runtime, folder, listing.withRuntimes ?? false);
  if (sessions.length > 0) return { sessions, problems: [] };
  const { direct } = runtime.workspace(folder);
  const db = await runtime.store.until(({ folders }) => folders[folder]?.nbb.state !== 'starting');
  const nbb = db.folders[folder]?.nbb;
  const found = await direct.find(nbb?.state === 'running' ? nbb.port : undefined, listing.fresh ?? false);
  if (nbb?.state === 'failed') found.problems.push(nbb.problem);
  return found;
}

export const EXTENSIONS: Record<Dialect, string[]> = {
  clj: ['.clj', '.cljc'],
  bb: ['.bb', '.clj', '.cljc'],
  nbb: ['.cljs', '.cljc'],
  cljs: ['.cljs', '.cljc'],
};

function suiting(sessions: Session[], path: string): Session[] {
  const narrow = (list: Session[], fits: (session: Session) => boolean): Session[] =>
    list.some(fits) ? list.filter(fits) : list;
  const ofLanguage = narrow(sessions, ({ repl }) => EXTENSIONS[repl.dialect ?? 'clj'].includes(extname(path)));
  const root = innermost(
    ofLanguage.map(({ projectRoot }) => projectRoot),
    path,
  );
  return narrow(ofLanguage, ({ projectRoot }) => projectRoot === root);
}

export const START_A_REPL =
  'Connect Calva, start an nREPL server that writes .nrepl-port in the project, or run `calva-bd up --nbb`.';

export const withKey = (sessions: Session[], key: string): Session[] =>
  sessions.some((session) => session.key === key)
    ? sessions.filter((session) => session.key === key)
    : sessions.filter(({ alias }) => alias === key);

export async function chooseSession(runtime: Runtime, folder: string, key?: string, path?: string): Promise<Session> {
  const fitting = ({ sessions }: Found): Session[] =>
    key ? withKey(sessions, key) : path ? suiting(sessions, path) : sessions;
  let found = await listSessions(runtime, folder);
  if (fitting(found).length === 0) found = await listSessions(runtime, folder, { fresh: true });
  const [session, rival] = fitting(found);
  if (session && !rival) return session;
  const problems = found.problems.map((problem) => ` ${problem}`).join('');
  if (found.sessions.length === 0) throw new Failure(`No REPL is connected for ${folder}.${problems}`, START_A_REPL);
  const keys = found.sessions.map((other) => other.key).join(', ');
  throw new Failure(
    (rival ? 'More than one REPL session fits.' : `There is no REPL session ${key}.`) + problems,
    `Set replSessionKey to one of: ${keys}.`,
    {
      'available-sessions': found.sessions.map((other) => ({
        'session-key': other.key,
        'project-root': other.projectRoot,
      })),
    },
  );
}
