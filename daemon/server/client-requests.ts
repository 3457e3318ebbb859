// What any peer may ask on the private socket: a relay, the CLI or a window.
import { Failure } from '../../protocol/failure';
import { MB } from '../../protocol/limits';
import * as messages from '../../protocol/messages/daemon';
import { ListEdits, ShowEdit } from '../../protocol/messages/edits';
import { canBeProject } from '../../protocol/platform/paths';
import { DEFAULT_SETTINGS } from '../../protocol/settings';
import type { Channel } from '../../protocol/transport/ipc';
import type { Runtime } from '../app/runtime';
import { listEdits, showEdit } from '../edit/history';
import { answerOn } from './answer';
import { callTool } from './calls';
import { folderForClient } from './client-folder';
import { introduction } from './mcp/listing';
import { existingFolder, folderForPlace } from './routing';
import { served } from './served';
import { statusOf } from './status';

export function serveClient(runtime: Runtime, channel: Channel, windowId: string): void {
  const { store } = runtime;
  const answer = answerOn(channel);
  const calls = new Set<AbortController>();
  const clientIds = new Set<string>();
  void channel.closed.then(() => {
    for (const call of calls) call.abort();
    for (const id of clientIds) if (runtime.relays.get(id) === channel) runtime.relays.delete(id);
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
  answer(messages.Ping, () => null);
  answer(messages.Introduce, ({ protocolVersion }) =>
    introduction({ ...DEFAULT_SETTINGS, ...store.db.userSettings }, protocolVersion),
  );
  answer(messages.Serve, async ({ place, clientId: id, pid }) => {
    const leave = (): void => store.dispatch([{ type: 'client/left', id }]);
    const folder = await folderForClient(store.db, place).catch((error: unknown) => {
      leave();
      throw error;
    });
    if (channel.socket.destroyed) throw new Failure('The client has gone.');
    if (store.db.clients[id]?.folder !== folder) leave();
    clientIds.add(id);
    runtime.relays.set(id, channel);
    store.dispatch([{ type: 'client/joined', id, folder, pid }]);
    return served(runtime, folder);
  });
  answer(messages.Up, ({ folder: path }) => {
    const folder = existingFolder(path);
    if (!canBeProject(folder)) throw new Failure(`${folder} is not a project.`, "Give a project's folder.");
    store.dispatch([{ type: 'folder/up', folder }]);
    return served(runtime, folder);
  });
  answer(messages.Down, ({ folder }) => {
    if (!store.db.remembered[folder]?.up) throw new Failure(`${folder} is not up.`, '`calva-bd status` shows what is.');
    store.dispatch([{ type: 'folder/down', folder }]);
    return null;
  });
  answer(messages.CallTool, ({ tool, input, caller, place, progressId }, token) => {
    const from = place ? { folder: folderForPlace(store.db, place) } : { windowId };
    // The CLI is one caller per folder, whichever of its processes speaks.
    const id = from.folder ? `${caller.id} ${from.folder}` : windowId;
    const call = new AbortController();
    calls.add(call);
    token.onCancellationRequested(() => call.abort());
    const onProgress = (message: string): void => {
      if (progressId !== undefined)
        channel.rpc.sendNotification(messages.ToolProgress, { progressId, message }).catch(() => undefined);
    };
    return callTool(runtime, {
      tool,
      input,
      caller: { ...caller, id },
      channel,
      from,
      signal: call.signal,
      onProgress,
    }).finally(() => calls.delete(call));
  });
  answer(ListEdits, ({ place, limit }) => listEdits(runtime.journal, folderForPlace(store.db, place), limit));
  answer(ShowEdit, ({ place, id }) => showEdit(runtime.journal, folderForPlace(store.db, place), id));
  answer(messages.ReadOutput, ({ place, sinceLine, limit }) =>
    runtime.workspace(folderForPlace(store.db, place)).output.read({ sinceLine, limit, maxLength: 4 * MB }),
  );
  answer(messages.ClearOutput, ({ place }) => {
    runtime.workspace(folderForPlace(store.db, place)).output.clear();
    return null;
  });
}
