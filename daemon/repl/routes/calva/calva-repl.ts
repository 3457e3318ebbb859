// The Calva route. The agent's code goes through Calva, where the user sees it. Ours goes over a second connection to
// the same process, and without one through Calva, in a way that leaves the user's session as it was.
import { Failure } from '../../../../protocol/failure';
import { ClojureDocs, SymbolInfo } from '../../../../protocol/messages/calva';
import { endsWithin } from '../../../../protocol/platform/time';
import type { CalvaConnection } from '../../../editor/calva';
import type { Window } from '../../../editor/window';
import type { Dialect } from '../../dialects/dialect';
import { SHADOW } from '../../dialects/shadow';
import type { Dictionary } from '../../nrepl/bencode';
import type { Evaluation, Outcome, SourceText } from '../../nrepl/evaluation';
import type { Lane } from '../../nrepl/lanes';
import { EventFilter } from '../../runtime/data';
import type { DirectRepl } from '../direct';
import type { Repl, Sender } from '../repl';
import { ReplState } from '../state';
import { ANSWER_MARK, aside, greet, type Identity, loading } from './aside';
import { CalvaSession } from './session';
import { Side } from './side';

const MEET_MS = 500;
const AT_A_BREAKPOINT = "Calva's debugger has stopped at a breakpoint. The code waits until the user continues it.";

export class CalvaRepl implements Repl {
  readonly route = 'calva';
  readonly hasLanes = false;
  readonly state = new ReplState();
  dialect: Dialect | undefined;
  private readonly calva: CalvaSession;
  private side?: Side;
  private meeting?: Promise<unknown>;
  /** Until the next load or test run, no second connection is looked for. */
  private hasLooked = false;
  /** What the REPL answered when it was greeted through Calva. */
  private identity?: Identity;
  private calvaSessionId?: string;
  /** Where the latest code went. */
  private lastUsed?: Side | CalvaSession;

  constructor(
    private readonly window: Window,
    private readonly connection: CalvaConnection,
    private readonly directRepls: () => Promise<DirectRepl[]>,
  ) {
    this.calva = new CalvaSession(window, connection);
    // Calva says `clj` of every primary session, nbb's and Babashka's too.
    if (connection.session.replType === 'cljs') this.dialect = SHADOW;
  }

  get canInterrupt(): boolean {
    return this.dialect?.isInterruptible ?? true;
  }

  get logs(): Repl['logs'] {
    return { code: this.calva.does('logsCode'), results: this.calva.does('showsResults') };
  }

  /** Learns the dialect and the class path, where that takes no evaluation in Calva's session. */
  meet(): Promise<unknown> {
    return (this.meeting ??= endsWithin(MEET_MS, this.findSide()).catch(() => undefined));
  }

  /** An older Calva does not tell of a reconnect, but the second connection shows it. */
  async isCurrent(): Promise<boolean> {
    return this.calva.does('tellsOfSessions') || !this.side || this.side.isCurrent();
  }

  evaluate(sender: Sender, evaluation: Evaluation): Promise<Outcome> {
    return this.watchingDebugger(sender, async () => {
      if (!evaluation.own) return this.throughCalva(sender, evaluation);
      const side = await this.sideFor(sender);
      if (!side) return this.ownThroughCalva(sender, evaluation);
      if (evaluation.needsSession) side.renew(sender.lane);
      return { ...(await side.evaluate(sender, evaluation)), otherWhos: this.calva.takeOtherWhos() };
    });
  }

  /** Never by Calva's own command, which moves the user to the file's namespace. */
  load(sender: Sender, file: SourceText, options: Dictionary): Promise<Outcome | undefined> {
    return this.watchingDebugger(sender, async () => {
      const side = await this.sideFor(sender);
      if (side) return { ...(await side.load(sender, file, options)), otherWhos: this.calva.takeOtherWhos() };
      return this.hasAside ? this.ownThroughCalva(sender, loading(file, options)) : undefined;
    });
  }

  announce(who: string, line: string): void {
    this.hasLooked = false;
    this.calva.announce(who, line);
  }

  async interrupt(lane: Lane): Promise<void> {
    await (this.calva.isRunning ? this.calva.interrupt() : this.side?.interrupt(lane));
  }

  sessionId(lane: Lane): string | undefined {
    return this.lastUsed === this.side ? this.side?.sessionId(lane) : this.calvaSessionId;
  }

  releaseLanes(which: (lane: Lane) => boolean, force?: boolean): void {
    this.side?.releaseLanes(which, force);
  }

  async symbolInfo(symbol: string, ns: string): Promise<Record<string, unknown>> {
    const side = await this.findSide();
    if (side && this.connection.session.replType === 'clj') return side.symbolInfo(symbol, ns);
    const info = await this.lookUp(symbol, ns);
    if (!info)
      throw new Failure(`Calva ${this.calva.version} cannot look symbols up.`, 'Update it to 2.0.502 or later.');
    if (typeof info.error === 'string') throw new Failure(info.error, "Calva's lookups need cider-nrepl in the REPL.");
    return info;
  }

  async clojureDocs(symbol: string): Promise<Record<string, unknown> | undefined> {
    const docs = await this.window.ask(ClojureDocs, { symbol }, 20_000);
    if (typeof docs?.error === 'string') throw new Failure(docs.error, 'Connect Calva to a REPL that has cider-nrepl.');
    return docs ?? undefined;
  }

  requireRuntimeTargeting(): void {
    if (!this.calva.does('targetsRuntimes')) {
      throw new Failure(
        `Calva ${this.calva.version} would ignore targetRuntimeId and run the code in the selected runtime.`,
        'Update Calva to 2.0.608 or later, or leave it out.',
      );
    }
    if (!this.connection.session.supportsRuntimes)
      throw new Failure(`Session ${this.connection.key} has no runtimes to target.`, 'Leave out targetRuntimeId.');
  }

  /** It is a JVM that has been greeted through Calva, and has not been switched to ClojureScript. */
  private get hasAside(): boolean {
    return this.identity?.session !== undefined && !this.state.guest;
  }

  private lookUp(symbol: string, ns: string): Promise<Record<string, unknown> | null> {
    return this.window.ask(SymbolInfo, { symbol, ns, sessionKey: this.connection.key });
  }

  /** Evaluates nothing in Calva's session: the reply to a lookup names that session, and so its process. */
  private async findSide(): Promise<Side | undefined> {
    if (this.side?.isOpen) return this.side;
    const info = this.calvaSessionId ? undefined : await this.lookUp('nil?', 'user').catch(() => undefined);
    if (typeof info?.session === 'string') this.calvaSessionId = info.session;
    const identity = this.identity?.pid ? this.identity : this.calvaSessionId && { session: this.calvaSessionId };
    const found = identity ? await Side.among(await this.directRepls(), identity) : undefined;
    if (!this.side?.isOpen) this.side = found;
    const { replType } = this.connection.session;
    // An older Calva does not say which of a server's sessions is its ClojureScript one.
    if (found && replType) {
      this.dialect ??= found.dialect;
      this.state.surroundings = found.server.surroundings;
    }
    return this.side;
  }

  private async sideFor(sender: Sender): Promise<Side | undefined> {
    // Only Calva can aim at a runtime.
    if (sender.targetRuntimeId !== undefined) return undefined;
    if (!this.side?.isOpen && (this.side ?? !this.hasLooked)) {
      if (!(await this.findSide()) && !this.identity && !this.dialect?.isCompiled) {
        this.identity = (await this.withAnswer<Identity>(sender, greet()))[1] ?? {};
        this.calvaSessionId = this.identity.session ?? this.calvaSessionId;
        await this.findSide();
      }
      this.hasLooked = true;
    }
    this.lastUsed = this.side;
    return this.side;
  }

  private throughCalva(sender: Sender, evaluation: Evaluation): Promise<Outcome> {
    this.lastUsed = this.calva;
    return this.calva.evaluate(sender, evaluation);
  }

  private async ownThroughCalva(sender: Sender, evaluation: Evaluation): Promise<Outcome> {
    if (!this.hasAside) return this.throughCalva(sender, evaluation);
    const [outcome, answer] = await this.withAnswer<Outcome>(sender, aside(evaluation, this.connection.userNamespace));
    return answer ? { ...answer, value: answer.value || undefined, otherWhos: outcome.otherWhos } : outcome;
  }

  private async withAnswer<T>(sender: Sender, evaluation: Evaluation): Promise<[Outcome, T | undefined]> {
    let answer: T | undefined;
    const filter = new EventFilter((data) => (answer = data as T), ANSWER_MARK);
    const onOutput: Sender['onOutput'] = (stream, text) =>
      sender.onOutput(stream, stream === 'stdout' ? filter.push(text) : text, false);
    return [await this.throughCalva({ ...sender, onOutput }, evaluation), answer];
  }

  private async watchingDebugger<T>(sender: Sender, work: () => Promise<T>): Promise<T> {
    const onPause = (): void => sender.onPause(AT_A_BREAKPOINT);
    this.window.calva.pauseListeners.add(onPause);
    return work().finally(() => this.window.calva.pauseListeners.delete(onPause));
  }
}
