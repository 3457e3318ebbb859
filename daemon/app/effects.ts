import { setTimeout as sleep } from 'node:timers/promises';
import { spawnDaemon } from '../../protocol/client/connect';
import { messageOf } from '../../protocol/failure';
import { Stopping } from '../../protocol/messages/daemon';
import { within } from '../../protocol/platform/time';
import { ServerChanged } from '../../protocol/messages/window';
import type { Departure, Effect } from './actions';
import { portOf, windowsOf } from './db';
import { log } from '../support/log';
import { removePortFile } from '../server/mcp/port-file';
import { FolderServer } from '../server/mcp/socket';
import { NbbProcess } from '../repl/launch/nbb';
import type { Runtime } from './runtime';
import { Workspace } from './workspace';

const IDLE_MS = Number(process.env.CALVA_BD_IDLE_MS) || 30 * 60_000;
/** Lets the last replies and notices leave their sockets. */
const LINGER_MS = 30;

function take<T>(resources: Map<string, T>, key: string): T | undefined {
  const resource = resources.get(key);
  resources.delete(key);
  return resource;
}

async function exit(runtime: Runtime, why: Departure): Promise<never> {
  log.info(`Exiting (${why}).`);
  try {
    for (const { rpc } of runtime.channels)
      rpc.sendNotification(Stopping, { byUser: why === 'stop' }).catch(() => undefined);
    await sleep(LINGER_MS);
    for (const resource of [...runtime.servers.values(), ...runtime.nbbs.values()]) resource.close();
    const closing = [...runtime.workspaces.values()].map((workspace) => workspace.close());
    await within(1000, Promise.all([...closing, log.flush()]), () => undefined);
    // Last, as a successor may start the moment that it is gone.
    runtime.removeSocket();
    // The newer build that asked for this may be long gone. `calva-bd restart` starts its own.
    if (why === 'upgrade') spawnDaemon();
  } catch (error) {
    console.error(`The daemon could not clean up: ${messageOf(error)}`);
  }
  process.exit(0);
}

export function perform(runtime: Runtime, effect: Effect): unknown {
  const { db } = runtime.store;
  switch (effect.type) {
    case 'await-idle':
      return runtime.activity.idleFor(effect.atOnce ? 0 : IDLE_MS, effect.name, effect.folder);
    case 'save-state':
      return runtime.stateFile.save(db);
    case 'set-log-level':
      return log.setLevel(effect.level);
    case 'exit':
      return exit(runtime, effect.why);
    case 'open-folder':
      runtime.workspaces.set(effect.folder, new Workspace(effect.folder));
      return runtime.workspace(effect.folder);
    case 'release-folder':
      return take(runtime.workspaces, effect.folder)?.close();
    case 'release-caller':
      return [...runtime.workspaces.values()]
        .flatMap(({ direct }) => direct.all())
        .forEach((repl) => repl.releaseLanes((lane) => lane.startsWith(`${effect.callerId}\n`)));
    case 'listen':
      if (!runtime.servers.has(effect.folder))
        runtime.servers.set(effect.folder, new FolderServer(runtime, effect.folder));
      return runtime.servers.get(effect.folder)!.listen(effect.ports);
    case 'stop-listening':
      return take(runtime.servers, effect.folder)?.close();
    case 'remove-port-file':
      return removePortFile(effect.folder, effect.port);
    case 'announce-lists':
      return runtime.servers.get(effect.folder)?.announceLists();
    case 'tell-windows':
      return windowsOf(db, effect.folder).forEach((id) =>
        runtime.windows.get(id)?.tell(ServerChanged, { folder: effect.folder, port: portOf(db, effect.folder) }),
      );
    case 'start-nbb': {
      const nbb = new NbbProcess(effect.folder, effect.program, (message) =>
        runtime.workspace(effect.folder).output.stream(message),
      );
      runtime.nbbs.set(effect.folder, nbb);
      return nbb.started;
    }
    case 'await-nbb-end':
      return runtime.nbbs.get(effect.folder)?.ended;
    case 'stop-nbb':
      return take(runtime.nbbs, effect.folder)?.close();
  }
}
