import * as vscode from 'vscode';
import type { WindowFacts } from '../protocol/messages/window';
import { SETTINGS_SECTION } from '../protocol/settings';
import { calvaVersion } from './calva';
import { openFolders, settingsOf, userSettings } from './folders';

/** What the daemon is told about this window. */
export class WindowState implements vscode.Disposable {
  private focusedAt = vscode.window.state.focused ? Date.now() : 0;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidChangeWorkspaceFolders(() => this.changes.fire()),
    vscode.extensions.onDidChange(() => this.changes.fire()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(SETTINGS_SECTION)) this.changes.fire();
    }),
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (!focused) return;
      this.focusedAt = Date.now();
      this.changes.fire();
    }),
  );

  facts(): WindowFacts {
    return {
      name: vscode.workspace.name ?? 'empty window',
      pid: process.pid,
      focusedAt: this.focusedAt,
      calvaVersion: calvaVersion(),
      userSettings: userSettings(),
      folders: openFolders().map((folder) => ({ path: folder.path, settings: settingsOf(folder) })),
    };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
