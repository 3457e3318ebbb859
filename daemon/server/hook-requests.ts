// What `calva-bd hook` asks on the private socket.
import { type AgentEdit, type EditedFile, ReviewEdit } from '../../protocol/messages/hook';
import { isInside, realPathOrSame } from '../../protocol/platform/files';
import type { Channel } from '../../protocol/transport/ipc';
import type { Runtime } from '../app/runtime';
import { conversationOf } from '../edit/hook/conversation';
import { reviewEdits } from '../edit/hook/review';
import { answerOn } from './answer';
import { folderForPlace } from './routing';

/** The files by the first of the agent's folders that holds them. Links are resolved, so none leads out of it. */
function byFolder({ store }: Runtime, places: string[], files: EditedFile[]): Map<string, EditedFile[]> {
  const folders = places.flatMap((cwd) => {
    try {
      return folderForPlace(store.db, { cwd });
    } catch {
      // An agent may also work outside any project.
      return [];
    }
  });
  const grouped = new Map<string, EditedFile[]>();
  for (const file of files) {
    const path = realPathOrSame(file.path);
    const folder = folders.find((one) => isInside(one, path));
    if (folder) grouped.set(folder, [...(grouped.get(folder) ?? []), { ...file, path }]);
  }
  return grouped;
}

async function review(
  runtime: Runtime,
  { agent, places, files, turn }: AgentEdit,
  signal: AbortSignal,
): Promise<string> {
  const conversation = turn && conversationOf(turn.conversation);
  if (conversation && !turn.canAnswer) {
    conversation.hold(files);
    return '';
  }
  const answers = [...byFolder(runtime, places, conversation?.release(files) ?? files)].map(([folder, edits]) => {
    const { project } = runtime.workspace(folder);
    const actor = { callerId: `hook ${folder}`, who: `${agent}-hook` };
    const work = reviewEdits({ project, journal: runtime.journal, actor, signal }, edits, conversation);
    return runtime.activity.during(folder, work, actor.who);
  });
  return (await Promise.all(answers)).filter(Boolean).join('\n\n');
}

export function serveHook(runtime: Runtime, channel: Channel): void {
  answerOn(channel)(ReviewEdit, (edit) => {
    const gone = new AbortController();
    void channel.closed.then(() => gone.abort());
    return review(runtime, edit, gone.signal);
  });
}
