// What `calva-bd test --watch` asks on the private socket.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { AwaitChange } from '../../protocol/messages/tests';
import type { Channel } from '../../protocol/transport/ipc';
import type { Runtime } from '../app/runtime';
import type { ProjectIndex } from '../project/model/project-index';
import { answerOn } from './answer';
import { folderForPlace } from './routing';

const POLL_MS = 200;

const states = new WeakMap<ProjectIndex, string>();

/** Typing in an editor does not change it; saving does. */
function stateOf(index: ProjectIndex): string {
  if (!states.has(index)) {
    const stamps = index.files.map(({ path, changedAt }) => `${path} ${changedAt}`);
    states.set(index, createHash('sha1').update(stamps.join('\n')).digest('hex'));
  }
  return states.get(index)!;
}

export function serveWatch(runtime: Runtime, channel: Channel): void {
  answerOn(channel)(AwaitChange, async ({ place, since }) => {
    const folder = folderForPlace(runtime.store.db, place);
    for (;;) {
      const state = stateOf(await runtime.workspace(folder).project.index());
      if (state !== since || channel.socket.destroyed) return state;
      await sleep(POLL_MS);
    }
  });
}
