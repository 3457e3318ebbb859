// Reaches a daemon that runs and is up to date. Loading the usual client would take the hook past twice Node's start.
import { connect, type Socket } from 'node:net';
import { type Build, isNewer, thisBuild } from '../../protocol/build';
import { SOCKETS_ARE_FILES } from '../../protocol/platform/os';
import { readSecret, socketPath } from '../../protocol/transport/address';
import { daemonProof, randomToken, sameSecret } from '../../protocol/transport/handshake';

export type Ask = <Result>(method: string, params: object) => Promise<Result>;

interface Message {
  id?: number;
  result?: unknown;
  error?: unknown;
}

/** JSON-RPC with a Content-Length header, one request at a time. */
function askerOn(socket: Socket): Ask {
  let received = Buffer.alloc(0);
  let settle: (message: Message) => void = () => undefined;
  socket.on('error', (error) => settle({ error }));
  socket.on('close', () => settle({ error: 'closed' }));
  socket.on('data', (chunk: Buffer) => {
    received = Buffer.concat([received, chunk]);
    for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(received.toString('latin1', 0, 64)));) {
      const end = header[0].length + Number(header[1]);
      if (received.length < end) return;
      const message = JSON.parse(received.toString('utf8', header[0].length, end)) as Message;
      received = received.subarray(end);
      if (message.id !== undefined) settle(message);
    }
  });
  return (method, params) =>
    new Promise((resolve, reject) => {
      settle = ({ result, error }) => (error ? reject(new Error(`${method} failed`)) : resolve(result as never));
      const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
      socket.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    });
}

/** Rejects if there is no such daemon. */
export async function runningDaemon(): Promise<Ask> {
  const [secret, nonce] = [readSecret(), randomToken()];
  const ask = askerOn(connect(SOCKETS_ARE_FILES ? socketPath() : `\\\\.\\pipe\\${socketPath()}`));
  const { proof } = await ask<{ proof: unknown }>('challenge', { nonce });
  if (!sameSecret(String(proof), daemonProof(secret, nonce))) throw new Error('This is not the daemon.');
  const { build } = await ask<{ build: Build }>('hello', { secret });
  if (isNewer(thisBuild(), build) || build.protocol !== thisBuild().protocol) throw new Error('Its build differs.');
  return ask;
}
