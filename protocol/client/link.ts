import { Failure } from '../failure';
import { Stopping } from '../messages/daemon';
import { logPath } from '../platform/paths';
import { connectDaemon, type Daemon, findDaemon, requireCompatible, Stopped } from './connect';

const MAX_CRASHES = 5;
const CRASH_WINDOW_MS = 180_000;

/** A long-lived client's connection: it brings the daemon back, unless the user stopped it or it keeps crashing. */
export class Link {
  private current?: Promise<Daemon>;
  private crashes: number[] = [];
  private stoppedByUser = false;

  /** Concurrent callers share one attempt. */
  connect(): Promise<Daemon> {
    this.current ??= this.open().catch((error: unknown) => {
      this.current = undefined;
      throw error;
    });
    return this.current;
  }

  /** The user has asked for the daemon, so it may be started again. */
  forgive(): void {
    this.stoppedByUser = false;
    this.crashes = [];
  }

  private async open(): Promise<Daemon> {
    const daemon = await this.reach();
    let leftInGoodOrder = false;
    this.stoppedByUser = false;
    daemon.rpc.onNotification(Stopping, ({ byUser }) => {
      leftInGoodOrder = true;
      this.stoppedByUser = byUser;
    });
    void daemon.closed.then(() => {
      this.current = undefined;
      if (!leftInGoodOrder) this.recordCrash();
    });
    return daemon;
  }

  private async reach(): Promise<Daemon> {
    const refusal = this.reasonNotToStart();
    if (refusal) {
      const daemon = await findDaemon();
      if (!daemon) throw refusal;
      return requireCompatible(daemon);
    }
    return connectDaemon().catch((error: unknown) => {
      if (error instanceof Stopped) this.stoppedByUser = true;
      else this.recordCrash();
      throw error;
    });
  }

  private recordCrash(): void {
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_WINDOW_MS), now];
  }

  private reasonNotToStart(): Failure | undefined {
    if (this.stoppedByUser) return new Stopped();
    if (this.crashes.length < MAX_CRASHES) return undefined;
    return new Failure(
      `The daemon failed ${MAX_CRASHES} times in three minutes, so it is no longer restarted.`,
      `Run \`calva-bd doctor\` and read ${logPath()}, then run \`calva-bd restart\`.`,
    );
  }
}
