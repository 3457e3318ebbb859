// The only importer of node-ipc, which is pinned because neighbouring releases carried malware.
import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import ipc, { type Ipc } from 'node-ipc';
import {
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-jsonrpc/node';

export interface Channel {
  rpc: MessageConnection;
  socket: Socket;
  closed: Promise<void>;
}

function createIpc(): Ipc {
  const instance = new ipc.IPC();
  Object.assign(instance.config, {
    silent: true,
    rawBuffer: true,
    // Its sockets always decode; latin1 is the one encoding that gives every byte back.
    encoding: 'latin1',
    unlink: false,
    stopRetrying: true,
    maxConnections: 10_000,
  });
  return instance;
}

/** The library throws from the moment that the socket closes, which is before `closed` can tell anyone. */
function rejectingOnceClosed(rpc: MessageConnection): MessageConnection {
  const rejecting = <Send extends (...args: never[]) => Promise<unknown>>(send: Send): Send =>
    (async (...args: never[]) => send(...args)) as Send;
  return {
    ...rpc,
    sendRequest: rejecting(rpc.sendRequest.bind(rpc)),
    sendNotification: rejecting(rpc.sendNotification.bind(rpc)),
  };
}

function openChannel(socket: Socket, input: PassThrough): Channel {
  const reader = new StreamMessageReader(input);
  reader.partialMessageTimeout = 0;
  const rpc = rejectingOnceClosed(createMessageConnection(reader, new StreamMessageWriter(socket)));
  rpc.onError(() => socket.destroy());
  const closed = new Promise<void>((resolve) => socket.once('close', resolve)).then(async () => {
    // The connection dispatches one queued message per turn, and disposing drops the rest. Pending requests
    // hang until it is disposed.
    for (let turn = 0; turn < 8; turn++) await new Promise(setImmediate);
    rpc.dispose();
  });
  rpc.listen();
  return { rpc, socket, closed };
}

export function dial(path: string): Promise<Channel> {
  const instance = createIpc();
  instance.connectTo('daemon', path);
  const client = instance.of.daemon;
  const input = new PassThrough();
  client.on('data', (bytes) => input.write(bytes));
  return new Promise((resolve, reject) => {
    client.on('connect', () => resolve(openChannel(client.socket, input)));
    client.on('error', reject);
  });
}

export function listen(path: string, onChannel: (channel: Channel) => void): Promise<void> {
  const instance = createIpc();
  const inputs = new WeakMap<Socket, PassThrough>();
  return new Promise((resolve, reject) => {
    instance.serve(path, () => resolve());
    instance.server.on('error', reject);
    instance.server.on('data', (bytes, socket) => inputs.get(socket)?.write(bytes));
    instance.server.on('connect', (socket) => {
      const input = new PassThrough();
      inputs.set(socket, input);
      onChannel(openChannel(socket, input));
    });
    instance.server.start();
  });
}
