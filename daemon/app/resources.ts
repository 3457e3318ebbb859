// What effects open and close. The facts about these are in the db.
import type { ReplKind } from '../../protocol/messages/daemon';
import type { Journal } from '../edit/journal';
import type { Window } from '../editor/window';
import type { ReplProcess } from '../repl/launch/process';
import type { EffectResults } from './actions';
import type { Activity } from './activity';
import type { StateFile } from './state-file';
import type { Workspace } from './workspace';

/** A folder's MCP server. */
export interface Listener {
  listen(ports: number[]): Promise<EffectResults['listen']>;
  announceLists(): void;
  close(): void;
}

/** What the server layer does for the core. */
export interface Sockets {
  listenerFor(folder: string): Listener;
  removePortFile(folder: string, port: number): void;
  announceExit(byUser: boolean): void;
  removeControlSocket(): void;
}

export interface Resources {
  readonly activity: Activity;
  readonly journal: Journal;
  readonly stateFile: StateFile;
  readonly sockets: Sockets;
  readonly windows: Map<string, Window>;
  readonly workspaces: Map<string, Workspace>;
  readonly listeners: Map<string, Listener>;
  readonly replProcesses: Map<string, Map<ReplKind, ReplProcess>>;
  newWorkspace(folder: string): Workspace;
  /** Opens the folder if need be, and sees that its settings are current. */
  workspace(folder: string): Workspace;
}
