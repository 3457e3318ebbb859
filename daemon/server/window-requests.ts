// What only an editor window sends on the private socket.
import { basename } from 'node:path';
import { CalvaChanged, type CalvaMessage, type OutputBatch, OutputLogged } from '../../protocol/messages/calva';
import * as messages from '../../protocol/messages/window';
import type { Channel } from '../../protocol/transport/ipc';
import { foldersOf } from '../app/db';
import type { Runtime } from '../app/runtime';
import { ANNOUNCEMENT } from '../editor/calva';
import { clientConfiguration } from '../editor/clients';
import { describeCall } from '../editor/confirmation';
import { withSpareFolder } from '../editor/spare-folder';
import { Window } from '../editor/window';
import type { OutputLog } from '../output/log';
import { QUERY_MARK } from '../repl/runtime/data';
import { answerOn } from './answer';
import { served } from './served';
import { Presenter } from './window-view';

/** Calva logs our questions and announcements too, and an empty result for each. */
function isOurs({ category, text }: CalvaMessage): boolean {
  const start = text.slice(0, 60).trimStart();
  return start.includes(QUERY_MARK) || start.startsWith(ANNOUNCEMENT) || (category === 'evaluationResults' && !start);
}

/** Before each piece of error output, Calva logs a line break or a heading such as `; agent  clj  user `. */
const isBanner = ({ category, text }: CalvaMessage): boolean =>
  category === 'evaluationErrorOutput' && /^\n(; .* \n)?$/.test(text);

function logOutput(runtime: Runtime, window: Window, { messages: logged, dropped }: OutputBatch): void {
  const logs = new Map<string, OutputLog>(
    foldersOf(window.facts()).map((folder) => [folder, runtime.workspace(folder).output]),
  );
  if (dropped) {
    const text = `${dropped} messages were dropped while the daemon was away or behind.`;
    for (const log of logs.values()) log.append({ category: 'otherErrorOutput', text });
  }
  for (const message of logged) {
    if (!message.text || isOurs(message) || isBanner(message)) continue;
    const category = message.category === 'clojureCode' ? 'evaluatedCode' : message.category;
    for (const folder of window.calva.route(message)) logs.get(folder)?.append({ ...message, category });
  }
}

export function serveWindow(runtime: Runtime, channel: Channel, id: string): void {
  const { store } = runtime;
  const answer = answerOn(channel);
  const window = new Window(id, channel, () => store.db.windows[id]);
  let presenter: Presenter | undefined;
  void channel.closed.then(() => {
    presenter?.close();
    store.dispatch([{ type: 'window/closed', id }]);
    runtime.windows.delete(id);
  });

  answer(messages.Announce, (announced) => {
    const taken = Object.values(store.db.windows).flatMap(foldersOf);
    const facts = withSpareFolder(announced, foldersOf(window.facts()), taken);
    runtime.windows.set(id, window);
    store.dispatch([{ type: 'window/announced', id, facts }]);
    void (presenter ??= new Presenter(runtime, window)).noticeFacts();
    return null;
  });
  answer(messages.ListFolders, () =>
    (window.facts()?.folders ?? []).map(({ path, name = basename(path) }) => ({
      label: name,
      description: path,
      path,
      configuration: clientConfiguration(path),
    })),
  );
  answer(messages.SetServer, async ({ folder, on }) => {
    store.dispatch([{ type: 'server/chosen', folder, on }]);
    return on ? served(runtime, folder) : {};
  });
  answer(messages.DescribeCall, ({ input }) => describeCall(input));
  channel.rpc.onNotification(messages.DocumentsOpen, ({ paths }) => void (window.documents = new Set(paths)));
  channel.rpc.onNotification(CalvaChanged, (state) => {
    window.calva.notice(state);
    void presenter?.survey();
  });
  channel.rpc.onNotification(OutputLogged, (batch) => {
    window.receive(batch);
    logOutput(runtime, window, batch);
  });
}
