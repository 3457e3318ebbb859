// A REPL that the daemon has started.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { KEEPER_BUNDLE } from '../../../protocol/client/bundles';
import { Failure } from '../../../protocol/failure';
import type { Environment, OutputMessage } from '../../../protocol/messages/daemon';
import { SOCKETS_ARE_FILES } from '../../../protocol/platform/os';
import { before, endsWithin } from '../../../protocol/platform/time';
import { socketPath } from '../../../protocol/transport/address';
import { CAN_USE_SOCKET, commandFor } from './commands';
import type { Charge } from './keeper';
import type { Recipe } from './recipe';

/** A first start may download the project's dependencies. */
const START_MINUTES = 10;
const END_MS = 5000;
const KEPT_OUTPUT = 20_000;
const SHOWN_OUTPUT = 1500;
const LISTENING = /^.*(?:nREPL server (?:started|listening)|Started nREPL server).*\n/m;
const PORT = /(?:port |:)(\d+)/;
const NO_SOCKETS = 'Support for filesystem sockets requires JDK 16';

/** A loopback port, or the path of a socket. */
export type Address = number | string;

/** Beside the daemon's own, where only this user can reach it, and with a name no longer than that one's. */
const newSocketPath = (): string => join(dirname(socketPath()), `${randomBytes(3).toString('hex')}.sock`);

export class ReplProcess {
  /** Neither settles once `close` has been called. */
  readonly listening: Promise<Address>;
  readonly ended: Promise<string>;
  command = '';
  private output = '';
  private keeper?: ChildProcessWithoutNullStreams;
  private exited: Promise<unknown>;
  private isClosed = false;
  private lacksSockets = false;

  /** It starts when `predecessor` has ended, whose ports it may need. */
  constructor(
    private readonly folder: string,
    readonly recipe: Recipe,
    private readonly variables: Environment['variables'],
    private readonly onOutput: (message: OutputMessage) => void,
    predecessor?: ReplProcess,
  ) {
    this.exited = predecessor?.close() ?? Promise.resolve();
    this.listening = this.unlessClosed(this.exited.then(() => this.start()));
    const hasExited = this.listening.then(() => this.exited).catch(() => undefined);
    this.ended = this.unlessClosed(hasExited.then(() => this.failure('ended')));
  }

  /** The end of what it has printed, without the stack frames that would crowd out the cause. */
  get lastOutput(): string {
    return stripVTControlCharacters(this.output)
      .replace(/^\tat .*\r?\n/gm, '')
      .trim()
      .slice(-SHOWN_OUTPUT);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.keeper?.stdin.end();
    await endsWithin(END_MS, this.exited);
  }

  private async start(): Promise<Address> {
    const { kind, openPort } = this.recipe;
    const isPrivate = SOCKETS_ARE_FILES && CAN_USE_SOCKET.includes(kind) && !openPort;
    const started = this.run(isPrivate ? newSocketPath() : undefined).then((address) =>
      address === undefined && this.lacksSockets ? this.run(undefined) : address,
    );
    const address = await before(START_MINUTES * 60_000, started, () => {
      this.keeper?.stdin.end();
      return new Failure(this.failure(`did not start within ${START_MINUTES} minutes`));
    });
    if (address === undefined) throw new Failure(this.failure('did not start'));
    return address;
  }

  /** Undefined when the process ends before it listens. */
  private async run(socket: string | undefined): Promise<Address | undefined> {
    if (this.isClosed) return undefined;
    const { line, shown, variables } = commandFor(this.recipe, {
      folder: this.folder,
      socket,
      variables: this.variables,
    });
    this.command = shown;
    this.onOutput({ category: 'otherOutput', text: `Starting a REPL: ${shown}\n` });
    // Detached, it leads a process group of its own. In an editor's executable, the variable makes it Node.
    const keeper = spawn(process.execPath, [join(__dirname, KEEPER_BUNDLE)], {
      cwd: this.folder,
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      detached: true,
      windowsHide: true,
    });
    this.keeper = keeper;
    this.exited = new Promise((resolve) => keeper.on('error', resolve).on('close', resolve));
    const charge: Charge = { line, socket, variables: { ...this.variables, ...variables } };
    keeper.stdin.on('error', () => undefined).write(`${JSON.stringify(charge)}\n`);
    keeper.stderr.setEncoding('utf8').on('data', (text: string) => this.record('otherErrorOutput', text));
    return new Promise((resolve) => {
      keeper.stdout.setEncoding('utf8').on('data', (text: string) => {
        const [announcement] = LISTENING.exec(this.output + text) ?? [];
        this.record('otherOutput', text);
        if (announcement) resolve(socket ?? Number(PORT.exec(announcement)?.[1]));
      });
      void this.exited.then(() => resolve(undefined));
    });
  }

  private record(category: OutputMessage['category'], text: string): void {
    this.lacksSockets ||= text.includes(NO_SOCKETS);
    this.output = (this.output + text).slice(-KEPT_OUTPUT);
    if (!this.isClosed) this.onOutput({ category, text });
  }

  private failure(what: string): string {
    return `The ${this.recipe.kind} REPL ${what} ${/\[.*\]$/.exec(this.lastOutput)?.[0] ?? ''}`.trim() + '.';
  }

  private unlessClosed<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve) => {
      const settle = (): void => void (this.isClosed || resolve(work));
      work.then(settle, settle);
    });
  }
}
