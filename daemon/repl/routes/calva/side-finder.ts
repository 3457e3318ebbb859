// Finds out which process one of Calva's sessions is in, and whether the daemon can reach that directly.
import type { OutputMessage } from '../../../../protocol/messages/daemon';
import type { DirectRepl } from '../direct';
import type { Sender } from '../repl';
import { greet, type Identity } from './aside';
import type { CalvaSession } from './session';
import { Side } from './side';

/** What the Calva route uses of its folder's direct one. */
export interface DirectRoute {
  directRepls(): Promise<DirectRepl[]>;
  /** Logs what is printed after its evaluation has ended. */
  onOutput(message: OutputMessage): void;
}

export class SideFinder {
  side?: Side;
  /** Calva's nREPL session. */
  sessionId?: string;
  /** After a search in vain there is none until this is cleared, as each asks every server of the folder. */
  hasGivenUp = false;
  /** What the REPL answered when it was greeted through Calva. */
  private greeted?: Identity;

  constructor(
    private readonly calva: CalvaSession,
    private readonly route: DirectRoute,
  ) {}

  /** It is a JVM, which the greeting has given aside.clj. */
  get hasAside(): boolean {
    return this.greeted?.session !== undefined;
  }

  /** Evaluates nothing in Calva's session: the reply to a lookup names that session, and so its process. */
  async findQuietly(): Promise<Side | undefined> {
    if (this.side?.isOpen) return this.side;
    const info = this.sessionId ? undefined : await this.calva.lookUp('nil?', 'user').catch(() => undefined);
    if (typeof info?.session === 'string') this.sessionId = info.session;
    const identity = this.greeted?.pid ? this.greeted : this.sessionId && { session: this.sessionId };
    const found = identity ? await Side.among(await this.route.directRepls(), identity) : undefined;
    if (!this.side?.isOpen) this.side = found;
    if (found)
      found.direct.onOutput = (message) =>
        this.route.onOutput({ ...message, replSessionKey: this.calva.connection.key });
    return this.side;
  }

  async find(sender: Sender): Promise<Side | undefined> {
    if (this.hasGivenUp) return undefined;
    if (!(await this.findQuietly()) && !this.greeted && !this.calva.isClojureScript) {
      const [{ interrupted }, identity] = await this.calva.ask<Identity>(sender, greet());
      if (interrupted) return undefined;
      this.greeted = identity ?? {};
      this.sessionId = identity?.session ?? this.sessionId;
      await this.findQuietly();
    }
    this.hasGivenUp = !this.side;
    return this.side;
  }
}
