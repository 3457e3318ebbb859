import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { RELAY_BUNDLE } from '../protocol/client/bundles';
import { SERVER_NAME } from '../protocol/client/client-config';
import { explain } from '../protocol/failure';
import { home, PORT_FILE, shortHash } from '../protocol/platform/paths';
import { type Folder, openFolders, settingsOf } from './folders';

interface CursorMcp {
  registerServer(config: { name: string; server: { command: string; args: string[]; env: object } }): unknown;
  unregisterServer(name: string): unknown;
}

const GENERATION = 'cursor.generation';
const NAMES = 'cursor.names';

export function cursorMcp(): CursorMcp | undefined {
  const mcp = (vscode as { cursor?: { mcp?: CursorMcp } }).cursor?.mcp;
  return typeof mcp?.registerServer === 'function' ? mcp : undefined;
}

/** Keeps one MCP server registered with Cursor for each folder that asks for it. */
export class CursorServers {
  private readonly servers = new Map<string, { name: string; byCommand: boolean }>();
  private turn: Promise<void> = Promise.resolve();

  constructor(private readonly context: vscode.ExtensionContext) {}

  sync(): void {
    if (!cursorMcp()) return;
    this.inTurn(async (mcp) => {
      const folders = openFolders();
      const automatic = folders.filter((folder) => settingsOf(folder).autoRegisterCursorMcp);
      for (const [path, { byCommand }] of this.servers) {
        if (!(byCommand ? folders : automatic).some((folder) => folder.path === path)) this.servers.delete(path);
      }
      await this.sweep(mcp);
      for (const { path } of automatic) if (!this.servers.has(path)) await this.add(mcp, path, false);
    }).catch((error: unknown) => vscode.window.showWarningMessage(`Cursor refused the MCP server: ${explain(error)}`));
  }

  register({ path }: Folder): Promise<void> {
    return this.inTurn(async (mcp) => {
      this.servers.delete(path);
      await this.sweep(mcp);
      await this.add(mcp, path, true);
    });
  }

  private inTurn(work: (mcp: CursorMcp) => Promise<void>): Promise<void> {
    const mcp = cursorMcp();
    if (!mcp) throw new Error('This command works only in Cursor.');
    const done = this.turn.then(() => work(mcp));
    this.turn = done.catch(() => undefined);
    return done;
  }

  /** Unregisters the names that are no longer in use, also those from before a reload. */
  private async sweep(mcp: CursorMcp): Promise<void> {
    const inUse = [...this.servers.values()].map(({ name }) => name);
    const stale = this.context.workspaceState.get<string[]>(NAMES, []).filter((name) => !inUse.includes(name));
    await Promise.allSettled(stale.map(async (name) => await mcp.unregisterServer(name)));
    if (stale.length > 0) await this.context.workspaceState.update(NAMES, inUse);
  }

  private async add(mcp: CursorMcp, path: string, byCommand: boolean): Promise<void> {
    const { workspaceState, extension } = this.context;
    // Cursor stalls on a name that it has seen before.
    const generation = workspaceState.get(GENERATION, 0) + 1;
    const slug = `${basename(path).replace(/\W+/g, '-').slice(0, 12)}-${shortHash(path).slice(0, 4)}`;
    const name = `${SERVER_NAME}-${slug}-g${generation}`;
    this.servers.set(path, { name, byCommand });
    await workspaceState.update(GENERATION, generation);
    await workspaceState.update(NAMES, [...workspaceState.get<string[]>(NAMES, []), name]);
    const args = [join(home(), RELAY_BUNDLE), join(path, PORT_FILE)];
    await mcp.registerServer({ name, server: { command: 'node', args, env: { CALVA_BD_HOME: home() } } });
    const identifier = `user-${extension.id}-extension-${name}`;
    vscode.commands.executeCommand('mcp.reloadClient', { identifier }).then(undefined, () => undefined);
  }
}
