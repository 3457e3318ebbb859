// A way to a REPL. Calva (calva/) and a direct nREPL connection (direct.ts) both provide it.
import type { Dialect } from '../dialects/dialect';
import type { Dictionary } from '../nrepl/bencode';
import type { Evaluation, Outcome, SourceText, Stream } from '../nrepl/evaluation';
import type { Lane } from '../nrepl/lanes';
import type { ReplState } from './state';

export interface Sender {
  /** Whose nREPL session to use, where callers have their own. */
  lane: Lane;
  who: string;
  /** Nothing is sent once this has fired. */
  signal: AbortSignal;
  targetRuntimeId?: number;
  /** `isLogged` when the route has put the text in the output log by itself. */
  onOutput(stream: Stream, text: string, isLogged: boolean): void;
  /** The code waits for the user, as at a breakpoint. */
  onPause(note: string): void;
}

export interface Repl {
  readonly route: 'calva' | 'nrepl';
  readonly state: ReplState;
  /** Undefined until a probe has told. */
  dialect: Dialect | undefined;
  /** Each lane has a thread and a `*1` of its own, so callers do not wait for each other. */
  readonly hasLanes: boolean;
  readonly canInterrupt: boolean;
  /** What the route puts in the output log by itself, of an agent's own code. */
  readonly logs: { code: boolean; results: boolean };
  evaluate(sender: Sender, evaluation: Evaluation): Promise<Outcome>;
  /** Undefined when the route cannot load exactly this text. */
  load(sender: Sender, file: SourceText, options: Dictionary): Promise<Outcome | undefined>;
  /** Shows the user one line about work that they will not see otherwise. */
  announce?(who: string, line: string): void;
  interrupt(lane: Lane): Promise<void>;
  /** The nREPL session behind a lane, where the route knows it. */
  sessionId(lane: Lane): string | undefined;
  /** A lane that is in use is closed when that ends; `force` gives up on its work. */
  releaseLanes(which: (lane: Lane) => boolean, force?: boolean): void;
  symbolInfo(symbol: string, ns: string): Promise<Record<string, unknown>>;
  clojureDocs(symbol: string): Promise<Record<string, unknown> | undefined>;
  /** Throws unless `targetRuntimeId` would be honoured. */
  requireRuntimeTargeting(): void;
}

/** A REPL as one folder's agents see it. */
export interface Session {
  key: string;
  /** A second key that also selects it. */
  alias?: string;
  /** It is chosen without its key only when no other fits. */
  isSecondary?: boolean;
  projectRoot: string;
  repl: Repl;
  details: Record<string, unknown>;
}
