import * as vscode from 'vscode';
import { explain } from '../protocol/failure';
import type { WindowView } from '../protocol/messages/window';
import { SETTINGS_SECTION } from '../protocol/settings';
import { cursorFacts, syncCursor } from './cursor';

const setContext = (name: string, value: boolean): void =>
  void vscode.commands.executeCommand('setContext', `${SETTINGS_SECTION}.${name}`, value);

/** The status bar item, the commands that the palette offers, and Cursor's servers. */
export class View implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left);

  constructor(private readonly extensionId: string) {
    this.item.name = 'calva-bd';
    this.item.command = `${SETTINGS_SECTION}.showStatus`;
    setContext('inCursor', cursorFacts !== undefined);
  }

  show({ statusBar, canStart, canStop, cursorServers }: WindowView): void {
    Object.assign(this.item, statusBar);
    if (statusBar) this.item.show();
    else this.item.hide();
    setContext('canStart', canStart);
    setContext('canStop', canStop);
    if (!cursorServers) return;
    syncCursor(cursorServers, this.extensionId).catch((error: unknown) =>
      vscode.window.showWarningMessage(`Cursor refused the MCP server: ${explain(error)}`),
    );
  }

  showProblem(tooltip: string): void {
    this.show({ statusBar: { text: '$(error) calva-bd: stopped', tooltip }, canStart: true, canStop: false });
  }

  dispose(): void {
    this.item.dispose();
  }
}
