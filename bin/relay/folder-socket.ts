// Gets an authenticated connection to a folder's MCP server.
import { connect, type Socket } from 'node:net';
import { type Daemon, unlessFrozen } from '../../protocol/client/connect';
import type { Link } from '../../protocol/client/link';
import { Failure } from '../../protocol/failure';
import { type Caller, Introduce, type Place, Serve, type Served } from '../../protocol/messages/daemon';
import { before, within } from '../../protocol/platform/time';
import { readSecret } from '../../protocol/transport/address';
import { greet, MAX_HANDSHAKE_BYTES } from '../../protocol/transport/handshake';
import { type LineReader, readLines } from '../../protocol/transport/lines';
import type { Introduction } from './stand-in';

const ANSWER_MS = 10_000;
const ATTEMPTS = 3;

export function dialFolder(served: Served, caller: Caller, onLine: (line: string) => void): Promise<Socket> {
  const handshake = greet(readSecret(), served, caller);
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

export interface FolderSocket {
  socket: Socket;
  folder: string;
  daemon: Daemon;
}

/** The daemon is well, but will not serve this client as things are. */
export class NotServed extends Failure {}

async function serve(daemon: Daemon, place: Place, caller: Caller): Promise<Served> {
  const request = daemon.rpc.sendRequest(Serve, { place, clientId: caller.id, pid: process.pid });
  return unlessFrozen(daemon, request).catch((error: { data?: { error: string; remedy?: string } }) => {
    throw error.data ? new NotServed(error.data.error, error.data.remedy) : (error as Error);
  });
}

export async function askIntroduction(link: Link, protocolVersion?: string): Promise<Introduction> {
  return withDaemon(link, (daemon) => unlessFrozen(daemon, daemon.rpc.sendRequest(Introduce, { protocolVersion })));
}

/** The port comes from the daemon, never from a port file, which may be stale. */
export const openFolderSocket = (
  link: Link,
  place: Place,
  caller: Caller,
  onLine: (line: string) => void,
): Promise<FolderSocket> =>
  withDaemon(link, async (daemon) => {
    const served = await serve(daemon, place, caller);
    return { socket: await dialFolder(served, caller, onLine), folder: served.folder, daemon };
  });

async function withDaemon<T>(link: Link, work: (daemon: Daemon) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const daemon = await link.connect();
    try {
      return await work(daemon);
    } catch (error) {
      if (error instanceof NotServed) throw error;
      // A daemon that was on its way out has a successor to ask.
      await within(50, daemon.closed, () => undefined);
      if (!daemon.socket.destroyed || attempt === ATTEMPTS) throw error;
    }
  }
}
