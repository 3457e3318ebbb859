// What clients (relay, CLI, extension) ask of the daemon. What the daemon asks of a window is in window-messages.ts.
import { NotificationType, RequestType } from 'vscode-jsonrpc/node';
import type { Build } from '../build';

export const request = <Params, Result>(method: string): RequestType<Params, Result, unknown> =>
  new RequestType(method);

export interface Caller {
  /** One per relay process, window, or the CLI as a whole. */
  id: string;
  /** The default `who`. */
  name: string;
  /** The caller's PATH, as the daemon's own environment is an accident of who started it. */
  path?: string;
}

/** How a client names its folder. */
export interface Place {
  cwd: string;
  folder?: string;
  port?: number;
  /** The folders that an MCP client says it works in. They count instead of `cwd`. */
  roots?: string[];
}

export interface Image {
  mimeType: string;
  data: string;
}

export interface ToolReply {
  text: string;
  images: Image[];
  isError: boolean;
}

export const OUTPUT_CATEGORIES = [
  'evaluatedCode',
  'evaluationResults',
  'evaluationOutput',
  'evaluationErrorOutput',
  'otherOutput',
  'otherErrorOutput',
] as const;

export interface OutputMessage {
  category: (typeof OUTPUT_CATEGORIES)[number];
  text: string;
  who?: string;
  ns?: string;
  replSessionKey?: string;
  shadowBuild?: string;
  shadowRuntimeId?: number;
}

export interface OutputEntry extends OutputMessage {
  line: number;
  timestamp: number;
}

export interface OutputPage {
  entries: OutputEntry[];
  /** The cursor for the next read. */
  lastLine: number;
  /** Entries after the reader's cursor that have left the ring. */
  dropped: number;
  more: boolean;
}

/** In the order in which a project's build files are tried. */
export const REPL_KINDS = ['deps', 'lein', 'shadow', 'bb', 'nbb'] as const;
export type ReplKind = (typeof REPL_KINDS)[number];

/** What a program that is started for a caller inherits from it. */
export interface Environment {
  variables: NodeJS.ProcessEnv;
  /** Absent in an editor, whose executable is not Node. */
  node?: string;
  /** The caller's own bundle, beside which its packages lie. */
  script: string;
}

export interface FolderStatus {
  path: string;
  port: number | null;
  stopped: boolean;
  up: boolean;
  evaluation: boolean;
  problem?: string;
  repls: { replSessionKey: string; route: string; projectRoot: string; busy: boolean }[];
  replProblems: string[];
  clients: { name: string; pid: number }[];
  ring: { entries: number; bytes: number };
}

export interface DaemonStatus {
  running: true;
  pid: number;
  version: string;
  uptimeSeconds: number;
  memoryBytes: number;
  /** Open sockets, timers and the like. */
  handles: number;
  windows: { name: string; pid: number; calva: string | null; folders: string[] }[];
  folders: FolderStatus[];
}

export interface Served {
  folder: string;
  port: number;
}

// Challenge, Hello, Retire and Stop keep their shape in every protocol version: they settle differences between builds.
/** The daemon shows that it knows the secret, before a client sends it. */
export const Challenge = request<{ nonce: string }, { proof: string }>('challenge');
export const Hello = request<{ secret: string }, { build: Build; pid: number }>('hello');
/** Makes way for the installed daemon, once no call is running. */
export const Retire = request<object, { now: boolean }>('daemon/retire');
export const Stop = request<{ restart: boolean }, null>('daemon/stop');
export const Stopping = new NotificationType<{ byUser: boolean }>('daemon/stopping');

export const Ping = request<object, null>('daemon/ping');
export const Status = request<object, DaemonStatus>('daemon/status');
/** Starts the folder's MCP server, and holds it open for as long as this connection lasts. */
export const Serve = request<{ place: Place; clientId: string; pid: number }, Served>('folder/serve');
/** The results that any folder's MCP server gives a new client, by method, for a relay that has no folder. */
export const Introduce = request<{ protocolVersion?: string }, Record<string, object>>('mcp/introduce');
export const Up = request<{ folder: string }, Served & { problem?: string }>('folder/up');
export const Down = request<{ folder: string }, null>('folder/down');
/** Without a place, the call belongs to the window that sent it. */
export const CallTool = request<
  { tool: string; input: unknown; caller: Caller; place?: Place; progressId?: number },
  ToolReply
>('tool/call');
/** Sent during a call that gave a `progressId`. */
export const ToolProgress = new NotificationType<{ progressId: number; message: string }>('tool/progress');
/** The one thing that the daemon asks of every kind of client. */
export const ReadEnvironment = request<object, Environment>('client/environment');
export const ReadOutput = request<{ place: Place; sinceLine?: number; limit: number }, OutputPage>('output/read');
export const ClearOutput = request<{ place: Place }, null>('output/clear');
