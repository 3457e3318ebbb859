// What only an editor window sends on the private socket.
import * as windowMessages from '../../protocol/messages/window';
import type { Channel } from '../../protocol/transport/ipc';
import { foldersOf } from '../app/db';
import type { Runtime } from '../app/runtime';
import { Window } from '../editor/window';
import type { OutputLog } from '../output/log';
import { foldersOfSession } from '../repl/routes/calva';
import { QUERY_MARK } from '../repl/routes/repl';
import { answerOn } from './answer';
import { served } from './served';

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

export function serveWindow(runtime: Runtime, channel: Channel, id: string): void {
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
