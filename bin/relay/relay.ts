// Moves lines between stdio and a folder's MCP socket, and keeps the client connected when the socket is not.
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { PULSE_MS, requirePulse } from '../../protocol/client/connect';
import { Link } from '../../protocol/client/link';
import { explain, Failure } from '../../protocol/failure';
import type { Place } from '../../protocol/messages/daemon';
import { askIntroduction, type FolderSocket, NotServed, openFolderSocket } from './folder-socket';
import { Roots } from './roots';
import { introduceProblem, standIn, unknownMethod } from './stand-in';
import { encode, type Id, isRequest, listenToClient, type Message, type Received, refusal, tellClient } from './stdio';

const RETRY_MS = 1000;
const REPLAY_ID = 'calva-bd-replay';

const notice = (name: string): string => encode({ method: `notifications/${name}` });
const isToolCall = ({ message }: Received): boolean => message.method === 'tools/call';

export class Relay {
  private readonly link = new Link();
  private readonly caller = { id: randomUUID(), name: 'mcp', path: process.env.PATH };
  private server?: FolderSocket;
  /** Once served, a folder is kept until the client's roots leave it. */
  private folder?: string;
  private roots?: Roots;
  private isConnecting = false;
  private retry?: NodeJS.Timeout;
  /** Answers that the relay is preparing itself. */
  private owed = 0;
  private hasEnded = false;
  private hasListedTools = false;
  /** Not sent yet, so safe to send. */
  private backlog: Received[] = [];
  private readonly unanswered = new Map<Id | undefined, Received>();
  /** The client's `initialize`, once answered: each new server is told it again. */
  private initialize?: Message;

  constructor(
    private readonly place: Place,
    private readonly options = { usesRoots: place.folder === undefined },
  ) {}

  start(): void {
    // The folder may depend on what the client says, but the daemon is needed in any case.
    this.link.connect().catch(() => undefined);
    const onEnd = (): void => {
      this.hasEnded = true;
      this.exitIfDone();
    };
    listenToClient((received) => this.fromClient(received), onEnd);
    process.stdout.on('drain', () => this.server?.socket.resume());
    setInterval(() => this.watchDaemon(), PULSE_MS);
  }

  private fromClient(received: Received): void {
    const { message } = received;
    // A probe for a later revision of MCP. It comes before `initialize`, and must not settle the folder.
    if (message.method === 'server/discover') return void tellClient(unknownMethod(message));
    if (this.roots?.hear(message)) return;
    if (message.method === 'initialize' && message.params?.capabilities?.roots && this.options.usesRoots) {
      // A client tells its roots only after it has been let in.
      this.roots = new Roots(() => this.followRoots());
      return void this.answerInstead([received]);
    }
    this.backlog.push(received);
    this.proceed();
  }

  private followRoots(): void {
    if (this.folder !== undefined && this.roots!.exclude(this.folder)) {
      this.folder = undefined;
      if (this.server) return this.drop(this.server, "The client's folders changed");
    }
    this.proceed();
  }

  private proceed(): void {
    if (this.roots?.isPending) return;
    if (!this.server) return void this.connect();
    for (const received of this.backlog.splice(0)) this.send(this.server.socket, received);
    this.exitIfDone();
  }

  private send(socket: Socket, received: Received): void {
    const { message, line } = received;
    if (isRequest(message)) this.unanswered.set(message.id, received);
    // A cancelled request gets no answer.
    if (message.method === 'notifications/cancelled') this.unanswered.delete(message.params?.requestId);
    if (!socket.write(`${line}\n`) && socket.writableLength > 0) process.stdin.pause();
  }

  private fromServer(line: string): void {
    const { id, method } = JSON.parse(line) as Message;
    if (id === REPLAY_ID) {
      this.server?.socket.write(`${notice('initialized')}\n`);
      // The new server may be another version, or have other settings.
      if (this.hasListedTools) tellClient(notice('tools/list_changed'));
      return;
    }
    const request = method === undefined ? this.unanswered.get(id)?.message : undefined;
    if (request) this.unanswered.delete(id);
    this.answer(request, line);
    this.exitIfDone();
  }

  private answer(request: Message | undefined, line: string): void {
    if (request?.method === 'initialize') this.initialize = request;
    if (request?.method === 'tools/list') this.hasListedTools = true;
    if (!tellClient(line)) this.server?.socket.pause();
  }

  /** Only a daemon that is there can say which tools it would have. */
  private async answerInstead(requests: Received[], problem?: unknown): Promise<void> {
    if (requests.length === 0) return;
    this.owed++;
    const version = requests.find(({ message }) => message.method === 'initialize')?.message.params?.protocolVersion;
    const introduction =
      problem === undefined || problem instanceof NotServed
        ? await askIntroduction(this.link, version).catch(introduceProblem)
        : introduceProblem(problem);
    for (const { message } of requests) this.answer(message, standIn(message, introduction, problem));
    this.owed--;
    this.exitIfDone();
  }

  private async connect(): Promise<void> {
    if (this.isConnecting) return;
    this.isConnecting = true;
    clearTimeout(this.retry);
    const [folder, roots] = [this.folder, this.roots?.paths];
    const place = folder === undefined ? { ...this.place, roots } : { cwd: folder, folder };
    try {
      const server = await openFolderSocket(this.link, place, this.caller, (line) => this.fromServer(line));
      this.isConnecting = false;
      this.attach(server);
      if (roots === this.roots?.paths) this.proceed();
      else this.followRoots();
    } catch (error) {
      this.isConnecting = false;
      const waiting = this.backlog.splice(0).filter(({ message }) => isRequest(message));
      if (waiting.length > 0) console.error(`calva-bd: ${explain(error)}`);
      // What the daemon has refused is asked again only when the client wants something.
      if (!(error instanceof NotServed)) this.retry = setTimeout(() => this.proceed(), RETRY_MS);
      await this.answerInstead(waiting, error);
      this.exitIfDone();
    }
  }

  private attach(server: FolderSocket): void {
    [this.server, this.folder] = [server, server.folder];
    server.socket.on('drain', () => process.stdin.resume());
    server.socket.on('close', () => this.drop(server, 'The connection to the daemon was lost'));
    if (this.initialize) server.socket.write(`${encode({ ...this.initialize, id: REPLAY_ID })}\n`);
  }

  private watchDaemon(): void {
    const { server } = this;
    if (!server || this.unanswered.size === 0) return;
    requirePulse(server.daemon).catch((error: unknown) =>
      this.drop(server, 'The daemon stopped answering', (error as Failure).remedy),
    );
  }

  private drop(server: FolderSocket, cause: string, remedy = 'The connection is being restored.'): void {
    if (this.server !== server) return;
    this.server = undefined;
    server.socket.destroy();
    process.stdin.resume();
    const lost = [...this.unanswered.values()];
    this.unanswered.clear();
    // Only a tool call can have had an effect. Whatever else was asked is asked again.
    this.backlog = [...lost.filter((received) => !isToolCall(received)), ...this.backlog];
    const dropped = new Failure(
      `${cause} during the call, which may have run.`,
      `Check its effect before you repeat it. ${remedy}`,
    );
    for (const { message } of lost.filter(isToolCall)) tellClient(refusal(message, dropped));
    this.exitIfDone();
    this.proceed();
  }

  /** A client that has closed its end still gets the answers that it is owed. */
  private exitIfDone(): void {
    if (this.hasEnded && this.owed + this.backlog.length + this.unanswered.size === 0) {
      process.stdout.write('', () => process.exit(0));
    }
  }
}
