// The nREPL sessions of one REPL, one for each caller. Each costs the server a thread, so they are bounded.
import { Failure } from '../../../protocol/failure';
import type { Actor } from '../../support/actor';
import type { Nrepl } from './nrepl';

const MAX_SESSIONS = 64;

/** Whose nREPL session to use. Lanes are told apart by identity, as an actor has one more for each background job. */
export interface Lane {
  actor: Actor;
}

/** An nREPL session, and the connection that it is used over. */
export interface Seat {
  nrepl: Nrepl;
  session: string;
  close(): void;
}

export async function takeSeat(nrepl: Nrepl, copyOf?: string): Promise<Seat> {
  const session = (await nrepl.ask({ op: 'clone', session: copyOf }))['new-session'] as string;
  return { nrepl, session, close: () => nrepl.closeSession(session) };
}

interface Opened {
  opening: Promise<Seat>;
  seat?: Seat;
  /** Where its code runs for the moment, if not in its seat. */
  copy?: Seat;
  users: number;
  released?: boolean;
}

export class Lanes {
  /** The one used longest ago first. */
  private readonly lanes = new Map<Lane, Opened>();

  constructor(private readonly openSeat: () => Promise<Seat>) {}

  /** Where the lane's code is running. */
  seatOf(lane: Lane): Seat | undefined {
    const opened = this.lanes.get(lane);
    return opened?.copy ?? opened?.seat;
  }

  async use<T>(lane: Lane, work: (seat: Seat) => Promise<T>): Promise<T> {
    const opened = this.lanes.get(lane) ?? this.open();
    this.lanes.delete(lane);
    this.lanes.set(lane, opened);
    opened.users++;
    try {
      return await work((opened.seat ??= await opened.opening));
    } finally {
      opened.users--;
      const isSpent = opened.released || !opened.seat?.nrepl.isOpen;
      if (isSpent && this.lanes.get(lane) === opened) this.release((other) => other === lane);
    }
  }

  /** Works in a copy of the lane's session, which has its `*e` and leaves its `*1` alone. */
  useCopy<T>(lane: Lane, work: (copy: Seat) => Promise<T>): Promise<T> {
    return this.use(lane, async ({ nrepl, session }) => {
      const opened = this.lanes.get(lane);
      const copy = await takeSeat(nrepl, session);
      if (opened) opened.copy = copy;
      return work(copy).finally(() => {
        if (opened) opened.copy = undefined;
        copy.close();
      });
    });
  }

  release(which: (lane: Lane) => boolean, force = false): void {
    for (const [lane, opened] of this.lanes) {
      if (!which(lane)) continue;
      opened.released = true;
      if (opened.users > 0 && !force) continue;
      this.lanes.delete(lane);
      opened.copy?.close();
      opened.seat?.close();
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
      this.release((other) => other === idle);
    }
    return { opening: this.openSeat(), users: 0 };
  }
}
