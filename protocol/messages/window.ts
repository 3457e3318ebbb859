// What passes between the daemon and an editor window. Every path is a real path.
import { NotificationType } from 'vscode-jsonrpc/node';
import type { Settings } from '../settings';
import { type OutputMessage, request } from './daemon';

export interface WindowFacts {
  name: string;
  pid: number;
  focusedAt: number;
  calvaVersion?: string;
  /** The user's own level, for folders that no window has open. */
  userSettings: Partial<Settings>;
  folders: { path: string; settings: Partial<Settings> }[];
}

export interface OutputBatch {
  messages: OutputMessage[];
  /** The project root of each session key. */
  roots: Record<string, string | undefined>;
  /** What evaluations in flight have printed. */
  chunks: { evaluation: number; stream: 'stdout' | 'stderr'; text: string }[];
}

export const Announce = request<WindowFacts, null>('window/announce');
export const SetServer = request<{ folder: string; on: boolean }, { port?: number }>('window/setServer');
export const DocumentsOpen = new NotificationType<{ paths: string[] }>('window/documents');
export const OutputLogged = new NotificationType<OutputBatch>('window/output');
export const ServerChanged = new NotificationType<{ folder: string; port?: number }>('window/serverChanged');

export interface CalvaRuntime {
  runtimeId: number;
  description?: string;
  host?: string;
  lastActivity?: number;
}

export interface CalvaSession {
  replSessionKey: string;
  /** Changes when the key comes to mean another REPL. */
  epoch: number;
  projectRoot?: string;
  replType?: string;
  supportsRuntimes?: boolean;
  builds?: { buildId: string; runtimes?: CalvaRuntime[] }[];
}

export interface CalvaEvaluation {
  evaluation: number;
  sessionKey: string;
  code: string;
  ns: string;
  who: string;
  description?: string;
  targetRuntimeId?: number;
  stdin?: string;
  /** The daemon's own question, which the user has no reason to see. */
  quiet?: boolean;
  nReplOptions: Record<string, unknown>;
}

export interface CalvaResult {
  result: string;
  ns?: string;
  error?: string;
  /** How many lines of `stdin` the code read. */
  stdinLines?: number;
  otherWhosSinceLast?: string[];
  shadowBuild?: string;
  shadowRuntimeId?: number;
}

export interface CalvaLoad {
  evaluation: number;
  sessionKey: string;
  who: string;
  path: string;
  text: string;
}

export const ListSessions = request<{ withRuntimes: boolean }, CalvaSession[]>('calva/listSessions');
export const Evaluate = request<CalvaEvaluation, CalvaResult>('calva/evaluate');
/** Null when Calva would load anything other than `text`. */
export const LoadFile = request<CalvaLoad, CalvaResult | null>('calva/loadFile');
export const InterruptAll = request<object, null>('calva/interruptAll');
export const SymbolInfo = request<{ symbol: string; sessionKey: string; ns: string }, Record<string, unknown>>(
  'calva/symbolInfo',
);
export const ClojureDocs = request<{ symbol: string }, Record<string, unknown> | null>('calva/clojureDocs');
export const EditorContext = request<object, Record<string, unknown> | null>('calva/editorContext');

export interface Diagnostic {
  line: number;
  severity: string;
  message: string;
  source?: string;
}

export interface BufferState {
  text: string;
  version: number;
  dirty: boolean;
  /** Saving would run a formatter or trim whitespace. */
  reformatsOnSave: boolean;
  /** Absent when no linter has reported on Clojure files in this window. */
  diagnostics?: Diagnostic[];
}

export interface TextChange {
  start: number;
  end: number;
  text: string;
}

export interface BufferEdit {
  path: string;
  version: number;
  changes: TextChange[];
  /** A window that was frozen until after this time must not apply the edit: the caller was told that it failed. */
  expires: number;
}

export const ReadBuffer = request<{ path: string }, BufferState | null>('document/read');
/** The new version, or null when the buffer is no longer at `version`. */
export const EditBuffer = request<BufferEdit, { version: number } | null>('document/edit');
/** Saves only while the buffer is still at `version`, so never what the user has typed since. */
export const SaveBuffer = request<{ path: string; version: number }, { saved: boolean; altered: boolean }>(
  'document/save',
);
/** Waits a bounded time for the buffer to get past `version`, and for the linter's report on that text. */
export const AwaitDiagnostics = request<{ path: string; version: number }, Diagnostic[] | null>('document/diagnostics');
