// The imperative shell: the store, and the resources that its effects own.
import type { Channel } from '../../protocol/transport/ipc';
import type { SettingName } from '../../protocol/settings';
import { Activity } from './activity';
import { type Action, type Effect, review } from './actions';
import { type Db, emptyDb } from './db';
import { handle } from './handlers';
import { Journal } from '../edit/journal';
import { perform } from './effects';
import { Store } from './store';
import { log } from '../support/log';
import type { FolderServer } from '../server/mcp/socket';
import type { NbbProcess } from '../repl/launch/nbb';
import { StateFile } from './state-file';
import type { Window } from '../editor/window';
import type { Workspace } from './workspace';

export class Runtime {
  readonly activity = new Activity();
  readonly journal = new Journal();
  readonly stateFile = new StateFile();
  readonly channels = new Set<Channel>();
  readonly windows = new Map<string, Window>();
  readonly workspaces = new Map<string, Workspace>();
  readonly servers = new Map<string, FolderServer>();
  readonly nbbs = new Map<string, NbbProcess>();
  readonly store: Store<Db, Action, Effect> = new Store<Db, Action, Effect>(emptyDb, {
    handle,
    perform: (effect) => perform(this, effect),
    setting: (db, folder, name) => db.folders[folder]?.settings[name as SettingName],
    onAction: (action) => log.isOn('debug') && log.debug(JSON.stringify(action)),
    onFailure: (effect, message) => log.warn(`${effect.type} failed: ${message}`),
  });

  constructor(
    readonly secret: string,
    readonly removeSocket: () => void,
  ) {}

  /** Opens the folder if need be, and sees that its settings are current. */
  workspace(folder: string): Workspace {
    if (!this.store.db.folders[folder]) this.store.dispatch([review(folder)]);
    const workspace = this.workspaces.get(folder);
    if (!workspace) throw new Error('The daemon is stopping.');
    const settings = workspace.changedSettings();
    if (settings) this.store.dispatch([{ type: 'folder/settings-read', folder, settings }]);
    return workspace;
  }

  windowsByFocus(): Window[] {
    const focusedAt = ({ id }: Window): number => this.store.db.windows[id]?.focusedAt ?? 0;
    return [...this.windows.values()].sort((a, b) => focusedAt(b) - focusedAt(a));
  }
}
