// The imperative shell: the store, and the resources that its effects own.
import { join } from 'node:path';
import type { ReplKind } from '../../protocol/messages/daemon';
import { home } from '../../protocol/platform/paths';
import { endsWithin } from '../../protocol/platform/time';
import type { SettingName, Settings } from '../../protocol/settings';
import type { Channel } from '../../protocol/transport/ipc';
import { Journal } from '../edit/journal';
import type { Window } from '../editor/window';
import type { ReplProcess } from '../repl/launch/process';
import type { Launched } from '../repl/repls';
import { log } from '../support/log';
import { type Action, type Effect, review } from './actions';
import { Activity } from './activity';
import { type Db, emptyDb, type Folder, newFolder, windowsOf } from './db';
import { perform } from './effects';
import { handle } from './handlers';
import type { Listener, Resources, Sockets } from './resources';
import { StateFile } from './state-file';
import { Store } from './store';
import { Workspace } from './workspace';

const NBB_START_MS = 10_000;

export class Runtime implements Resources {
  readonly activity = new Activity();
  readonly journal = new Journal(join(home(), 'edits'));
  readonly stateFile = new StateFile();
  readonly windows = new Map<string, Window>();
  /** The control connection of each MCP client's relay. */
  readonly relays = new Map<string, Channel>();
  readonly workspaces = new Map<string, Workspace>();
  readonly listeners = new Map<string, Listener>();
  readonly replProcesses = new Map<string, Map<ReplKind, ReplProcess>>();
  readonly store: Store<Db, Action, Effect> = new Store<Db, Action, Effect>(emptyDb, {
    handle,
    perform: (effect, db) => perform(effect, this, db),
    setting: (db, folder, name) => db.folders[folder]?.settings[name as SettingName],
    onAction: (action) => log.isOn('debug') && log.debug(JSON.stringify(action)),
    onFailure: (effect, message) => log.warn(`${effect.type} failed: ${message}`),
  });

  constructor(readonly sockets: Sockets) {}

  workspace(folder: string): Workspace {
    if (!this.store.db.folders[folder]) this.store.dispatch([review(folder)]);
    const workspace = this.workspaces.get(folder);
    if (!workspace) throw new Error('The daemon is stopping.');
    const settings = workspace.settingsFile.changed();
    if (settings) this.store.dispatch([{ type: 'folder/settings-read', folder, settings }]);
    return workspace;
  }

  settings(folder: string): Settings {
    return (this.store.db.folders[folder] ?? newFolder).settings;
  }

  newWorkspace(folder: string): Workspace {
    return new Workspace(folder, {
      scope: () => ({
        folder,
        siblings: windowsOf(this.store.db, folder).flatMap((id) => this.windows.get(id)?.roots ?? []),
        additionalRoots: this.settings(folder)['editor.additionalRoots'],
      }),
      windows: () => this.windowsByFocus(),
      calvaWindows: () => this.calvaWindows(folder),
      launched: () => this.launched(folder),
    });
  }

  private windowsByFocus(): Window[] {
    const focusedAt = ({ id }: Window): number => this.store.db.windows[id]?.focusedAt ?? 0;
    return [...this.windows.values()].sort((a, b) => focusedAt(b) - focusedAt(a));
  }

  private calvaWindows(folder: string): Window[] {
    const windows = windowsOf(this.store.db, folder).flatMap((id) => this.windows.get(id) ?? []);
    return windows.filter((window) => window.facts()?.calvaVersion);
  }

  private async launched(folder: string): Promise<Launched[]> {
    const launches = (): Folder['launches'] => this.store.db.folders[folder]?.launches ?? {};
    // nbb is up in a moment, and comes back by itself after a restart, so a call that meets its start waits.
    if (launches().nbb?.state === 'starting') {
      await endsWithin(
        NBB_START_MS,
        this.store.until(() => launches().nbb?.state !== 'starting'),
      );
    }
    return Object.entries(launches()).map(([kind, launch]) => {
      if (launch.state === 'running') return { endpoint: launch.address };
      return { problem: launch.state === 'ended' ? launch.problem : `The ${kind} REPL is still starting.` };
    });
  }
}
