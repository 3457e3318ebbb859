import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Build, isNewer, thisBuild } from '../build';
import { codeOf, Failure } from '../failure';
import { Hello, Retire } from '../messages/daemon';
import { home, logPath, secretPath, socketPath } from '../platform/paths';
import { before, endsWithin } from '../platform/time';
import { type Channel, dial } from '../transport/ipc';
import { DAEMON_BUNDLE, DAEMON_BUNDLES, installBundles } from './bundles';

const START_MS = 20_000;
const ANSWER_MS = 10_000;

export interface Daemon extends Channel {
  build: Build;
  pid: number;
}

const SANDBOX_CODES = ['EPERM', 'EACCES', 'EROFS'];

function asSandboxFailure(error: unknown): unknown {
  if (!SANDBOX_CODES.includes(codeOf(error) ?? '')) return error;
  return new Failure(
    `This process may not use the daemon's socket or files in ${home()} (${codeOf(error)}).`,
    "If it runs in an agent's sandbox, allow that folder and Unix sockets there. Otherwise check the folder's owner.",
  );
}

/** Nobody listens. A daemon that is merely slow, or a sandbox, gives another error. */
export const isAbsent = (error: unknown): boolean => ['ENOENT', 'ECONNREFUSED'].includes(codeOf(error) ?? '');

/** The running daemon, if there is one. Starts nothing. */
export async function findDaemon(): Promise<Daemon | undefined> {
  let channel: Channel | undefined;
  try {
    channel = await dial(socketPath());
    const greeting = channel.rpc.sendRequest(Hello, { secret: readFileSync(secretPath(), 'utf8') });
    const silent = (): Failure =>
      new Failure('The daemon does not answer.', `See ${logPath()}; if it is frozen, end the process named there.`);
    const hello = await before(ANSWER_MS, greeting, silent);
    // Its answer may be handled after it has gone.
    return channel.socket.destroyed ? undefined : { ...channel, ...hello };
  } catch (error) {
    const wasLeaving = channel?.socket.destroyed || codeOf(error) === 'ECONNRESET';
    channel?.socket.destroy();
    if (isAbsent(error) || wasLeaving) return undefined;
    throw asSandboxFailure(error);
  }
}

/** Starts the installed daemon. If another is running, or wins the race, it exits with 0. */
export function spawnDaemon(): ChildProcess {
  // These would tie the daemon to the first window, or to a debugger.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(VSCODE_|NODE_OPTIONS$)/.test(name));
  const log = openSync(logPath(), 'a', 0o600);
  const child = spawn(process.execPath, [join(home(), DAEMON_BUNDLE)], {
    cwd: home(),
    env: { ...Object.fromEntries(inherited), CALVA_BD_HOME: home(), ELECTRON_RUN_AS_NODE: '1' },
    detached: true,
    stdio: ['ignore', 'ignore', log],
    windowsHide: true,
  });
  closeSync(log);
  child.on('error', () => undefined).unref();
  return child;
}

async function startDaemon(): Promise<Daemon> {
  let child: ChildProcess | undefined;
  for (const deadline = Date.now() + START_MS; Date.now() < deadline; await sleep(5)) {
    const daemon = await findDaemon();
    // A starter that has lost could otherwise come late, and bring back a daemon that the user has since stopped.
    if (daemon && daemon.pid !== child?.pid) child?.kill();
    if (daemon) return daemon;
    if (child && (child.exitCode || child.signalCode)) break;
    // A child that exited with 0 met a daemon that has left since.
    if (child && child.exitCode !== 0) continue;
    try {
      installBundles(DAEMON_BUNDLES);
      child = spawnDaemon();
    } catch (error) {
      throw asSandboxFailure(error);
    }
  }
  throw new Failure('The daemon did not start.', `The cause is at the end of ${logPath()}.`);
}

export function requireCompatible(daemon: Daemon): Daemon {
  const ours = thisBuild();
  if (daemon.build.protocol === ours.protocol) return daemon;
  daemon.socket.destroy();
  throw new Failure(
    `This is calva-bd ${ours.version}, which cannot talk to the running daemon, ${daemon.build.version}.`,
    isNewer(ours, daemon.build)
      ? 'That daemon is replaced once its calls have finished; `calva-bd restart` replaces it now.'
      : `Update this copy (${__dirname}) to ${daemon.build.version} or later, then restart it.`,
  );
}

/** Joins the daemon or starts it, and has an older one make way for this build. */
export async function connectDaemon(): Promise<Daemon> {
  const daemon = await startDaemon();
  if (!isNewer(thisBuild(), daemon.build)) return requireCompatible(daemon);
  installBundles(DAEMON_BUNDLES);
  const { now } = await daemon.rpc.sendRequest(Retire, {}).catch(() => ({ now: true }));
  const hasLeft = now && (await endsWithin(ANSWER_MS, daemon.closed));
  return requireCompatible(hasLeft ? await startDaemon() : daemon);
}
