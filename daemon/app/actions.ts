import type { NbbProgram } from '../../protocol/messages/daemon';
import type { LogLevel, SettingName, Settings } from '../../protocol/settings';
import type { WindowFacts } from '../../protocol/messages/window';
import { type Outcome, Placeholder } from './store';
import type { Db, Stored } from './db';

export type Departure = 'idle' | 'signal' | 'stop' | 'restart' | 'upgrade';

export type DaemonAction =
  | { type: 'daemon/started'; stored: Stored }
  | { type: 'daemon/review' }
  | { type: 'daemon/idle' }
  | { type: 'daemon/retire' }
  | { type: 'daemon/leave'; why: Departure };

export type WindowAction =
  { type: 'window/announced'; id: string; facts: WindowFacts } | { type: 'window/closed'; id: string };

export type ClientAction =
  | { type: 'client/joined'; id: string; folder: string; pid: number }
  | { type: 'client/named'; id: string; name: string }
  | { type: 'client/left'; id: string };

export type FolderAction =
  | { type: 'folder/review'; folder: string }
  | { type: 'folder/settings-read'; folder: string; settings: Partial<Settings> }
  | { type: 'folder/up'; folder: string; nbb?: NbbProgram }
  | { type: 'folder/down'; folder: string }
  | { type: 'folder/idle'; folder: string }
  | { type: 'folder/nbb-started'; folder: string; pid: number; port: number }
  | { type: 'folder/nbb-ended'; folder: string; problem: string };

export type ServerAction =
  | { type: 'server/review'; folder: string; asked: number }
  | { type: 'server/chosen'; folder: string; on: boolean }
  | { type: 'server/listening'; folder: string; asked: number; port: number; problem?: string }
  | { type: 'server/failed'; folder: string; problem: string };

export type Action = DaemonAction | WindowAction | ClientAction | FolderAction | ServerAction;

export type Effect =
  /** Resolves once no call has run for the idle time, or `atOnce`. A later wait of the same name replaces it. */
  | { type: 'await-idle'; name: string; folder?: string; atOnce?: boolean }
  | { type: 'save-state' }
  | { type: 'set-log-level'; level: LogLevel }
  | { type: 'exit'; why: Departure }
  | { type: 'open-folder'; folder: string }
  | { type: 'release-folder'; folder: string }
  | { type: 'release-caller'; callerId: string }
  /** Resolves to `[port, problem with the port file]`. */
  | { type: 'listen'; folder: string; ports: number[] }
  | { type: 'stop-listening'; folder: string }
  | { type: 'remove-port-file'; folder: string; port: number }
  | { type: 'announce-lists'; folder: string }
  | { type: 'tell-windows'; folder: string }
  /** Resolves to `[pid, port]`. */
  | { type: 'start-nbb'; folder: string; program: NbbProgram }
  /** Resolves to the reason when that nbb ends by itself. */
  | { type: 'await-nbb-end'; folder: string }
  | { type: 'stop-nbb'; folder: string };

export type Step = Outcome<Db, Action, Effect>;

export const setting = (folder: string, name: SettingName): Placeholder =>
  new Placeholder({ from: 'setting', folder, name });

export const review = (folder: string): Action => ({ type: 'folder/review', folder });
