// The Calva route. The agent's code goes through Calva, where the user sees it. Ours goes over a second connection to
// the same process, and without one through Calva, in a way that leaves the user's session as it was.
import { Failure } from '../../../../protocol/failure';
import { ClojureDocs } from '../../../../protocol/messages/calva';
import { endsWithin } from '../../../../protocol/platform/time';
import type { Dialect } from '../../dialects/dialect';
import { SHADOW } from '../../dialects/shadow';
import type { Dictionary } from '../../nrepl/bencode';
import type { Evaluation, Outcome, SourceText } from '../../nrepl/evaluation';
import type { Lane } from '../../nrepl/lanes';
import type { Repl, Sender } from '../repl';
import { ReplState } from '../state';
import { aside, loading } from './aside';
import type { CalvaSession } from './session';
import type { Side } from './side';
import { type DirectRoute, SideFinder } from './side-finder';

const MEET_MS = 500;
const AT_A_BREAKPOINT = "Calva's debugger has stopped at a breakpoint. The code waits until the user continues it.";
const IS_CLOJURESCRIPT = { code: '#?(:cljs true :default false)', ns: 'user', options: {}, own: true };

export class CalvaRepl implements Repl {
  readonly route = 'calva';
  readonly hasLanes = false;
  readonly state = new ReplState();
  dialect: Dialect | undefined;
  private readonly finder: SideFinder;
  private meeting?: Promise<unknown>;
  /** The second connection, if the latest code went over it. */
  private lastSide?: Side;
  /** A ClojureScript session falls back to its JVM when its build stops. */
  private hasFallenBack = false;

  constructor(
    private readonly calva: CalvaSession,
    route: DirectRoute,
  ) {
    this.finder = new SideFinder(calva, route);
    if (calva.isClojureScript) this.dialect = SHADOW;
  }

  get canInterrupt(): boolean {
    return this.dialect?.isInterruptible ?? true;
  }

  get logs(): Repl['logs'] {
    return { code: this.calva.does('logsCode'), results: this.calva.does('showsResults') };
  }

  /** Learns the dialect and the class path, where that takes no evaluation in Calva's session. */
  meet(): Promise<unknown> {
    const learn = (side: Side | undefined): void => {
      // An older Calva does not say which of a server's sessions is its ClojureScript one.
      if (!side || !this.calva.connection.session.replType) return;
      this.dialect ??= side.dialect;
      this.state.surroundings = side.server.surroundings;
    };
    return (this.meeting ??= endsWithin(MEET_MS, this.finder.findQuietly().then(learn)).catch(() => undefined));
  }

  /** An older Calva does not tell of a reconnect, but the second connection shows it. */
  async isCurrent(): Promise<boolean> {
    const { side } = this.finder;
    return this.calva.does('tellsOfSessions') || !side || side.isCurrent();
  }

  evaluate(sender: Sender, evaluation: Evaluation): Promise<Outcome> {
    return this.watching(sender, async (watched) => {
      const side = await this.sideFor(sender, evaluation);
      if (side) return side.evaluate(watched, evaluation);
      return evaluation.own && this.hasAside
        ? this.aside(watched, evaluation)
        : this.calva.evaluate(watched, evaluation);
    });
  }

  /** Never by Calva's own command, which moves the user to the file's namespace. */
  load(sender: Sender, file: SourceText, options: Dictionary): Promise<Outcome | undefined> {
    return this.watching(sender, async (watched) => {
      const side = await this.sideFor(sender, { own: true });
      if (side) return side.load(watched, file, options);
      return this.hasAside ? this.aside(watched, loading(file, options)) : undefined;
    });
  }

  announce(who: string, line: string): void {
    this.finder.hasGivenUp = false;
    this.calva.announce(who, line);
  }

  async interrupt(lane: Lane): Promise<void> {
    await (this.calva.isRunning ? this.calva.interrupt() : this.finder.side?.interrupt(lane));
  }

  sessionId(lane: Lane): string | undefined {
    return this.lastSide ? this.lastSide.sessionId(lane) : this.finder.sessionId;
  }

  releaseLanes(which: (lane: Lane) => boolean, force?: boolean): void {
    this.finder.side?.releaseLanes(which, force);
  }

  async symbolInfo(symbol: string, ns: string): Promise<Record<string, unknown>> {
    const side = await this.finder.findQuietly();
    if (side && side.dialect === this.dialect) return side.symbolInfo(symbol, ns);
    const info = await this.calva.lookUp(symbol, ns);
    if (!info)
      throw new Failure(`Calva ${this.calva.version} cannot look symbols up.`, 'Update it to 2.0.502 or later.');
    if (typeof info.error === 'string') throw new Failure(info.error, "Calva's lookups need cider-nrepl in the REPL.");
    return info;
  }

  async clojureDocs(symbol: string): Promise<Record<string, unknown> | undefined> {
    const docs = await this.calva.window.ask(ClojureDocs, { symbol }, 20_000);
    if (typeof docs?.error === 'string') throw new Failure(docs.error, 'Connect Calva to a REPL that has cider-nrepl.');
    return docs ?? undefined;
  }

  requireRuntimeTargeting(): void {
    const { version, connection } = this.calva;
    if (!this.calva.does('targetsRuntimes')) {
      throw new Failure(
        `Calva ${version} would ignore targetRuntimeId and run the code in the selected runtime.`,
        'Update Calva to 2.0.608 or later, or leave it out.',
      );
    }
    if (!connection.session.supportsRuntimes)
      throw new Failure(`Session ${connection.key} has no runtimes to target.`, 'Leave out targetRuntimeId.');
  }

  private get hasAside(): boolean {
    return this.finder.hasAside && !this.state.guest;
  }

  /** Undefined for what must go through Calva: the agent's code, and anything that is aimed at a runtime. */
  private async sideFor(sender: Sender, work: Pick<Evaluation, 'own' | 'needsSession'>): Promise<Side | undefined> {
    this.lastSide = undefined;
    const side = work.own && sender.targetRuntimeId === undefined ? await this.finder.find(sender) : undefined;
    if (work.needsSession && !side?.catchUp(sender.lane)) return undefined;
    return (this.lastSide = side);
  }

  private async aside(sender: Sender, evaluation: Evaluation): Promise<Outcome> {
    const message = aside(evaluation, this.calva.connection.userNamespace);
    const [outcome, answer] = await this.calva.ask<Outcome>(sender, message);
    return answer ? { ...answer, value: answer.value || undefined } : outcome;
  }

  /** Looks after what may happen on either connection: a breakpoint, a fall back to the JVM, others' evaluations. */
  private async watching<T extends Outcome | undefined>(
    sender: Sender,
    work: (watched: Sender) => Promise<T>,
  ): Promise<T> {
    if (this.hasFallenBack) await this.requireClojureScript(sender);
    const onOutput: Sender['onOutput'] = (stream, text, isLogged) => {
      this.hasFallenBack ||= stream === 'stderr' && this.dialect?.switchedBy?.({}, text) === 'home';
      sender.onOutput(stream, text, isLogged);
    };
    const { pauseListeners } = this.calva.window.calva;
    const onPause = (): void => sender.onPause(AT_A_BREAKPOINT);
    pauseListeners.add(onPause);
    const outcome = await work({ ...sender, onOutput }).finally(() => pauseListeners.delete(onPause));
    return outcome && { ...outcome, otherWhos: this.calva.takeOtherWhos() };
  }

  private async requireClojureScript(sender: Sender): Promise<void> {
    this.hasFallenBack = (await this.calva.evaluate(sender, IS_CLOJURESCRIPT)).value !== 'true';
    if (!this.hasFallenBack) return;
    throw new Failure(
      `Session ${this.calva.connection.key} has left its ClojureScript build, so this code was not sent.`,
      'Ask the user to start the build again, and to select it in Calva.',
    );
  }
}
