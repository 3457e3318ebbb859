// The nREPL sessions of one connection, one for each caller. Each costs the server a thread, so they are bounded.
import { Failure } from '../../../protocol/failure';
import type { Nrepl } from './nrepl';

const MAX_SESSIONS = 64;

interface Lane {
  opening: Promise<string>;
  id?: string;
  users: number;
  evaluations: number;
  released?: boolean;
}

export class Lanes {
  /** The one used longest ago first. */
  private readonly lanes = new Map<string, Lane>();

  constructor(private readonly nrepl: Nrepl) {}

  idOf(name: string): string | undefined {
    return this.lanes.get(name)?.id;
  }

  /** Counts one more evaluation in a lane, and gives its total. */
  countEvaluation(name: string): number {
    const lane = this.lanes.get(name);
    return lane ? ++lane.evaluations : 1;
  }

  async use<T>(name: string, work: (session: string) => Promise<T>): Promise<T> {
    const lane = this.lanes.get(name) ?? this.open();
    this.lanes.delete(name);
    this.lanes.set(name, lane);
    lane.users++;
    try {
      return await work((lane.id ??= await lane.opening));
    } finally {
      lane.users--;
      if ((lane.released || !lane.id) && this.lanes.get(name) === lane) this.release((other) => other === name);
    }
  }

  /** Works in a copy of a session, which has its `*e` and leaves its `*1` alone. */
  async useCopy<T>(session: string, work: (copy: string) => Promise<T>): Promise<T> {
    const copy = await this.clone(session);
    return work(copy).finally(() => this.nrepl.closeSession(copy));
  }

  /** Moves a lane to a copy of its session. */
  async renew(name: string): Promise<void> {
    const lane = this.lanes.get(name);
    const old = lane?.id;
    if (!old) return;
    lane.id = await this.clone(old);
    this.nrepl.closeSession(old);
  }

  release(which: (name: string) => boolean, force = false): void {
    for (const [name, lane] of this.lanes) {
      if (!which(name)) continue;
      lane.released = true;
      if (lane.users > 0 && !force) continue;
      this.lanes.delete(name);
      if (lane.id) this.nrepl.closeSession(lane.id);
    }
  }

  private open(): Lane {
    if (this.lanes.size >= MAX_SESSIONS) {
      const [idle] = [...this.lanes].find(([, lane]) => lane.users === 0) ?? [];
      if (idle === undefined) {
        throw new Failure(
          `${MAX_SESSIONS} evaluations are already running.`,
          'Wait for one, or use clojure_interrupt.',
        );
      }
      this.release((name) => name === idle);
    }
    return { opening: this.clone(), users: 0, evaluations: 0 };
  }

  private async clone(session?: string): Promise<string> {
    return (await this.nrepl.ask({ op: 'clone', session }))['new-session'] as string;
  }
}
