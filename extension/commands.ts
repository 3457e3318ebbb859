import { join } from 'node:path';
import * as vscode from 'vscode';
import { portableEntry, withJsonServer } from '../protocol/client/client-config';
import { statusTree } from '../protocol/client/status-tree';
import { explain } from '../protocol/failure';
import { Status } from '../protocol/messages/daemon';
import { SetServer } from '../protocol/messages/window';
import { logPath, PORT_FILE } from '../protocol/platform/paths';
import { SETTINGS_SECTION } from '../protocol/settings';
import type { Connection } from './connection';
import type { CursorServers } from './cursor';
import { type Folder, openFolders } from './folders';

const COPY = 'Copy client configuration';

/** Runs `action` on the window's folder, or on the one that the user picks among several. */
async function onFolder(placeHolder: string, action: (folder: Folder) => Promise<void>): Promise<void> {
  const choices = openFolders().map((folder) => ({ label: folder.name, description: folder.path, folder }));
  if (choices.length === 0) throw new Error('Open a folder first.');
  const choice = choices.length === 1 ? choices[0] : await vscode.window.showQuickPick(choices, { placeHolder });
  if (choice) await action(choice.folder);
}

async function copyConfiguration({ path }: Folder): Promise<void> {
  await vscode.env.clipboard.writeText(withJsonServer('', portableEntry(join(path, PORT_FILE))));
  void vscode.window.showInformationMessage("Copied. Paste it into your MCP client's configuration.");
}

async function startServer(connection: Connection, folder: Folder): Promise<void> {
  const { rpc } = await connection.start();
  const { port } = await rpc.sendRequest(SetServer, { folder: folder.path, on: true });
  if (!port) throw new Error(`The MCP server of ${folder.name} did not start. The cause is in ${logPath()}.`);
  // A toast's promise stays open for as long as the user ignores it.
  void vscode.window
    .showInformationMessage(`The MCP server of ${folder.name} is on port ${port}.`, COPY)
    .then((choice) => choice && copyConfiguration(folder));
}

async function stopServer(connection: Connection, { path }: Folder): Promise<void> {
  await (await connection.ready()).rpc.sendRequest(SetServer, { folder: path, on: false });
}

async function showStatus(connection: Connection, channel: vscode.OutputChannel): Promise<void> {
  channel.replace(statusTree(await (await connection.ready()).rpc.sendRequest(Status, {}), false));
  channel.show(true);
}

export function registerCommands(connection: Connection, cursor: CursorServers): vscode.Disposable[] {
  const channel = vscode.window.createOutputChannel('calva-bd');
  const commands: Record<string, () => Promise<unknown>> = {
    startMcpServer: () => onFolder('Start the MCP server of', (folder) => startServer(connection, folder)),
    stopMcpServer: () => onFolder('Stop the MCP server of', (folder) => stopServer(connection, folder)),
    copyClientConfiguration: () => onFolder('Copy the client configuration for', copyConfiguration),
    registerMcpServerWithCursor: () => onFolder('Register the MCP server of', (folder) => cursor.register(folder)),
    showStatus: () => showStatus(connection, channel),
    openLogFile: async () => vscode.window.showTextDocument(vscode.Uri.file(logPath())),
  };
  const report = (error: unknown): void => void vscode.window.showErrorMessage(explain(error));
  const registrations = Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`${SETTINGS_SECTION}.${name}`, () => run().then(() => undefined, report)),
  );
  return [channel, ...registrations];
}
