// Runs a job so that its call always returns, and tells the truth about what became of it.
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Failure } from '../../../protocol/failure';
import type { OutputMessage } from '../../../protocol/messages/daemon';
import { endsWithin, within } from '../../../protocol/platform/time';
import type { Lane } from '../nrepl/lanes';
import type { Session } from '../routes/repl';
import type { CallerState, Stop, Turn } from '../routes/state';
import type { JobContext } from './context';
import { Job } from './job';
import { perform, type Report, type Task } from './perform';
import { canStop, stop, WHY_NOT_STOPPED } from './stop';

export type { Report, Task };

export interface JobOptions {
  timeoutMs?: number;
  background?: boolean;
  maxLength?: number;
  maxDepth?: number;
  targetRuntimeId?: number;
}

const EXCERPT_LENGTH = 200;
const IN_THE_LOG = 'Its output and result will be in clojure_repl_output_log.';

export const supervise = (context: JobContext, session: Session, options: JobOptions, task: Task): Promise<Report> =>
  new Supervisor(context, session, options, task).run();

class Supervisor implements Turn {
  readonly lane: Lane;
  readonly answered: Promise<void>;
  isDetached = false;
  private markAnswered = (): void => undefined;
  private readonly caller: CallerState;
  private readonly job: Job;
  private readonly timeoutMs: number;
  /** Resolves at the deadline, or when the call is cancelled. */
  private readonly expired: Promise<undefined>;
  private ended = Promise.resolve<Report>({ status: 'interrupted' });

  constructor(
    private readonly context: JobContext,
    private readonly session: Session,
    private readonly options: JobOptions,
    private readonly task: Task,
  ) {
    const { settings, signal, actor } = context;
    const { state, hasLanes } = session.repl;
    this.caller = state.caller(actor);
    // In a session of its own, background work leaves its caller free, and our work is not where it has switched to.
    const standsApart = hasLanes && (this.caller.guest ? !task.code : options.background);
    const own = standsApart ? { actor, guest: undefined } : this.caller;
    this.lane = own;
    const limits = {
      length: (options.maxLength ?? settings['evaluation.maxLength']) || undefined,
      level: (options.maxDepth ?? settings['evaluation.maxDepth']) || undefined,
    };
    const { targetRuntimeId } = options;
    this.job = new Job(context, session, { lane: own, host: hasLanes ? own : state, limits, targetRuntimeId });
    this.timeoutMs = options.timeoutMs ?? settings['evaluation.timeoutMs'];
    this.answered = new Promise((resolve) => (this.markAnswered = resolve));
    const cancelled = signal.aborted ? Promise.resolve() : once(signal, 'abort');
    this.expired = endsWithin(this.timeoutMs, Promise.race([cancelled, this.answered])).then(() => undefined);
  }

  async run(): Promise<Report> {
    try {
      await this.takeTurn();
      this.start();
      const report = this.options.background ? this.leaveInBackground() : await this.watch();
      this.isDetached = report.status === 'running';
      if (this.isDetached) this.rememberUntilEnded();
      return this.replyWith(report);
    } finally {
      this.markAnswered();
    }
  }

  stop(): Promise<Stop> {
    return stop(this.job, this.ended);
  }

  /** Code is never queued in the REPL behind work of unknown length, where a retry would run it twice. */
  private async takeTurn(): Promise<void> {
    const { state, hasLanes } = this.session.repl;
    const ahead = (): Turn | undefined => [...state.turns].find(({ lane }) => !hasLanes || lane === this.lane);
    for (let other = ahead(); other; other = ahead()) {
      // The pause lets a turn that has just been answered leave the set.
      if (!other.isDetached && (await Promise.race([other.answered.then(() => nextTurn(true)), this.expired])))
        continue;
      throw new Failure(
        `Session ${this.session.key} is busy with an evaluation by ${other.lane.actor.who}, so this code was not sent.`,
        'Wait for its result in clojure_repl_output_log, or use clojure_interrupt.',
      );
    }
    state.turns.add(this);
  }

  private start(): void {
    const { job, caller, context } = this;
    const { state } = job;
    if (context.signal.aborted) job.halt();
    if (state.replacesAnother && !caller.hasEvaluated) job.notes.push('The REPL was restarted, so its state is new.');
    state.recordEvaluation(caller);
    this.logStart();
    this.ended = context.keepAlive(perform(job, this.task));
    void this.ended.then(async (report) => {
      this.logEnd(report);
      // The turn lasts until the caller is answered, as confirming a stop comes after the work has ended.
      await this.answered;
      state.turns.delete(this);
      if (this.lane !== caller && !job.isHalted) job.repl.releaseLanes((lane) => lane === this.lane);
    });
  }

  private leaveInBackground(): Report {
    if (this.options.timeoutMs) this.stopWhen(() => true);
    this.job.notes.push(IN_THE_LOG);
    return { status: 'running', 'last-line': this.context.output.lastLine };
  }

  private async watch(): Promise<Report> {
    const paused = this.job.paused.then((note) => this.leaveRunning(`${note} ${IN_THE_LOG}`));
    const report = await Promise.race([this.ended, paused, this.expired]);
    if (report) return report;
    if (this.context.signal.aborted) {
      this.job.halt();
      return this.cutShort('The call was cancelled.');
    }
    const why = `The deadline of ${this.timeoutMs} ms passed.`;
    const hasStalled = (): boolean => Date.now() - this.job.progressedAt > this.timeoutMs / 2;
    if (this.options.timeoutMs || hasStalled()) return this.cutShort(why);
    this.stopWhen(hasStalled);
    return this.leaveRunning(`${why} It is making progress, so it goes on. ${IN_THE_LOG}`);
  }

  private async cutShort(why: string): Promise<Report> {
    const outcome = canStop(this.job) ? await this.stop() : 'unsupported';
    if (outcome !== 'stopped') return this.leaveRunning(`${why} ${WHY_NOT_STOPPED[outcome]}`);
    const report = await this.ended;
    if (report.status !== 'interrupted') return report;
    const remedy = 'If it needs longer, raise timeoutMs or set background.';
    return { ...report, error: `${why} The evaluation was interrupted and has stopped.`, remedy };
  }

  private leaveRunning(note: string): Report {
    this.job.notes.push(note);
    return { status: 'running', ...this.job.resultsSoFar?.(), 'last-line': this.context.output.lastLine };
  }

  /** Looks after work whose caller has been answered, once in each length of the deadline. */
  private stopWhen(isDue: () => boolean): void {
    void within(this.timeoutMs, this.ended, () => {
      if (!isDue()) this.stopWhen(isDue);
      else if (canStop(this.job)) void this.stop();
    });
  }

  private rememberUntilEnded(): void {
    const { title, code } = this.task;
    const what = (title ?? code?.text ?? '').slice(0, EXCERPT_LENGTH);
    this.context.repls.memory.awaitResult({ who: this.context.actor.who, key: this.session.key, what }, this.ended);
  }

  private replyWith(report: Report): Report {
    const { printed, notes, otherWhos } = this.job;
    const others = new Set([...this.caller.others, ...otherWhos]);
    this.caller.others.clear();
    if (printed.stdout.isCut || printed.stderr.isCut)
      notes.push('Output was cut; clojure_repl_output_log has the newest of it.');
    return {
      ...report,
      stdout: printed.stdout.toString(),
      stderr: printed.stderr.toString(),
      'session-key': this.session.key,
      'other-whos-since-last': [...others],
      notes,
    };
  }

  private logStart(): void {
    const { title, code } = this.task;
    const { repl } = this.session;
    if (title) repl.announce?.(this.context.actor.who, title);
    if (title) this.log({ category: 'otherOutput', text: title });
    if (!code || repl.logs.code) return;
    if (code.description) this.log({ category: 'otherOutput', text: code.description });
    this.log({ category: 'evaluatedCode', text: code.text, ns: code.ns });
  }

  private logEnd({ error, result, ns, ...rest }: Report): void {
    if (error) this.log({ category: 'otherErrorOutput', text: error });
    if (result === undefined && (!error || this.job.resultsSoFar))
      this.log({ category: 'evaluationResults', text: JSON.stringify(rest) });
    if (result !== undefined && !(this.task.code && this.session.repl.logs.results))
      this.log({ category: 'evaluationResults', text: result, ns: ns as string | undefined });
  }

  private log(message: Omit<OutputMessage, 'who'>): void {
    this.context.output.append({ ...message, who: this.context.actor.who, replSessionKey: this.session.key });
  }
}
