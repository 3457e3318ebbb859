// Answers one connection to the daemon's private socket: a relay, the CLI or a window.
import { randomUUID } from 'node:crypto';
import { type CancellationToken, ErrorCodes, type RequestType, ResponseError } from 'vscode-jsonrpc/node';
import { thisBuild } from '../../protocol/build';
import { explain, Failure } from '../../protocol/failure';
import { sameSecret } from '../../protocol/transport/handshake';
import type { Channel } from '../../protocol/transport/ipc';
import { HANDSHAKE_MS, MB } from '../../protocol/limits';
import * as messages from '../../protocol/messages/daemon';
import { canBeProject } from '../../protocol/platform/paths';
import * as windowMessages from '../../protocol/messages/window';
import { foldersOf } from '../app/db';
import type { OutputLog } from '../output/log';
import { foldersOfSession } from '../repl/routes/calva';
import { QUERY_MARK } from '../repl/routes/repl';
import { existingFolder, folderForPlace } from './routing';
import type { Runtime } from '../app/runtime';
import { statusOf } from './status';
import { callTool } from './calls';
import { Window } from '../editor/window';

type Answer = <Params, Result>(
  type: RequestType<Params, Result, unknown>,
  handler: (params: Params, token: CancellationToken) => Result | Promise<Result>,
) => void;

const answerOn =
  ({ rpc }: Channel): Answer =>
  (type, handler) =>
    rpc.onRequest(type.method, async (params: unknown, token: CancellationToken) => {
      try {
        return await handler(params as never, token);
      } catch (error) {
        throw new ResponseError(ErrorCodes.InternalError, explain(error));
      }
    });

async function served({ store }: Runtime, folder: string): Promise<messages.Served & { problem?: string }> {
  // A daemon that is leaving gives no port: the client sees the connection close, and asks its successor.
  const db = await store.until(
    ({ phase, folders }) => phase !== 'leaving' && folders[folder]?.server.state !== 'starting',
  );
  const { server } = db.folders[folder]!;
  if (server.state === 'listening') return { folder, port: server.port, problem: server.problem };
  if (server.state === 'failed') throw new Failure(`The MCP server of ${folder} could not start: ${server.problem}`);
  throw new Failure(
    `The user has stopped the MCP server of ${folder}.`,
    'It starts again with the command "Start MCP Server" in the editor, or `calva-bd up`.',
  );
}

function serveClient(runtime: Runtime, channel: Channel, windowId: string): void {
  const { store } = runtime;
  const answer = answerOn(channel);
  const calls = new Set<AbortController>();
  const clientIds = new Set<string>();
  void channel.closed.then(() => {
    for (const call of calls) call.abort();
    store.dispatch([...clientIds].map((id) => ({ type: 'client/left', id })));
  });

  answer(messages.Status, () => statusOf(runtime));
  answer(messages.Retire, () => {
    store.dispatch([{ type: 'daemon/retire' }]);
    return { now: !runtime.activity.isBusy };
  });
  answer(messages.Stop, ({ restart }) => {
    store.dispatch([{ type: 'daemon/leave', why: restart ? 'restart' : 'stop' }]);
    return null;
  });
  answer(messages.Serve, ({ place, clientId: id, pid }) => {
    const folder = folderForPlace(store.db, place);
    clientIds.add(id);
    store.dispatch([{ type: 'client/joined', id, folder, pid }]);
    return served(runtime, folder);
  });
  answer(messages.Up, async ({ folder: path, nbb }) => {
    const folder = existingFolder(path);
    if (!canBeProject(folder)) throw new Failure(`${folder} is not a project.`, "Give a project's folder.");
    store.dispatch([{ type: 'folder/up', folder, nbb }]);
    const repl = (await store.until(({ folders }) => folders[folder]?.nbb.state !== 'starting')).folders[folder]?.nbb;
    if (repl?.state === 'failed') throw new Failure(repl.problem);
    return served(runtime, folder);
  });
  answer(messages.Down, ({ folder }) => {
    if (!store.db.remembered[folder]?.up) throw new Failure(`${folder} is not up.`, '`calva-bd status` shows what is.');
    store.dispatch([{ type: 'folder/down', folder }]);
    return null;
  });
  answer(messages.CallTool, ({ tool, input, caller, place }, token) => {
    const from = place ? { folder: folderForPlace(store.db, place) } : { windowId };
    // The CLI is one caller per folder, whichever of its processes speaks.
    const id = from.folder ? `${caller.id} ${from.folder}` : windowId;
    const call = new AbortController();
    calls.add(call);
    token.onCancellationRequested(() => call.abort());
    return callTool(runtime, { tool, input, caller: { ...caller, id }, from, signal: call.signal }).finally(() =>
      calls.delete(call),
    );
  });
  answer(messages.ReadOutput, ({ place, sinceLine, limit }) =>
    runtime.workspace(folderForPlace(store.db, place)).output.read({ sinceLine, limit, maxLength: 4 * MB }),
  );
  answer(messages.ClearOutput, ({ place }) => {
    runtime.workspace(folderForPlace(store.db, place)).output.clear();
    return null;
  });
}

function logOutput(runtime: Runtime, folders: string[], { messages: logged, roots }: windowMessages.OutputBatch): void {
  const logsByKey = new Map<string | undefined, OutputLog[]>();
  for (const message of logged) {
    if (!message.text || message.text.slice(0, 60).includes(QUERY_MARK)) continue;
    const key = message.replSessionKey;
    if (!logsByKey.has(key)) {
      const owners = key === undefined ? folders : foldersOfSession(folders, roots[key]);
      logsByKey.set(
        key,
        owners.map((folder) => runtime.workspace(folder).output),
      );
    }
    for (const log of logsByKey.get(key)!) log.append(message);
  }
}

function serveWindow(runtime: Runtime, channel: Channel, id: string): void {
  const { store } = runtime;
  const answer = answerOn(channel);
  const window = new Window(id, channel);
  void channel.closed.then(() => {
    store.dispatch([{ type: 'window/closed', id }]);
    runtime.windows.delete(id);
  });

  answer(windowMessages.Announce, (facts) => {
    runtime.windows.set(id, window);
    store.dispatch([{ type: 'window/announced', id, facts }]);
    return null;
  });
  answer(windowMessages.SetServer, async ({ folder, on }) => {
    store.dispatch([{ type: 'server/chosen', folder, on }]);
    return on ? served(runtime, folder) : {};
  });
  channel.rpc.onNotification(windowMessages.DocumentsOpen, ({ paths }) => void (window.documents = new Set(paths)));
  channel.rpc.onNotification(windowMessages.OutputLogged, (batch) => {
    window.receive(batch.chunks);
    logOutput(runtime, foldersOf(store.db.windows[id]), batch);
  });
}

export function accept(runtime: Runtime, channel: Channel): void {
  const { rpc, socket } = channel;
  // Generous, as twenty clients that start at once may starve each other of the processor.
  const patience = setTimeout(() => socket.destroy(), 4 * HANDSHAKE_MS);
  const refuse = (): void => void (runtime.channels.has(channel) || socket.destroy());
  rpc.onRequest(refuse);
  rpc.onNotification(refuse);
  void channel.closed.then(() => {
    clearTimeout(patience);
    runtime.channels.delete(channel);
  });
  answerOn(channel)(messages.Hello, async ({ secret }) => {
    if (!sameSecret(String(secret), runtime.secret)) refuse();
    await runtime.store.until(({ phase }) => phase !== 'leaving');
    if (!socket.destroyed && !runtime.channels.has(channel)) {
      clearTimeout(patience);
      runtime.channels.add(channel);
      const id = randomUUID();
      serveClient(runtime, channel, id);
      serveWindow(runtime, channel, id);
    }
    return { build: thisBuild(), pid: process.pid };
  });
}
