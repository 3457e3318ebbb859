// Becoming the user's one daemon: lock, probe, unlink, listen, unlock.
import { chmodSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { isAbsent } from '../../protocol/client/connect';
import { writeAtomically } from '../../protocol/platform/files';
import { ensurePrivateDirectory, home, secretPath, socketPath } from '../../protocol/platform/paths';
import { type Channel, dial, listen } from '../../protocol/transport/ipc';

export interface Claim {
  /** False once the socket has been removed, or has become a successor's. */
  isOurs(): boolean;
  remove(): void;
}

async function isTaken(path: string): Promise<boolean> {
  try {
    (await dial(path)).socket.destroy();
    return true;
  } catch (error) {
    // Slow is not dead: only a refusal shows that nobody listens.
    return !isAbsent(error);
  }
}

/** Undefined when another daemon has the socket. `onWon` runs before any client can connect. */
export async function claimSocket(
  secret: string,
  onWon: () => void,
  onChannel: (channel: Channel) => void,
): Promise<Claim | undefined> {
  ensurePrivateDirectory(home());
  const path = socketPath();
  const unlock = await lock(join(home(), 'start'), {
    realpath: false,
    stale: 5000,
    retries: { retries: 200, minTimeout: 10, maxTimeout: 100 },
  });
  try {
    if (await isTaken(path)) return undefined;
    const isFile = process.platform !== 'win32';
    if (isFile) rmSync(path, { force: true });
    rmSync(secretPath(), { force: true });
    writeAtomically(secretPath(), secret, 0o600);
    onWon();
    await listen(path, onChannel);
    if (!isFile) return { isOurs: () => true, remove: () => undefined };
    chmodSync(path, 0o600);
    const identity = (): string => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return `${stats?.ino} ${stats?.birthtimeMs}`;
    };
    const ours = identity();
    return { isOurs: () => identity() === ours, remove: () => void (identity() === ours && rmSync(path)) };
  } finally {
    await unlock();
  }
}
