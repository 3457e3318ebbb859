import * as vscode from 'vscode';
import { unlessFrozen } from '../protocol/client/connect';
import { explain } from '../protocol/failure';
import { MAX_MESSAGE_BYTES, MESSAGE_TOO_LARGE } from '../protocol/limits';
import { CallTool, type Image } from '../protocol/messages/daemon';
import { DescribeCall } from '../protocol/messages/window';
import type { Connection } from './connection';

interface ToolManifest {
  name: string;
  displayName: string;
  tags?: string[];
}

// From VS Code 1.106.
const { LanguageModelDataPart } = vscode as {
  LanguageModelDataPart?: { image(data: Uint8Array, mimeType: string): unknown };
};

const imagePart = ({ data, mimeType }: Image): unknown =>
  LanguageModelDataPart?.image(Buffer.from(data, 'base64'), mimeType) ??
  new vscode.LanguageModelTextPart(`An ${mimeType} was left out: this editor cannot pass images to a model.`);

function requireSendable(input: unknown): void {
  if (Buffer.byteLength(JSON.stringify(input ?? {})) > MAX_MESSAGE_BYTES) throw new Error(MESSAGE_TOO_LARGE);
}

async function describe(connection: Connection, input: unknown): Promise<vscode.MarkdownString> {
  requireSendable(input);
  return new vscode.MarkdownString(await (await connection.ready()).rpc.sendRequest(DescribeCall, { input }));
}

async function call(
  connection: Connection,
  tool: string,
  input: unknown,
  token: vscode.CancellationToken,
): Promise<vscode.LanguageModelToolResult> {
  requireSendable(input);
  const daemon = await connection.ready();
  if (token.isCancellationRequested) throw new vscode.CancellationError();
  const caller = { id: `window-${process.pid}`, name: 'copilot', path: process.env.PATH };
  const request = daemon.rpc.sendRequest(CallTool, { tool, input, caller }, token);
  const reply = await unlessFrozen(daemon, request).catch((error: unknown) => {
    if (!daemon.socket.destroyed) throw new Error(explain(error));
    throw new Error('The daemon ended during this call, which may have run. Check its effect before you repeat it.');
  });
  // A tool's result has no flag for failure.
  if (reply.isError) throw new Error(reply.text);
  const parts = [new vscode.LanguageModelTextPart(reply.text), ...reply.images.map(imagePart)];
  return new vscode.LanguageModelToolResult(parts as vscode.LanguageModelTextPart[]);
}

export function registerTools(context: vscode.ExtensionContext, connection: Connection): vscode.Disposable[] {
  const { contributes } = context.extension.packageJSON as { contributes: { languageModelTools: ToolManifest[] } };
  return contributes.languageModelTools.map(({ name, displayName, tags }) =>
    vscode.lm.registerTool<unknown>(name, {
      prepareInvocation: async ({ input }) => ({
        invocationMessage: displayName,
        confirmationMessages: tags?.includes('confirm')
          ? { title: displayName, message: await describe(connection, input) }
          : undefined,
      }),
      invoke: ({ input }, token) => call(connection, name, input, token),
    }),
  );
}
