import type { ReplKind } from '../../protocol/messages/daemon';
import type { WindowFacts } from '../../protocol/messages/window';
import { DEFAULT_SETTINGS, type Settings } from '../../protocol/settings';
import type { Address } from '../repl/launch/process';
import type { Recipe } from '../repl/launch/recipe';

/** What a folder keeps across restarts. */
export interface Remembered {
  up?: { repls?: Recipe[] };
  /** The user's last command about its MCP server. */
  choice?: 'started' | 'stopped';
  /** The port that it got, when the setting was `asked`. */
  last?: { asked: number; port: number };
  windowSettings?: Partial<Settings>;
}

export type ServerState =
  | { state: 'off' }
  | { state: 'starting' }
  | { state: 'listening'; port: number; problem?: string }
  | { state: 'failed'; problem: string };

/** A REPL that the daemon has started. */
export type Launch =
  { state: 'starting' } | { state: 'running'; address: Address } | { state: 'ended'; problem: string };

export interface Folder {
  server: ServerState;
  launches: Partial<Record<ReplKind, Launch>>;
  /** Looked up only when a window would start the server by itself. */
  hasClojure?: boolean;
  fileSettings: Partial<Settings>;
  /** The settings in force. */
  settings: Settings;
}

export interface Client {
  folder: string;
  name: string;
  pid: number;
}

type Table<T> = Readonly<Record<string, T>>;

export interface Db {
  phase: 'serving' | 'retiring' | 'leaving';
  windows: Table<WindowFacts>;
  /** Folders in use, by real path. */
  folders: Table<Folder>;
  remembered: Table<Remembered>;
  userSettings: Partial<Settings>;
  clients: Table<Client>;
}

/** The part that outlives the daemon. */
export type Stored = Pick<Db, 'remembered' | 'userSettings'>;

export const emptyDb: Db = {
  phase: 'serving',
  windows: {},
  folders: {},
  remembered: {},
  userSettings: {},
  clients: {},
};

export const newFolder: Folder = {
  server: { state: 'off' },
  launches: {},
  fileSettings: {},
  settings: DEFAULT_SETTINGS,
};

export const without = <T>(table: Table<T>, key: string): Table<T> =>
  Object.fromEntries(Object.entries(table).filter(([other]) => other !== key));

export const withFolder = (db: Db, path: string, change: Partial<Folder>): Db => ({
  ...db,
  folders: { ...db.folders, [path]: { ...(db.folders[path] ?? newFolder), ...change } },
});

export const remembering = (db: Db, path: string, change: Remembered): Db => ({
  ...db,
  remembered: { ...db.remembered, [path]: { ...db.remembered[path], ...change } },
});

export const foldersOf = (window: WindowFacts | undefined): string[] => window?.folders.map(({ path }) => path) ?? [];

/** The ids of the windows that have the folder open, the one focused last first. */
export const windowsOf = (db: Db, folder: string): string[] =>
  Object.entries(db.windows)
    .filter(([, window]) => foldersOf(window).includes(folder))
    .sort(([, a], [, b]) => b.focusedAt - a.focusedAt)
    .map(([id]) => id);

export const clientsOf = (db: Db, folder: string): Client[] =>
  Object.values(db.clients).filter((client) => client.folder === folder);

export const isHeld = (db: Db, folder: string): boolean =>
  Boolean(db.remembered[folder]?.up) || windowsOf(db, folder).length > 0 || clientsOf(db, folder).length > 0;

export function portOf(db: Db, folder: string): number | undefined {
  const server = db.folders[folder]?.server;
  return server?.state === 'listening' ? server.port : undefined;
}
