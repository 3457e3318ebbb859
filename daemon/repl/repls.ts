// Which REPLs a folder has, and which of them a call means.
import { extname } from 'node:path';
import { Failure } from '../../protocol/failure';
import type { OutputMessage } from '../../protocol/messages/daemon';
import { innermost } from '../../protocol/platform/files';
import { within } from '../../protocol/platform/time';
import type { Window } from '../editor/window';
import type { Project } from '../project/project';
import type { Dialect } from './dialects/dialect';
import { JVM } from './dialects/jvm';
import { ReplMemory } from './memory';
import { calvaSessions } from './routes/calva/sessions';
import { DirectRepls, type Found } from './routes/discovery';
import { classPathOf, ReplPaths } from './routes/paths';
import type { Session } from './routes/repl';

export interface Listing {
  /** Look for new subprojects first. */
  fresh?: boolean;
  withRuntimes?: boolean;
}

/** A REPL that the daemon has started for the folder, or why that one is gone. */
export interface Launched {
  endpoint?: number | string;
  problem?: string;
}

/** What a folder's REPLs need to know of the daemon around them. */
export interface ReplHost {
  /** The windows that have Calva and the folder open, the one focused last first. */
  calvaWindows(): Window[];
  launched(): Promise<Launched[]>;
}

export interface ClassPath {
  projectRoot: string;
  platform: Dialect['platform'];
  /** Folders and jars, as absolute paths of this machine. */
  entries: string[];
}

const CLASS_PATH_MS = 1000;

/** Those that pass, or all if none does. */
const preferring = (sessions: Session[], passes: (session: Session) => boolean): Session[] =>
  sessions.some(passes) ? sessions.filter(passes) : sessions;

function suiting(sessions: Session[], path: string): Session[] {
  const ofLanguage = preferring(sessions, ({ repl }) => (repl.dialect ?? JVM).extensions.includes(extname(path)));
  const root = innermost(
    ofLanguage.map(({ projectRoot }) => projectRoot),
    path,
  );
  return preferring(ofLanguage, ({ projectRoot }) => projectRoot === root);
}

export const START_A_REPL =
  'Call clojure_start_repl, or have the user connect Calva or start an nREPL server that writes .nrepl-port.';

export const withKey = (sessions: Session[], key: string): Session[] =>
  sessions.some((session) => session.key === key)
    ? sessions.filter((session) => session.key === key)
    : sessions.filter(({ alias }) => alias === key);

const isClojureScript = ({ repl }: Session): boolean => repl.dialect?.platform === 'cljs';

/** A remedy and its details. */
const offer = (sessions: Session[]): [string, Record<string, unknown>] => [
  `Set replSessionKey to one of: ${sessions.map(({ key }) => key).join(', ')}.`,
  {
    'available-sessions': sessions.map(({ key, projectRoot }) => ({ 'session-key': key, 'project-root': projectRoot })),
  },
];

export class SeveralSessions extends Failure {
  constructor(
    readonly sessions: Session[],
    problems: string,
  ) {
    super(`More than one REPL session fits.${problems}`, ...offer(sessions));
  }
}

export class Repls {
  readonly folder: string;
  readonly memory: ReplMemory;
  private readonly direct: DirectRepls;

  constructor(
    project: Project,
    private readonly host: ReplHost,
    private readonly onOutput: (message: OutputMessage) => void,
  ) {
    this.folder = project.folder;
    this.memory = new ReplMemory(project.folder);
    this.direct = new DirectRepls(project.folder, this.memory, onOutput);
    for (const { who, key, what } of this.memory.takeUnfinished()) {
      const text = `The daemon stopped while this was running, so no result will come: ${what}`;
      onOutput({ category: 'otherErrorOutput', text, who, replSessionKey: key });
    }
  }

  async list(listing: Listing = {}): Promise<Found> {
    // The window focused last wins. If it does not answer, running the code elsewhere would be a guess.
    for (const window of this.host.calvaWindows()) {
      const sessions = await calvaSessions(window, {
        folder: this.folder,
        withRuntimes: listing.withRuntimes ?? false,
        directRepls: () => this.direct.reachable(),
        onOutput: this.onOutput,
      });
      if (sessions.length > 0) return { sessions, problems: [] };
    }
    const launched = await this.host.launched();
    const endpoints = launched.flatMap(({ endpoint }) => endpoint ?? []);
    const found = await this.direct.find(endpoints, listing.fresh ?? false);
    found.problems.push(...launched.flatMap(({ problem }) => problem ?? []));
    return found;
  }

  /** The one session that has this key, or else that suits this file. */
  async choose(key?: string, path?: string): Promise<Session> {
    const fitting = ({ sessions }: Found): Session[] =>
      key ? withKey(sessions, key) : preferring(path ? suiting(sessions, path) : sessions, (one) => !one.isSecondary);
    let found = await this.list();
    if (fitting(found).length === 0) found = await this.list({ fresh: true });
    const [session, rival] = fitting(found);
    if (session && !rival) return session;
    const problems = found.problems.map((problem) => ` ${problem}`).join('');
    if (found.sessions.length === 0)
      throw new Failure(`No REPL is connected for ${this.folder}.${problems}`, START_A_REPL);
    if (rival) throw new SeveralSessions(fitting(found), problems);
    throw new Failure(`There is no REPL session ${key}.${problems}`, ...offer(found.sessions));
  }

  /** As `choose`, but a `.cljc` file is for both a Clojure and a ClojureScript REPL. */
  async chooseAll(key?: string, path?: string): Promise<Session[]> {
    try {
      return [await this.choose(key, path)];
    } catch (error) {
      if (!(error instanceof SeveralSessions) || !path?.endsWith('.cljc')) throw error;
      const { sessions } = error;
      if (sessions.length !== 2 || sessions.filter(isClojureScript).length !== 1) throw error;
      return sessions;
    }
  }

  /** As far as the REPLs have told. It evaluates nothing in a session, and never fails. */
  async classPaths(): Promise<ClassPath[]> {
    const found = await within(CLASS_PATH_MS, this.list(), () => undefined).catch(() => undefined);
    return (found?.sessions ?? []).flatMap(({ projectRoot, repl: { dialect, state } }) => {
      const entries = classPathOf(state.surroundings, new ReplPaths(projectRoot, state.surroundings));
      return dialect && entries.length > 0 ? [{ projectRoot, platform: dialect.platform, entries }] : [];
    });
  }

  /** Closes the sessions of a caller that has left. */
  release(callerId: string): void {
    for (const repl of this.direct.all()) repl.releaseLanes(({ actor }) => actor.callerId === callerId);
  }

  async close(): Promise<void> {
    this.memory.close();
    await Promise.all(this.direct.all().map((repl) => repl.close()));
  }
}
