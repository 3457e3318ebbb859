// What passes between the daemon and an editor window, apart from what concerns Calva. Every path is a real path.
import { NotificationType } from 'vscode-jsonrpc/node';
import type { Settings } from '../settings';
import { request } from './daemon';

export interface WindowFacts {
  name: string;
  pid: number;
  focusedAt: number;
  calvaVersion?: string;
  hasEca?: boolean;
  cursor?: CursorFacts;
  /** The user's own level, for folders that no window has open. */
  userSettings: Partial<Settings>;
  folders: { path: string; name?: string; settings: Partial<Settings> }[];
}

/** What the window has done with Cursor since it was loaded. */
export interface CursorFacts {
  /** The editor's own Node, as an application may find no other. */
  node: string;
  /** The folders that the user has registered by command. */
  chosen: string[];
  unregistered: string[];
}

export interface CursorServer {
  name: string;
  server: { command: string; args: string[]; env: Record<string, string> };
}

/** All that the daemon has a window show and register. */
export interface WindowView {
  /** Absent in a window that has nothing to do with Clojure. */
  statusBar?: { text: string; tooltip: string };
  canStart: boolean;
  canStop: boolean;
  cursorServers?: CursorServer[];
}

/** A row of the list in which a command asks which folder it is for. */
export interface FolderChoice {
  label: string;
  description: string;
  path: string;
  /** For an MCP client. */
  configuration: string;
}

export const Announce = request<WindowFacts, null>('window/announce');
export const ListFolders = request<object, FolderChoice[]>('window/folders');
export const SetServer = request<{ folder: string; on: boolean }, { port?: number }>('window/setServer');
/** The Markdown with which the user is asked to allow a call. */
export const DescribeCall = request<{ input: unknown }, string>('window/describeCall');
export const DocumentsOpen = new NotificationType<{ paths: string[] }>('window/documents');
export const ShowView = new NotificationType<WindowView>('window/show');
export const ShowWarning = new NotificationType<{ text: string }>('window/warn');

export interface Excerpt {
  line: number;
  text: string;
}

/** Calva adds the namespace and the forms at the cursor. */
export interface EditorState {
  /** A URI, when it is not a file. */
  file: string;
  line: number;
  selection?: Excerpt;
}

export const EditorContext = request<object, EditorState | null>('window/editor');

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

export interface BufferVersion {
  path: string;
  version: number;
}

export interface BufferEdit extends BufferVersion {
  changes: TextChange[];
  /** A window that was frozen until after this time must not apply the edit: the caller was told that it failed. */
  expires: number;
}

export const ReadBuffer = request<{ path: string }, BufferState | null>('document/read');
/** The new version, or null when the buffer is no longer at `version`. */
export const EditBuffer = request<BufferEdit, { version: number } | null>('document/edit');
/** Saves only while the buffer is still at `version`, so never what the user has typed since. */
export const SaveBuffer = request<BufferVersion, { saved: boolean; altered: boolean }>('document/save');
/** Waits a bounded time for the buffer to get past `version`, and for the linter's report on that text. */
export const AwaitDiagnostics = request<BufferVersion, Diagnostic[] | null>('document/diagnostics');
