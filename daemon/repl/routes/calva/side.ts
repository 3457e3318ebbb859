// A second, direct connection to the process behind one of Calva's sessions, for the work that is ours.
import type { Outcome } from '../../nrepl/evaluation';
import { type Lane, type Seat, takeSeat } from '../../nrepl/lanes';
import { DirectRepl } from '../direct';
import { greet, type Identity } from './aside';

/** Its sessions are closed this soon after a job, so that the next copies Calva's as it is then. */
const IDLE_MS = 1000;

async function hasSession(direct: DirectRepl, session: string): Promise<boolean> {
  if (!direct.server.ops.includes('ls-sessions')) return false;
  const { sessions } = await direct.ask({ op: 'ls-sessions' });
  return Array.isArray(sessions) && sessions.includes(session);
}

/** A port file may lead to another process than the one that Calva is connected to. */
async function isSameProcess(direct: DirectRepl, { session, pid, directory }: Identity): Promise<boolean> {
  const { surroundings } = direct.server;
  return session ? hasSession(direct, session) : pid === surroundings.pid && directory === surroundings.directory;
}

export class Side extends DirectRepl {
  private idle?: NodeJS.Timeout;

  static async among(candidates: DirectRepl[], identity: Identity): Promise<Side | undefined> {
    for (const direct of candidates) {
      if (!(await isSameProcess(direct, identity).catch(() => false))) continue;
      const side = new Side(direct, identity.session);
      const { code, ns, options } = greet(identity.session);
      // The greeting also keeps an interrupt of ours from dropping the evaluations that the user has queued.
      if (side.copiesSession) await direct.ask({ op: 'eval', code, ns, ...options }, 20_000);
      return side;
    }
    return undefined;
  }

  private constructor(
    readonly direct: DirectRepl,
    private readonly calvaSession: string | undefined,
  ) {
    super(direct.server, direct.dialect);
  }

  /** False once Calva's session has been closed, or its process has ended. */
  async isCurrent(): Promise<boolean> {
    return this.isOpen && (!this.calvaSession || hasSession(this, this.calvaSession).catch(() => this.isOpen));
  }

  /** Whether the lane's next work can see the `*1` and `*e` that Calva's session has now. */
  catchUp(lane: Lane): boolean {
    if (this.copiesSession) this.releaseLanes((other) => other === lane);
    // A server without lanes has one of each for everyone.
    return this.copiesSession || !this.hasLanes;
  }

  protected override inLane(lane: Lane, work: (seat: Seat) => Promise<Outcome>): Promise<Outcome> {
    clearTimeout(this.idle);
    return super.inLane(lane, work).finally(() => {
      clearTimeout(this.idle);
      this.idle = setTimeout(() => this.releaseLanes(() => true), IDLE_MS);
    });
  }

  /** A copy has the `*e` of Calva's session, and the ClojureScript build and runtime that it has selected. */
  protected override openSeat(): Promise<Seat> {
    return this.copiesSession ? takeSeat(this.server.nrepl, this.calvaSession) : super.openSeat();
  }

  /** A server that can interrupt has real sessions. */
  private get copiesSession(): boolean {
    return this.calvaSession !== undefined && this.canInterrupt;
  }
}
