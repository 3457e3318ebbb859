import * as vscode from 'vscode';
import type { MessageConnection } from 'vscode-jsonrpc/node';
import { statusTree } from '../protocol/client/status-tree';
import { explain } from '../protocol/failure';
import { Status } from '../protocol/messages/daemon';
import { Announce, type FolderChoice, ListFolders, SetServer } from '../protocol/messages/window';
import { logPath } from '../protocol/platform/paths';
import { SETTINGS_SECTION } from '../protocol/settings';
import type { Connection } from './connection';
import { cursorFacts } from './cursor';
import { windowFacts } from './facts';

type FolderAction = (folder: FolderChoice, rpc: MessageConnection) => Promise<unknown>;

async function copyConfiguration({ configuration }: FolderChoice): Promise<void> {
  await vscode.env.clipboard.writeText(configuration);
  void vscode.window.showInformationMessage("Copied. Paste it into your MCP client's configuration.");
}

const startServer: FolderAction = async (folder, rpc) => {
  const { port } = await rpc.sendRequest(SetServer, { folder: folder.path, on: true });
  // A toast's promise stays open for as long as the user ignores it.
  void vscode.window
    .showInformationMessage(`The MCP server of ${folder.label} is on port ${port}.`, 'Copy client configuration')
    .then((choice) => choice && copyConfiguration(folder));
};

const stopServer: FolderAction = ({ path }, rpc) => rpc.sendRequest(SetServer, { folder: path, on: false });

const registerWithCursor: FolderAction = ({ path }, rpc) => {
  cursorFacts?.chosen.push(path);
  return rpc.sendRequest(Announce, windowFacts());
};

export function registerCommands(connection: Connection): vscode.Disposable[] {
  const channel = vscode.window.createOutputChannel('calva-bd');

  /** Runs `action` on the window's folder, or on the one that the user picks among several. */
  async function onFolder(placeHolder: string, action: FolderAction): Promise<void> {
    const { rpc } = await connection.ready();
    const folders = await rpc.sendRequest(ListFolders, {});
    const folder = folders.length === 1 ? folders[0] : await vscode.window.showQuickPick(folders, { placeHolder });
    if (folder) await action(folder, rpc);
  }

  async function showStatus(): Promise<void> {
    channel.replace(statusTree(await (await connection.ready()).rpc.sendRequest(Status, {}), false));
    channel.show(true);
  }

  const commands: Record<string, () => Promise<unknown>> = {
    startMcpServer: () => connection.start().then(() => onFolder('Start the MCP server of', startServer)),
    stopMcpServer: () => onFolder('Stop the MCP server of', stopServer),
    copyClientConfiguration: () => onFolder('Copy the client configuration for', copyConfiguration),
    registerMcpServerWithCursor: () => onFolder('Register the MCP server of', registerWithCursor),
    showStatus,
    openLogFile: async () => vscode.window.showTextDocument(vscode.Uri.file(logPath())),
  };
  const report = (error: unknown): void => void vscode.window.showErrorMessage(explain(error));
  const registrations = Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`${SETTINGS_SECTION}.${name}`, () => run().then(() => undefined, report)),
  );
  return [channel, ...registrations];
}
