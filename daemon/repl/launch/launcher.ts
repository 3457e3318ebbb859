import type { ReplKind } from '../../../protocol/messages/daemon';
import type { LaunchRequest, Recipe } from './recipe';

/** What became of a start, by the time that its caller must be answered. */
export interface Start {
  state: 'starting' | 'running' | 'ended';
  command?: string;
  /** Set when it listens on a port, which other users of the machine can reach too. */
  port?: number;
  problem?: string;
  /** The end of what the process has printed. */
  output?: string;
}

/** Starts REPLs for one caller in one folder. The daemon's lifecycle state owns them. */
export interface Launcher {
  /** The REPLs that the daemon has started here, and that have not ended. */
  own(): { recipe: Recipe; isStarting: boolean }[];
  /** Ends the daemon's own REPL of that kind first, if there is one. */
  start(wish: LaunchRequest): Promise<ReplKind>;
  awaitStart(kind: ReplKind, progress: (message: string) => void): Promise<Start>;
}
