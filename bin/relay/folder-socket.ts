// Gets an authenticated connection to a folder's MCP server.
import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import type { Link } from '../../protocol/client/link';
import { Failure } from '../../protocol/failure';
import { type Caller, type Place, Serve, type Served } from '../../protocol/messages/daemon';
import { secretPath } from '../../protocol/platform/paths';
import { before, within } from '../../protocol/platform/time';
import { greet, MAX_HANDSHAKE_BYTES } from '../../protocol/transport/handshake';
import { type LineReader, readLines } from '../../protocol/transport/lines';

const ANSWER_MS = 10_000;
const ATTEMPTS = 3;

export function dialFolder(served: Served, caller: Caller, onLine: (line: string) => void): Promise<Socket> {
  const handshake = greet(readFileSync(secretPath(), 'utf8'), served, caller);
  const socket = connect({ port: served.port, host: '127.0.0.1', noDelay: true });
  const stranger = (): Failure => {
    socket.destroy();
    return new Failure(
      `Port ${served.port} does not answer as the server of ${served.folder}.`,
      'Run `calva-bd doctor`.',
    );
  };
  const admitted = new Promise<Socket>((resolve, reject) => {
    const refuse = (): void => reject(stranger());
    const reader: LineReader = {
      maxBytes: MAX_HANDSHAKE_BYTES,
      onTooLong: refuse,
      onLine(challenge) {
        const answer = handshake.answer(challenge);
        if (!answer) return refuse();
        socket.write(`${answer}\n`);
        Object.assign(reader, { maxBytes: Infinity, onLine });
        resolve(socket);
      },
    };
    readLines(socket.on('error', refuse).on('close', refuse), reader);
    socket.write(`${handshake.greeting}\n`);
  });
  return before(ANSWER_MS, admitted, stranger);
}

/** The port comes from the daemon, never from a port file, which may be stale. */
export async function openFolderSocket(
  link: Link,
  place: Place,
  caller: Caller,
  onLine: (line: string) => void,
): Promise<{ socket: Socket; folder: string }> {
  for (let attempt = 1; ; attempt++) {
    const daemon = await link.connect();
    try {
      const silent = (): Failure => new Failure('The daemon does not answer.', 'Run `calva-bd doctor`.');
      const request = daemon.rpc.sendRequest(Serve, { place, clientId: caller.id, pid: process.pid });
      const served = await before(ANSWER_MS, request, silent);
      return { socket: await dialFolder(served, caller, onLine), folder: served.folder };
    } catch (error) {
      // A daemon that was on its way out has a successor to ask.
      await within(50, daemon.closed, () => undefined);
      if (!daemon.socket.destroyed || attempt === ATTEMPTS) throw error;
    }
  }
}
