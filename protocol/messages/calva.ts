// Calva's API as a window passes it on. The window calls and forwards; what anything means is the daemon's business.
import { NotificationType } from 'vscode-jsonrpc/node';
import { type OutputMessage, request } from './daemon';

export interface CalvaRuntime {
  runtimeId: number;
  description?: string;
  host?: string;
  lastActivity?: number;
}

export interface ListedSession {
  replSessionKey: string;
  /** A URI, an absolute path or a relative one, which in a multi-root window starts with a folder's name. */
  projectRoot?: string;
  replType?: string;
  supportsRuntimes?: boolean;
  currentlyConnectedCljsBuild?: string;
  currentlyConnectedRuntimeId?: number;
  builds?: { buildId: string; runtimes?: CalvaRuntime[] }[];
}

export interface SessionEvent {
  type: string;
  sessionKey?: string;
  previousSessionKey?: string;
}

export interface CalvaState {
  sessions: ListedSession[];
  /** Calva's debugger has stopped at a breakpoint. */
  isDebugging: boolean;
  /** What changed, from a Calva that tells. */
  event?: SessionEvent;
}

export interface CalvaEvaluation {
  /** Names what it prints. */
  evaluation: string;
  sessionKey: string;
  code: string;
  ns: string;
  /** Without it Calva does not show the code. */
  who?: string;
  description?: string;
  targetRuntimeId?: number;
  /** Keeps what it prints out of Calva's output. */
  hidesOutput?: boolean;
  /** Calva lays these over its nREPL message. */
  nReplOptions: Record<string, unknown>;
}

export interface CalvaResult {
  result: string;
  ns?: string;
  error?: string;
  otherWhosSinceLast?: string[];
  shadowBuild?: string;
  shadowRuntimeId?: number;
}

export type CalvaMessage = Omit<OutputMessage, 'category'> & { category: OutputMessage['category'] | 'clojureCode' };

export interface Chunk {
  evaluation: string;
  stream: 'stdout' | 'stderr';
  text: string;
}

export interface OutputBatch {
  /** What Calva has logged. */
  messages: CalvaMessage[];
  /** What evaluations in flight have printed. */
  chunks: Chunk[];
  /** How many messages were dropped before these. */
  dropped?: number;
}

export const CalvaChanged = new NotificationType<CalvaState>('calva/changed');
export const OutputLogged = new NotificationType<OutputBatch>('window/output');

export const ListSessions = request<object, ListedSession[]>('calva/listSessions');
/** Null from a Calva that knows no runtimes. */
export const ListRuntimes = request<object, ListedSession[] | null>('calva/listRuntimes');
export const Evaluate = request<CalvaEvaluation, CalvaResult>('calva/evaluate');
/** These two give null when Calva is too old to look anything up, or finds no entry. */
export const SymbolInfo = request<{ symbol: string; sessionKey: string; ns: string }, Record<string, unknown> | null>(
  'calva/symbolInfo',
);
export const ClojureDocs = request<{ symbol: string }, Record<string, unknown> | null>('calva/clojureDocs');
