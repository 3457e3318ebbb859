// Where the daemon listens, and the secret that admits a peer. Both are new at each start.
import { lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../failure';
import { realPath } from '../platform/files';
import { SOCKETS_ARE_FILES } from '../platform/os';
import { home, secretPath, shortHash } from '../platform/paths';
import { randomToken } from './handshake';

/** macOS allows 104 bytes with the terminator, and Node truncates a longer path without a word. */
const MAX_SOCKET_PATH_BYTES = 103;

/** It names its daemon's process, which a frozen daemon cannot be asked for. */
export const newSecret = (): string => `${process.pid}.${randomToken()}`;
export const readSecret = (dir = home()): string => readFileSync(secretPath(dir), 'utf8');

/** Undefined for the secret of a daemon from before the challenge, which can only be greeted and asked to retire. */
export const pidIn = (secret: string): string | undefined => /^(\d+)\./.exec(secret)?.[1];

/** Any user can create a named pipe, so its name is one that only readers of the secret can work out. */
const pipeName = (realHome: string, secret: string): string =>
  `calva-bd-${shortHash(pidIn(secret) ? secret : realHome)}`;

export function socketPath(dir = home()): string {
  const realHome = realPath(dir);
  // node-ipc adds the named pipe's prefix.
  if (!SOCKETS_ARE_FILES) return pipeName(realHome, readSecret(dir));
  const path = join(realHome, 'daemon.sock');
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return path;
  // Not os.tmpdir(): every process must agree on the place, whatever its environment.
  const shared = `/tmp/calva-bd-${process.getuid!()}`;
  mkdirSync(shared, { recursive: true, mode: 0o700 });
  const stats = lstatSync(shared);
  if (!stats.isDirectory() || stats.uid !== process.getuid!() || stats.mode & 0o077) {
    throw new Failure(`${shared} is not a private folder of this user.`, 'Remove it, or shorten CALVA_BD_HOME.');
  }
  return join(shared, `${shortHash(realHome)}.sock`);
}
