// Becoming the user's one daemon: lock, probe, unlink, listen, unlock.
import { chmodSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { isAbsent } from '../../protocol/client/connect';
import { readIfPresent, writeAtomically } from '../../protocol/platform/files';
import { SOCKETS_ARE_FILES } from '../../protocol/platform/os';
import { ensurePrivateDirectory, home, secretPath } from '../../protocol/platform/paths';
import { socketPath } from '../../protocol/transport/address';
import { type Channel, dial, listen } from '../../protocol/transport/ipc';

export interface Claim {
  /** False once the socket or the secret has been removed, or has become a successor's. */
  isOurs(): boolean;
  remove(): void;
}

async function isTaken(): Promise<boolean> {
  try {
    (await dial(socketPath())).socket.destroy();
    return true;
  } catch (error) {
    // Slow is not dead: only a refusal shows that nobody listens.
    return !isAbsent(error);
  }
}

function claimOn(path: string, secret: string): Claim {
  const identity = (): string => {
    const stats = SOCKETS_ARE_FILES ? statSync(path, { throwIfNoEntry: false }) : undefined;
    return `${stats?.ino} ${stats?.birthtimeMs}`;
  };
  const ours = identity();
  const hasSocket = (): boolean => identity() === ours;
  const hasSecret = (): boolean => readIfPresent(secretPath()) === secret;
  return {
    isOurs: () => hasSocket() && hasSecret(),
    remove() {
      if (hasSocket() && hasSecret()) rmSync(secretPath());
      if (hasSocket() && SOCKETS_ARE_FILES) rmSync(path);
    },
  };
}

/** Undefined when another daemon has the socket. `onWon` runs before any client can connect. */
export async function claimSocket(
  secret: string,
  onWon: () => Promise<void>,
  onChannel: (channel: Channel) => void,
): Promise<Claim | undefined> {
  ensurePrivateDirectory(home());
  const unlock = await lock(join(home(), 'start'), {
    realpath: false,
    stale: 5000,
    retries: { retries: 200, minTimeout: 10, maxTimeout: 100 },
  });
  try {
    if (await isTaken()) return undefined;
    rmSync(secretPath(), { force: true });
    writeAtomically(secretPath(), secret, 0o600);
    const path = socketPath();
    if (SOCKETS_ARE_FILES) rmSync(path, { force: true });
    await onWon();
    await listen(path, onChannel);
    if (SOCKETS_ARE_FILES) chmodSync(path, 0o600);
    return claimOn(path, secret);
  } finally {
    await unlock();
  }
}
