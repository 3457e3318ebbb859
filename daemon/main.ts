// Wires the parts together.
import { thisBuild } from '../protocol/build';
import { isCalledOff, restoreEnvironment, tellStarter } from '../protocol/client/start';
import { newSecret } from '../protocol/transport/address';
import { Runtime } from './app/runtime';
import { recover } from './edit/recovery';
import { claimSocket } from './server/claim';
import { ControlServer } from './server/control';
import { removePortFile } from './server/mcp/port-file';
import { FolderServer } from './server/mcp/socket';
import { log } from './support/log';

const WATCH_MS = 1000;

async function main(): Promise<void> {
  restoreEnvironment();
  const secret = newSecret();
  const runtime: Runtime = new Runtime({
    listenerFor: (folder) => new FolderServer(runtime, secret, folder),
    removePortFile,
    announceExit: (byUser) => control.announceExit(byUser),
    removeControlSocket: () => claim?.remove(),
  });
  const control = new ControlServer(runtime, secret);
  const start = async (): Promise<void> => {
    await recover(runtime.journal);
    runtime.store.dispatch([{ type: 'daemon/started', stored: runtime.stateFile.load() }]);
  };
  const claim = await claimSocket(secret, start, (channel) => control.accept(channel));
  // Only now: a `stop` that comes later finds the socket.
  const ticket = process.argv[2];
  if (claim && ticket && isCalledOff(ticket)) runtime.store.dispatch([{ type: 'daemon/leave', why: 'stop' }]);
  tellStarter();
  if (!claim) process.exit(0);
  log.info(`calva-bd ${thisBuild().version} started as process ${process.pid}.`);

  const leave = (): void => runtime.store.dispatch([{ type: 'daemon/leave', why: 'signal' }]);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, leave);
  // A write past the file size limit should fail by itself, but the lock library makes the signal fatal.
  process.on('SIGXFSZ', () => undefined);
  // One request's bug must not end everyone's daemon.
  process.on('uncaughtException', (error) => log.bug('Uncaught', error));
  setInterval(() => {
    // Nobody can reach a daemon that has lost its socket.
    if (!claim.isOurs()) leave();
    // Clients hear of a changed settings file without having to call first.
    for (const folder of runtime.listeners.keys()) runtime.workspace(folder);
  }, WATCH_MS);
}

main().catch((error: unknown) => {
  console.error(`${new Date().toISOString()} error The daemon could not start:`, error);
  process.exit(1);
});
