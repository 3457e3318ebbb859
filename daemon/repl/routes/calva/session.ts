// One of Calva's sessions, as far as its API goes: what the user is shown, and how one evaluation is interrupted.
import { randomUUID } from 'node:crypto';
import { compareVersions } from '../../../../protocol/build';
import { Failure } from '../../../../protocol/failure';
import { type CalvaEvaluation, type CalvaResult, SymbolInfo } from '../../../../protocol/messages/calva';
import { before } from '../../../../protocol/platform/time';
import { ANNOUNCEMENT, type CalvaConnection } from '../../../editor/calva';
import { type Window, WINDOW_ANSWER_MS } from '../../../editor/window';
import type { Evaluation, Outcome } from '../../nrepl/evaluation';
import { EventFilter, QUERY_MARK } from '../../runtime/data';
import type { Sender } from '../repl';
import { ANSWER_MARK } from './aside';

/** The first version of Calva that does each thing. */
const SINCE = {
  showsResults: '2.0.535',
  showsCode: '2.0.568',
  logsCode: '2.0.570',
  tellsOfSessions: '2.0.596',
  /** Earlier versions ignore targetRuntimeId, or report the target and run the code elsewhere. */
  targetsRuntimes: '2.0.608',
};

type Request = Omit<CalvaEvaluation, 'evaluation' | 'sessionKey'>;

export class CalvaSession {
  /** The nREPL id of our evaluation in flight. Jobs take turns, so there is at most one. */
  private running?: { id: string; isInterrupted: boolean };
  /** Those whom Calva has named since a job last took them. */
  private readonly otherWhos = new Set<string>();

  constructor(
    readonly window: Window,
    readonly connection: CalvaConnection,
  ) {}

  get version(): string {
    return this.window.facts()?.calvaVersion ?? '';
  }

  /** Calva says `clj` of every primary session, nbb's and Babashka's too. */
  get isClojureScript(): boolean {
    return this.connection.session.replType === 'cljs';
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  does(what: keyof typeof SINCE): boolean {
    return compareVersions(this.version, SINCE[what]) >= 0;
  }

  async evaluate(sender: Sender, { code, written, ns, options, description, own }: Evaluation): Promise<Outcome> {
    sender.signal.throwIfAborted();
    this.requireNoDebugger();
    const { targetRuntimeId } = sender;
    const running = (this.running = { id: `calva-bd-${randomUUID()}`, isInterrupted: false });
    // Before Calva showed output, it also passed error output off as ordinary.
    const hidesOutput = own === true || !this.does('showsResults');
    const request = {
      code: own ? `#_${QUERY_MARK}` : (written ?? code),
      ns,
      // Calva aims at a runtime only for someone.
      who: own && targetRuntimeId === undefined ? undefined : sender.who,
      description,
      targetRuntimeId,
      hidesOutput,
      // Without a width, Calva prints one element per line.
      nReplOptions: { ...options, code, id: running.id, pprintOptions: { enabled: false, width: 120 } },
    };
    const result = await this.send(request, (stream, text) => sender.onOutput(stream, text, !hidesOutput)).finally(
      () => {
        if (this.running === running) this.running = undefined;
      },
    );
    const { error, shadowBuild, shadowRuntimeId } = result;
    const value = error === undefined && result.result ? result.result : undefined;
    // Calva pays no heed to nREPL's `interrupted`, and has these words for the user's own command.
    const interrupted = (running.isInterrupted && value === undefined) || error?.includes('Evaluation was interrupted');
    return { value, ns: result.ns, error, interrupted, shadowBuild, shadowRuntimeId };
  }

  /** Sends one of the messages of aside.ts, and takes its answer out of what it prints. */
  async ask<T>(sender: Sender, evaluation: Evaluation): Promise<[Outcome, T | undefined]> {
    let answer: T | undefined;
    const filter = new EventFilter((data) => (answer = data as T), ANSWER_MARK);
    const onOutput: Sender['onOutput'] = (stream, text) =>
      sender.onOutput(stream, stream === 'stdout' ? filter.push(text) : text, false);
    return [await this.evaluate({ ...sender, onOutput }, evaluation), answer];
  }

  lookUp(symbol: string, ns: string): Promise<Record<string, unknown> | null> {
    return this.window.ask(SymbolInfo, { symbol, ns, sessionKey: this.connection.key });
  }

  /**
   * Calva's own command stops everyone's work, and only after an evaluation that waits behind the code. nREPL's
   * `interrupt` takes effect at once or not at all, and only on the evaluation that it names.
   */
  async interrupt(): Promise<void> {
    if (!this.running) return;
    this.running.isInterrupted = true;
    const nReplOptions = { op: 'interrupt', 'interrupt-id': this.running.id };
    const sending = this.send({ code: '', ns: this.connection.userNamespace, hidesOutput: true, nReplOptions });
    await before(WINDOW_ANSWER_MS, sending, () => new Failure('The interrupt was not answered.'));
  }

  /** Calva shows the code of an evaluation, here a comment. `describe` waits for nothing and changes nothing. */
  announce(who: string, line: string): void {
    if (!this.does('showsCode')) return;
    const code = ANNOUNCEMENT + line.replace(/\p{Cc}+/gu, ' ');
    const nReplOptions = { op: 'describe', id: randomUUID() };
    this.send({ code, ns: this.connection.userNamespace, who, nReplOptions }).catch(() => undefined);
  }

  takeOtherWhos(): string[] {
    const whos = [...this.otherWhos];
    this.otherWhos.clear();
    return whos;
  }

  /** Calva would evaluate the code in the paused frame instead, and its answer would never come. */
  private requireNoDebugger(): void {
    if (!this.window.calva.isDebugging || this.isClojureScript) return;
    throw new Failure(
      "Calva's debugger has stopped at a breakpoint, so this code was not sent.",
      'Ask the user to continue or stop the debugger.',
    );
  }

  private async send(
    request: Request,
    onOutput?: (stream: 'stdout' | 'stderr', text: string) => void,
  ): Promise<CalvaResult> {
    const { key: sessionKey, ended } = this.connection;
    const result = await this.window.evaluate({ ...request, sessionKey }, ended, ({ stream, text }) =>
      onOutput?.(stream, text),
    );
    for (const who of result.otherWhosSinceLast ?? []) this.otherWhos.add(who);
    return result;
  }
}
