import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Build, isNewer, thisBuild } from '../build';
import { codeOf, Failure } from '../failure';
import { Challenge, type Environment, Hello, Ping, ReadEnvironment, Retire } from '../messages/daemon';
import { home, logPath, secretPath } from '../platform/paths';
import { before, endsWithin } from '../platform/time';
import { pidIn, readSecret, socketPath } from '../transport/address';
import { daemonProof, randomToken, sameSecret } from '../transport/handshake';
import { type Channel, dial } from '../transport/ipc';
import { DAEMON_BUNDLES, installBundles } from './bundles';
import { isCalledOff, returnTicket, spawnDaemon, START_MS, takeTicket } from './start';

/** How often a client that waits for an answer checks that the daemon is alive. */
export const PULSE_MS = 2000;
const FROZEN_MS = 15_000;
const RETRY_MS = 20;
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

const frozen = (pid: string | number = `named in ${logPath()}`): Failure =>
  new Failure(
    'The daemon does not answer.',
    `If it stays frozen, end the process ${pid}; the next call starts another.`,
  );

export class Stopped extends Failure {
  constructor() {
    super('The daemon was stopped with `calva-bd stop`.', 'Start it with `calva-bd restart`.');
  }
}

async function greet({ rpc }: Channel, secret: string): Promise<{ build: Build; pid: number }> {
  if (pidIn(secret)) {
    const nonce = randomToken();
    const answer = (await rpc.sendRequest(Challenge, { nonce })) as { proof?: unknown } | null;
    if (!sameSecret(String(answer?.proof), daemonProof(secret, nonce))) {
      throw new Failure(
        "Another program listens on the daemon's socket, so nothing was sent to it.",
        `End that program, delete ${secretPath()}, and run \`calva-bd restart\`.`,
      );
    }
  }
  return rpc.sendRequest(Hello, { secret });
}

const ownEnvironment = (): Environment => ({
  variables: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
  node: process.versions.electron ? undefined : process.execPath,
  script: __filename,
});

/** The running daemon, if there is one. Starts nothing. */
export async function findDaemon(): Promise<Daemon | undefined> {
  let channel: Channel | undefined;
  try {
    if (!statSync(secretPath(), { throwIfNoEntry: false })) return undefined;
    channel = await dial(socketPath());
    const secret = readSecret();
    const hello = await before(ANSWER_MS, greet(channel, secret), () => frozen(pidIn(secret)));
    channel.rpc.onRequest(ReadEnvironment, ownEnvironment);
    // Its answer may be handled after it has gone.
    return channel.socket.destroyed ? undefined : { ...channel, ...hello };
  } catch (error) {
    const wasLeaving = channel?.socket.destroyed || codeOf(error) === 'ECONNRESET';
    channel?.socket.destroy();
    if (isAbsent(error) || wasLeaving) return undefined;
    throw asSandboxFailure(error);
  }
}

/** Rejects, and ends the connection, if the daemon is frozen. One that has gone closes the connection by itself. */
export async function requirePulse(daemon: Daemon): Promise<void> {
  if (await endsWithin(FROZEN_MS, Promise.allSettled([daemon.rpc.sendRequest(Ping, {})]))) return;
  // After the caller has heard why, as this fails its requests too.
  setImmediate(() => daemon.socket.destroy());
  throw frozen(daemon.pid);
}

/** Settles like `work`, however long that takes, unless the daemon freezes. */
export async function unlessFrozen<T>(daemon: Daemon, work: Promise<T>): Promise<T> {
  while (!(await endsWithin(PULSE_MS, work))) await requirePulse(daemon);
  return work;
}

async function startDaemon(): Promise<Daemon> {
  installBundles(DAEMON_BUNDLES);
  const ticket = takeTicket();
  const failed = (): Failure => new Failure('The daemon did not start.', `The cause is at the end of ${logPath()}.`);
  // The daemon that ours met may be on its way out, and then another is needed.
  for (const deadline = Date.now() + START_MS; ; await sleep(RETRY_MS)) {
    const listens = await before(deadline - Date.now(), spawnDaemon(ticket), failed);
    const daemon = await findDaemon();
    if (!daemon && isCalledOff(ticket)) throw new Stopped();
    if (daemon || !listens) returnTicket(ticket);
    if (daemon) return daemon;
    if (!listens) throw failed();
  }
}

async function joinOrStart(): Promise<Daemon> {
  try {
    return (await findDaemon()) ?? (await startDaemon());
  } catch (error) {
    throw asSandboxFailure(error);
  }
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
  const daemon = await joinOrStart();
  if (!isNewer(thisBuild(), daemon.build)) return requireCompatible(daemon);
  installBundles(DAEMON_BUNDLES);
  const { now } = await daemon.rpc.sendRequest(Retire, {}).catch(() => ({ now: true }));
  const hasLeft = now && (await endsWithin(ANSWER_MS, daemon.closed));
  return requireCompatible(hasLeft ? await joinOrStart() : daemon);
}
