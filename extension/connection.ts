import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { MessageConnection } from 'vscode-jsonrpc/node';
import { ALL_BUNDLES, installBundles } from '../protocol/client/bundles';
import type { Daemon } from '../protocol/client/connect';
import { Link } from '../protocol/client/link';
import { explain } from '../protocol/failure';
import { Announce, DocumentsOpen } from '../protocol/messages/window';
import { followOpenPaths } from './documents';
import { onFactsChanged, windowFacts } from './facts';

const RETRY_MS = 1000;

interface Listener {
  serve(rpc: MessageConnection): void;
  /** With the connection once the daemon knows this window, and with none when it has closed. */
  onJoined(rpc?: MessageConnection): void;
  onProblem(problem: string): void;
}

/** Keeps this window joined to the daemon, and the daemon's picture of it current. */
export class Connection implements vscode.Disposable {
  private readonly link = new Link();
  private joining?: Promise<Daemon>;
  private isInstalled = false;
  private isDisposed = false;

  constructor(private readonly listener: Listener) {}

  /** The daemon, once it knows this window. Concurrent callers share one attempt. */
  ready(): Promise<Daemon> {
    this.joining ??= this.join().catch((error: unknown) => {
      this.joining = undefined;
      this.listener.onProblem(explain(error));
      throw new Error(explain(error));
    });
    return this.joining;
  }

  /** Like `ready`, but also starts a daemon that the user stopped. */
  async start(): Promise<Daemon> {
    // An attempt that is under way has already decided not to start one.
    await this.joining?.catch(() => undefined);
    this.link.forgive();
    return this.ready();
  }

  /** Rejoins at once after a loss, as until then the daemon knows nothing of this window's unsaved text. */
  async keepOpen(): Promise<void> {
    while (!this.isDisposed) {
      await this.ready().then(
        (daemon) => daemon.closed,
        () => sleep(RETRY_MS),
      );
    }
  }

  dispose(): void {
    this.isDisposed = true;
    this.joining?.then((daemon) => daemon.socket.destroy()).catch(() => undefined);
  }

  private async join(): Promise<Daemon> {
    if (!this.isInstalled) installBundles(ALL_BUNDLES);
    this.isInstalled = true;
    const daemon = await this.link.connect();
    const { rpc, socket, closed } = daemon;
    this.listener.serve(rpc);
    // A send fails only with the connection, and the next connection starts from the present state.
    const updates = vscode.Disposable.from(
      onFactsChanged(() => void rpc.sendRequest(Announce, windowFacts()).catch(() => undefined)),
      followOpenPaths((paths) => void rpc.sendNotification(DocumentsOpen, { paths }).catch(() => undefined)),
    );
    void closed.then(() => {
      updates.dispose();
      this.joining = undefined;
      this.listener.onJoined();
    });
    await rpc.sendRequest(Announce, windowFacts()).catch((error: unknown) => {
      socket.destroy();
      throw error;
    });
    this.listener.onJoined(rpc);
    return daemon;
  }
}
