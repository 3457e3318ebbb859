// Moves lines between stdio and a folder's MCP socket, and keeps the client connected when the socket is not.
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { Link } from '../../protocol/client/link';
import { explain, Failure, messageOf } from '../../protocol/failure';
import { MAX_MESSAGE_BYTES, MESSAGE_TOO_LARGE } from '../../protocol/limits';
import type { Place } from '../../protocol/messages/daemon';
import { readLines } from '../../protocol/transport/lines';
import { openFolderSocket } from './folder-socket';

const RETRY_MS = 1000;
const [PARSE_ERROR, INVALID_REQUEST, UNAVAILABLE] = [-32700, -32600, -32001];
const REPLAY_ID = 'calva-bd-replay';

type Id = string | number | null;

interface Message {
  id?: Id;
  method?: string;
  params?: { requestId?: Id };
}

interface Outgoing {
  message: Message;
  line: string;
}

const isRequest = ({ id, method }: Message): boolean => id !== undefined && method !== undefined;
const notice = (name: string): string => JSON.stringify({ jsonrpc: '2.0', method: `notifications/${name}` });

export class Relay {
  private readonly link = new Link();
  private readonly caller = { id: randomUUID(), name: 'mcp', path: process.env.PATH };
  private socket?: Socket;
  private isConnecting = false;
  private retry?: NodeJS.Timeout;
  private hasEnded = false;
  /** Not sent yet, so safe to send. */
  private backlog: Outgoing[] = [];
  private readonly unanswered = new Map<Id | undefined, Outgoing>();
  /** The client's `initialize`, once answered: each new server is told it again. */
  private initialize?: Message;

  constructor(private place: Place) {}

  start(): void {
    readLines(process.stdin, {
      maxBytes: MAX_MESSAGE_BYTES,
      onLine: (line) => this.fromClient(line),
      onSkipped: (start, end) => this.refuse({ id: idIn(start, end) }, INVALID_REQUEST, new Failure(MESSAGE_TOO_LARGE)),
    });
    process.stdin.on('end', () => {
      // The last line may lack its newline.
      process.stdin.emit('data', Buffer.from('\n'));
      this.hasEnded = true;
      this.exitIfDone();
    });
    process.stdout.on('error', () => process.exit(0)).on('drain', () => this.socket?.resume());
    void this.connect();
  }

  private fromClient(line: string): void {
    let message: Message;
    try {
      message = (JSON.parse(line) as Message | null) ?? {};
    } catch (error) {
      const broken = new Failure(`The line is not JSON: ${messageOf(error)}.`, 'Send one JSON-RPC message per line.');
      return this.refuse({ id: null }, PARSE_ERROR, broken);
    }
    if (this.socket) return this.send(this.socket, { message, line });
    this.backlog.push({ message, line });
    void this.connect();
  }

  private send(socket: Socket, outgoing: Outgoing): void {
    const { message, line } = outgoing;
    if (isRequest(message)) this.unanswered.set(message.id, outgoing);
    // A cancelled request gets no answer.
    if (message.method === 'notifications/cancelled') this.unanswered.delete(message.params?.requestId);
    if (!socket.write(`${line}\n`) && socket.writableLength > 0) process.stdin.pause();
  }

  private fromServer(line: string): void {
    const { id, method } = JSON.parse(line) as Message;
    if (id === REPLAY_ID) {
      this.socket?.write(`${notice('initialized')}\n`);
      // The new server may be another version, or have other settings.
      return this.toClient(notice('tools/list_changed'));
    }
    const request = method === undefined ? this.unanswered.get(id)?.message : undefined;
    if (request) this.unanswered.delete(id);
    if (request?.method === 'initialize') this.initialize = request;
    this.toClient(line);
  }

  private toClient(line: string): void {
    if (!process.stdout.write(`${line}\n`)) this.socket?.pause();
    this.exitIfDone();
  }

  private refuse({ id, method }: Message, code: number, error: unknown): void {
    const text = JSON.stringify({ error: messageOf(error), remedy: (error as Failure).remedy });
    // A model reads a tool's result, but may never see a protocol error.
    const body =
      method === 'tools/call'
        ? { result: { content: [{ type: 'text', text }], isError: true } }
        : { error: { code, message: explain(error) } };
    this.toClient(JSON.stringify({ jsonrpc: '2.0', id, ...body }));
  }

  private async connect(): Promise<void> {
    if (this.socket || this.isConnecting) return;
    this.isConnecting = true;
    try {
      const { socket, folder } = await openFolderSocket(this.link, this.place, this.caller, (line) =>
        this.fromServer(line),
      );
      this.place = { cwd: folder, folder };
      this.attach(socket);
    } catch (error) {
      const waiting = this.backlog.splice(0).filter(({ message }) => isRequest(message));
      if (waiting.length > 0) console.error(`calva-bd: ${explain(error)}`);
      for (const { message } of waiting) this.refuse(message, UNAVAILABLE, error);
      clearTimeout(this.retry);
      if (this.initialize) this.retry = setTimeout(() => void this.connect(), RETRY_MS);
      this.exitIfDone();
    } finally {
      this.isConnecting = false;
    }
  }

  private attach(socket: Socket): void {
    this.socket = socket.on('drain', () => process.stdin.resume()).on('close', () => this.detach());
    if (this.initialize) socket.write(`${JSON.stringify({ ...this.initialize, id: REPLAY_ID })}\n`);
    for (const outgoing of this.backlog.splice(0)) this.send(socket, outgoing);
    this.exitIfDone();
  }

  private detach(): void {
    this.socket = undefined;
    process.stdin.resume();
    const lost = [...this.unanswered.values()];
    this.unanswered.clear();
    // Only a tool call can have had an effect. Whatever else was asked is asked again.
    this.backlog = lost.filter(({ message }) => message.method !== 'tools/call');
    const dropped = new Failure(
      'The connection to the daemon was lost during the call, which may have run.',
      'Check its effect before you repeat it. The connection is being restored.',
    );
    for (const { message } of lost) if (message.method === 'tools/call') this.refuse(message, UNAVAILABLE, dropped);
    void this.connect();
  }

  /** A client that has closed its end still gets the answers that it is owed. */
  private exitIfDone(): void {
    if (this.hasEnded && this.backlog.length === 0 && this.unanswered.size === 0) {
      process.stdout.write('', () => process.exit(0));
    }
  }
}

/** The id of a message too large to parse. Clients write it first or last. */
function idIn(start: string, end: string): Id {
  const found =
    /^\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(\d+|"[\w-]*")/.exec(start) ??
    /"id"\s*:\s*(\d+|"[\w-]*")[^{}]*\}\s*$/.exec(end);
  return found ? (JSON.parse(found[1]!) as Id) : null;
}
