import * as vscode from 'vscode';
import type { MessageConnection } from 'vscode-jsonrpc/node';
import { ServerChanged } from '../protocol/messages/window';
import { SETTINGS_SECTION } from '../protocol/settings';
import type { ConnectionState } from './connection';
import { cursorMcp } from './cursor';
import { openFolders } from './folders';

const setContext = (name: string, value: boolean): void =>
  void vscode.commands.executeCommand('setContext', `${SETTINGS_SECTION}.${name}`, value);

/** Shows the state of the daemon and of this window's servers, and decides which commands the palette offers. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left);
  private readonly ports = new Map<string, number | undefined>();
  private state: ConnectionState = { is: 'connecting' };

  constructor() {
    this.item.name = 'calva-bd';
    this.item.command = `${SETTINGS_SECTION}.showStatus`;
    this.render();
    this.item.show();
    setContext('inCursor', cursorMcp() !== undefined);
  }

  follow(rpc: MessageConnection): void {
    rpc.onNotification(ServerChanged, ({ folder, port }) => {
      this.ports.set(folder, port);
      this.render();
    });
  }

  show(state: ConnectionState): void {
    this.state = state;
    if (state.is !== 'connected') this.ports.clear();
    this.render();
  }

  render(): void {
    const servers = openFolders().map(({ name, path }) => ({ name, port: this.ports.get(path) }));
    [this.item.text, this.item.tooltip] = this.describe(servers);
    const listening = servers.filter(({ port }) => port).length;
    setContext('canStart', listening < servers.length);
    setContext('canStop', listening > 0);
  }

  dispose(): void {
    this.item.dispose();
  }

  private describe(servers: { name: string; port?: number }[]): [text: string, tooltip: string] {
    switch (this.state.is) {
      case 'connecting':
        return ['$(sync~spin) calva-bd', 'Connecting to the daemon'];
      case 'away':
        return ['$(debug-disconnect) calva-bd stopped', this.state.problem];
      case 'connected':
        return [
          ['$(plug) calva-bd', ...servers.flatMap(({ port }) => (port ? [`:${port}`] : []))].join(' '),
          servers.map(({ name, port }) => `${name}: MCP server ${port ? `on port ${port}` : 'off'}`).join('\n'),
        ];
    }
  }
}
