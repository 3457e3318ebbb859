// The nREPL sessions of one connection, one for each caller. Each costs the server a thread, so they are bounded.
import { Failure } from '../../../protocol/failure';
import type { Actor } from '../../support/actor';
import type { Nrepl } from './nrepl';

const MAX_SESSIONS = 64;

/** Whose nREPL session to use. Lanes are told apart by identity, as an actor has one more for each background job. */
export interface Lane {
  actor: Actor;
}

interface Opened {
  opening: Promise<string>;
  id?: string;
  users: number;
  evaluations: number;
  released?: boolean;
}

export class Lanes {
  /** The one used longest ago first. */
  private readonly lanes = new Map<Lane, Opened>();

  constructor(private readonly nrepl: Nrepl) {}

  idOf(lane: Lane): string | undefined {
    return this.lanes.get(lane)?.id;
  }

  /** Counts one more evaluation in a lane, and gives its total. */
  countEvaluation(lane: Lane): number {
    const opened = this.lanes.get(lane);
    return opened ? ++opened.evaluations : 1;
  }

  async use<T>(lane: Lane, work: (session: string) => Promise<T>): Promise<T> {
    const opened = this.lanes.get(lane) ?? this.open();
    this.lanes.delete(lane);
    this.lanes.set(lane, opened);
    opened.users++;
    try {
      return await work((opened.id ??= await opened.opening));
    } finally {
      opened.users--;
      if ((opened.released || !opened.id) && this.lanes.get(lane) === opened) this.release((other) => other === lane);
    }
  }

  /** Works in a copy of a session, which has its `*e` and leaves its `*1` alone. */
  async useCopy<T>(session: string, work: (copy: string) => Promise<T>): Promise<T> {
    const copy = await this.clone(session);
    return work(copy).finally(() => this.nrepl.closeSession(copy));
  }

  /** Moves a lane to a copy of its session. */
  async renew(lane: Lane): Promise<void> {
    const opened = this.lanes.get(lane);
    const old = opened?.id;
    if (!old) return;
    opened.id = await this.clone(old);
    this.nrepl.closeSession(old);
  }

  release(which: (lane: Lane) => boolean, force = false): void {
    for (const [lane, opened] of this.lanes) {
      if (!which(lane)) continue;
      opened.released = true;
      if (opened.users > 0 && !force) continue;
      this.lanes.delete(lane);
      if (opened.id) this.nrepl.closeSession(opened.id);
    }
  }

  private open(): Opened {
    if (this.lanes.size >= MAX_SESSIONS) {
      const [idle] = [...this.lanes].find(([, opened]) => opened.users === 0) ?? [];
      if (idle === undefined) {
        throw new Failure(
          `${MAX_SESSIONS} evaluations are already running.`,
          'Wait for one, or use clojure_interrupt.',
        );
      }
      this.release((lane) => lane === idle);
    }
    return { opening: this.clone(), users: 0, evaluations: 0 };
  }

  private async clone(session?: string): Promise<string> {
    return (await this.nrepl.ask({ op: 'clone', session }))['new-session'] as string;
  }
}
