import { createConnection } from 'node:net';
import * as vscode from 'vscode';
import { createMessageConnection, ResponseError } from 'vscode-jsonrpc/node';
import { until } from '../until';
import { cursorCalls, poseAsCursor } from './cursor';
import { formatter } from './formatter';
import { lint, stopLinting } from './linter';

async function controlCalva(name, args) {
  const calva = vscode.extensions.getExtension('betterthantomorrow.calva');
  if (!calva) throw new Error('This editor was started without Calva.');
  return (await calva.activate()).controls[name](...args);
}

const rig = {
  calva: new Proxy(
    {},
    {
      get:
        (_, name) =>
        (...args) =>
          controlCalva(name, args),
    },
  ),
  lint,
  stopLinting,
  formatter,
  cursorCalls,
  until,
  require,
  /** Lasts from one run to the next, until the window reloads. */
  state: {},
};

async function run({ source, arg }) {
  try {
    // tsx wraps named functions in calls to a `__name` helper, which the source does not carry along.
    const fn = new Function('__name', `return (${source})`)((named) => named);
    // Serialised here, a circular result is an error. Left to the connection, it would never be answered.
    return JSON.stringify({ value: await fn(vscode, rig, arg) });
  } catch (error: any) {
    throw new ResponseError(0, error?.message ?? String(error));
  }
}

export function activate() {
  if (process.env.RIG_CURSOR) poseAsCursor();
  const socket = createConnection(process.env.RIG_SOCKET!);
  const connection = createMessageConnection(socket, socket);
  connection.onRequest('run', run);
  connection.listen();
  const { workspaceFile, workspaceFolders } = vscode.workspace;
  const workspace = (workspaceFile ?? workspaceFolders?.[0]?.uri)?.fsPath ?? '';
  connection.sendNotification('hello', { workspace, pid: process.pid });
}
