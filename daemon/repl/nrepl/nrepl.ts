// One connection to an nREPL server.
import { once } from 'node:events';
import { connect, type LookupFunction, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, messageOf } from '../../../protocol/failure';
import { before } from '../../../protocol/platform/time';
import { Decoder, type Dictionary, encode, textIn } from './bencode';

const ANSWER_MS = 5000;
const CLOSE_MS = 500;
const TLS_ALERT = 0x15;
const NEEDS_TLS = 'it wants TLS, which calva-bd does not speak';

// The JVM server leaves Nagle's algorithm on, so its `done` waits 40 ms for our delayed ACK of its `value`. Any
// write carries that ACK. So after a partial reply we send one byte of the next message: an ignored padding key.
const PADDING = Buffer.from(`d1:_200:${' '.repeat(200)}`);

/** A port on loopback, or the path of a Unix socket. */
export type Endpoint = number | string;

export const hasStatus = (reply: Dictionary, status: string): boolean =>
  Array.isArray(reply.status) && reply.status.includes(status);

/** Some servers listen on ::1 only, and on some machines `localhost` does not name that. */
const loopback: LookupFunction = (_host, _options, found) =>
  found(null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);

export class UnknownSession extends Error {
  override message = 'The REPL no longer has this session.';
}

interface Pending {
  session: unknown;
  onReply(reply: Dictionary): void;
  resolve(): void;
  reject(error: Error): void;
}

export class Nrepl {
  /** Only for servers on Java's sockets: others neither need it nor are known to accept a split message. */
  hurriesReplies = false;
  /** Gets the replies that come after `done`, with the tag of their request. */
  onLateReply?: (reply: Dictionary, tag: string) => void;
  private readonly pending = new Map<string, Pending>();
  private readonly subscribers = new Map<string, Pending['onReply']>();
  private requests = 0;
  private hasHeard = false;
  private paddingSent = 0;
  private cause = '';

  static async open(endpoint: Endpoint): Promise<Nrepl> {
    const socket =
      typeof endpoint === 'string'
        ? connect(endpoint)
        : connect({ port: endpoint, host: 'localhost', lookup: loopback, autoSelectFamily: true, noDelay: true });
    await once(socket, 'connect');
    return new Nrepl(socket);
  }

  private constructor(private readonly socket: Socket) {
    const decoder = new Decoder((reply) => this.receive(reply as Dictionary));
    socket.on('data', (chunk) => {
      if (!this.hasHeard && chunk[0] === TLS_ALERT) return void socket.destroy(new Error(NEEDS_TLS));
      this.hasHeard = true;
      try {
        decoder.push(chunk);
      } catch (error) {
        socket.destroy(new Error(`it does not speak nREPL: ${messageOf(error)}`));
      }
      if (this.hurriesReplies && this.pending.size > 0 && this.paddingSent < PADDING.length) {
        socket.write(PADDING.subarray(this.paddingSent, ++this.paddingSent));
      }
    });
    socket.on('error', (error) => (this.cause = ` (${error.message})`));
    socket.on('close', () => {
      for (const request of this.pending.values()) request.reject(this.lost());
      this.pending.clear();
    });
  }

  get isOpen(): boolean {
    return this.socket.writable;
  }

  /** Resolves at `done`, however long that takes. */
  request(message: Dictionary, onReply: Pending['onReply'], tag = ''): Promise<void> {
    return new Promise((resolve, reject) => {
      if (!this.isOpen) throw this.lost();
      const id = `${++this.requests} ${tag}`;
      this.pending.set(id, { session: message.session, onReply, resolve, reject });
      const bytes = encode({ ...message, id });
      this.socket.write(
        this.paddingSent ? Buffer.concat([PADDING.subarray(this.paddingSent), bytes.subarray(1)]) : bytes,
      );
      this.paddingSent = 0;
    });
  }

  /** For operations that answer at once: all replies, merged. */
  async ask(message: Dictionary, ms = ANSWER_MS): Promise<Dictionary> {
    let merged: Dictionary = {};
    const silent = (): Failure =>
      new Failure(`The REPL did not answer within ${ms / 1000} s.`, 'It may be stuck in a loop; if so, restart it.');
    await before(
      ms,
      this.request(message, (reply) => (merged = { ...merged, ...reply })),
      silent,
    );
    return merged;
  }

  /** For an operation that goes on replying after its `done`. Gives a function that stops listening. */
  async subscribe(message: Dictionary, onReply: Pending['onReply']): Promise<() => void> {
    const id = textIn((await this.ask(message)).id) ?? '';
    this.subscribers.set(id, onReply);
    return () => this.subscribers.delete(id);
  }

  /** For operations whose answer does not matter. */
  tell(message: Dictionary): void {
    this.request(message, () => undefined).catch(() => undefined);
  }

  /** What is still pending in the session will get no answer. */
  closeSession(session: string): void {
    for (const [id, request] of this.pending) {
      if (request.session !== session) continue;
      this.pending.delete(id);
      request.reject(new Failure('Its nREPL session was closed. The code may have run.'));
    }
    this.tell({ op: 'close', session });
  }

  /** Gives the server a moment to answer what is pending, or it would print a stack trace in the user's terminal. */
  async close(): Promise<void> {
    for (const deadline = Date.now() + CLOSE_MS; this.pending.size > 0 && Date.now() < deadline;) await sleep(10);
    this.socket.destroySoon();
  }

  private receive(reply: Dictionary): void {
    const id = typeof reply.id === 'string' ? reply.id : '';
    const request = this.pending.get(id);
    if (this.subscribers.has(id)) return this.subscribers.get(id)!(reply);
    if (!request) return this.onLateReply?.(reply, id.slice(id.indexOf(' ') + 1));
    request.onReply(reply);
    if (!hasStatus(reply, 'done')) return;
    this.pending.delete(id);
    if (hasStatus(reply, 'unknown-session')) request.reject(new UnknownSession());
    else request.resolve();
  }

  private lost(): Failure {
    if (this.requests <= 1) {
      const cause = this.cause || ' (it may want TLS, which calva-bd does not speak)';
      return new Failure(`The server closed the connection${cause}.`, 'Start a plain nREPL server on loopback.');
    }
    return new Failure(
      `The connection to the REPL closed${this.cause}. Code that was sent may have run.`,
      'Restart the REPL if it has ended; the next call reconnects.',
    );
  }
}
