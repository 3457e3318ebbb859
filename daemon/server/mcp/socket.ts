// One folder's TCP server. Nothing reaches MCP until the handshake has shown that the peer knows the secret.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { explain } from '../../../protocol/failure';
import { HANDSHAKE_MS, MAX_MESSAGE_BYTES } from '../../../protocol/limits';
import { type Challenge, challenge, MAX_HANDSHAKE_BYTES } from '../../../protocol/transport/handshake';
import { type LineReader, readLines } from '../../../protocol/transport/lines';
import type { EffectResults } from '../../app/actions';
import type { Listener } from '../../app/resources';
import type { Runtime } from '../../app/runtime';
import { log } from '../../support/log';
import { removePortFile, writePortFile } from './port-file';
import { type McpConnection, openConnection } from './server';
import { SocketTransport } from './transport';

const MAX_CONNECTIONS = 1000;
const WATCH_MS = 500;

export class FolderServer implements Listener {
  private listener?: Server;
  private port = 0;
  private readonly watch = setInterval(() => this.sockets.forEach((client) => client?.followWindows()), WATCH_MS);
  private readonly sockets = new Map<Socket, McpConnection | undefined>();

  constructor(
    private readonly runtime: Runtime,
    private readonly secret: string,
    private readonly folder: string,
  ) {}

  /** Takes the first free port. Clients that are connected stay so. */
  async listen(ports: number[]): Promise<EffectResults['listen']> {
    this.stopListening();
    for (const [i, port] of ports.entries()) {
      const listener = createServer({ noDelay: true }, (socket) => this.admit(socket));
      listener.maxConnections = MAX_CONNECTIONS;
      try {
        await once(listener.listen(port, '127.0.0.1'), 'listening');
      } catch (error) {
        if (i < ports.length - 1) continue;
        throw error;
      }
      this.listener = listener.on('error', (error) => log.warn(`${this.folder}: ${error.message}`));
      this.port = (listener.address() as AddressInfo).port;
      break;
    }
    log.info(`Serving ${this.folder} on port ${this.port}.`);
    try {
      writePortFile(this.folder, this.port);
      return [this.port];
    } catch (error) {
      return [this.port, `The port file could not be written (relays do not need it): ${explain(error)}`];
    }
  }

  announceLists(): void {
    for (const connection of this.sockets.values()) connection?.announceLists();
  }

  close(): void {
    clearInterval(this.watch);
    this.stopListening();
    for (const socket of this.sockets.keys()) socket.destroy();
  }

  private stopListening(): void {
    if (!this.listener) return;
    this.listener.close();
    this.listener = undefined;
    removePortFile(this.folder, this.port);
  }

  private admit(socket: Socket): void {
    const refuse = (): void => void socket.destroy();
    const patience = setTimeout(refuse, HANDSHAKE_MS);
    this.sockets.set(socket, undefined);
    socket.on('error', refuse).on('close', () => {
      clearTimeout(patience);
      this.sockets.delete(socket);
    });
    let asked: Challenge | undefined;
    const reader: LineReader = {
      maxBytes: MAX_HANDSHAKE_BYTES,
      onTooLong: refuse,
      onLine: (line) => {
        if (!asked) {
          asked = challenge(this.secret, { folder: this.folder, port: this.port }, line);
          return asked ? void socket.write(`${asked.line}\n`) : refuse();
        }
        const caller = asked.verify(line);
        if (!caller) return refuse();
        clearTimeout(patience);
        const transport = new SocketTransport(socket);
        reader.maxBytes = MAX_MESSAGE_BYTES;
        reader.onLine = (message) => transport.receive(message);
        this.sockets.set(socket, openConnection(this.runtime, this.folder, caller, transport));
      },
    };
    readLines(socket, reader);
  }
}
