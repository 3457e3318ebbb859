import * as vscode from 'vscode';
import type { CursorFacts, CursorServer } from '../protocol/messages/window';

interface CursorMcp {
  registerServer(server: CursorServer): unknown;
  unregisterServer(name: string): unknown;
}

const mcp = (vscode as { cursor?: { mcp?: CursorMcp } }).cursor?.mcp;
const registered = new Set<string>();

export const cursorFacts: CursorFacts | undefined = mcp && { node: process.execPath, chosen: [], unregistered: [] };

/** Makes Cursor's servers those that the daemon lists. */
export async function syncCursor(servers: CursorServer[], extensionId: string): Promise<void> {
  for (const name of registered) {
    if (servers.some((server) => server.name === name)) continue;
    registered.delete(name);
    cursorFacts?.unregistered.push(name);
    await mcp?.unregisterServer(name);
  }
  for (const server of servers) {
    if (registered.has(server.name)) continue;
    registered.add(server.name);
    await mcp?.registerServer(server);
    const identifier = `user-${extensionId}-extension-${server.name}`;
    vscode.commands.executeCommand('mcp.reloadClient', { identifier }).then(undefined, () => undefined);
  }
}
