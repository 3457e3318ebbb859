import { setTimeout as sleep } from 'node:timers/promises';
import { spawnDaemon } from '../../protocol/client/start';
import { messageOf } from '../../protocol/failure';
import type { OutputMessage, ReplKind } from '../../protocol/messages/daemon';
import { within } from '../../protocol/platform/time';
import { hasClojure } from '../project/has-clojure';
import { ReplProcess } from '../repl/launch/process';
import { log } from '../support/log';
import type { Departure, Effect, ResultOf } from './actions';
import type { Db } from './db';
import type { Resources } from './resources';

const IDLE_MS = Number(process.env.CALVA_BD_IDLE_MS) || 30 * 60_000;
/** Lets the last replies and notices leave their sockets. */
const LINGER_MS = 30;

function take<T>(resources: Map<string, T>, key: string): T | undefined {
  const resource = resources.get(key);
  resources.delete(key);
  return resource;
}

async function stopRepls(processes: Resources['replProcesses'], folder: string): Promise<void> {
  await Promise.all([...(take(processes, folder)?.values() ?? [])].map((repl) => repl.close()));
}

async function exit({ sockets, listeners, replProcesses, workspaces }: Resources, why: Departure): Promise<never> {
  log.info(`Exiting (${why}).`);
  try {
    sockets.announceExit(why === 'stop');
    await sleep(LINGER_MS);
    for (const listener of listeners.values()) listener.close();
    const repls = [...replProcesses.keys()].map((folder) => stopRepls(replProcesses, folder));
    const closing = [...workspaces.values()].map((workspace) => workspace.close());
    await within(1000, Promise.all([...repls, ...closing, log.flush()]), () => undefined);
    // Last, as a successor may start the moment that it is gone.
    sockets.removeControlSocket();
    // The newer build that asked for this may be long gone. `calva-bd restart` starts its own.
    if (why === 'upgrade') void spawnDaemon();
  } catch (error) {
    console.error(`The daemon could not clean up: ${messageOf(error)}`);
  }
  process.exit(0);
}

type Performer<E extends Effect> = (effect: E, resources: Resources, db: Db) => ResultOf<E> | Promise<ResultOf<E>>;

const PERFORMERS: { [E in Effect as E['type']]: Performer<E> } = {
  'await-idle': ({ atOnce, name, folder }, { activity }) => activity.idleFor(atOnce ? 0 : IDLE_MS, name, folder),
  'save-state': (_, { stateFile }, db) => stateFile.save(db),
  'set-log-level': ({ level }) => log.setLevel(level),
  exit: ({ why }, resources) => exit(resources, why),
  'open-folder': ({ folder }, resources) => {
    resources.workspaces.set(folder, resources.newWorkspace(folder));
    resources.workspace(folder);
  },
  'release-folder': ({ folder }, { workspaces }) => take(workspaces, folder)?.close(),
  'release-caller': ({ callerId }, { workspaces }) => workspaces.forEach(({ repls }) => repls.release(callerId)),
  'look-for-clojure': ({ folder }) => hasClojure(folder),
  listen: ({ folder, ports }, { listeners, sockets }) => {
    if (!listeners.has(folder)) listeners.set(folder, sockets.listenerFor(folder));
    return listeners.get(folder)!.listen(ports);
  },
  'stop-listening': ({ folder }, { listeners }) => take(listeners, folder)?.close(),
  'remove-port-file': ({ folder, port }, { sockets }) => sockets.removePortFile(folder, port),
  'announce-lists': ({ folder }, { listeners }) => listeners.get(folder)?.announceLists(),
  'start-repl': ({ folder, recipe, variables }, resources) => {
    const byKind = resources.replProcesses.get(folder) ?? new Map<ReplKind, ReplProcess>();
    const onOutput = (message: OutputMessage): void => resources.workspace(folder).output.stream(message);
    const repl = new ReplProcess(folder, recipe, variables?.value ?? process.env, onOutput, byKind.get(recipe.kind));
    resources.replProcesses.set(folder, byKind.set(recipe.kind, repl));
    return repl.listening;
  },
  'await-repl-end': ({ folder, kind }, { replProcesses }) => replProcesses.get(folder)!.get(kind)!.ended,
  'stop-repls': ({ folder }, { replProcesses }) => stopRepls(replProcesses, folder),
};

export const perform = (effect: Effect, resources: Resources, db: Db): unknown =>
  (PERFORMERS[effect.type] as Performer<Effect>)(effect, resources, db);
