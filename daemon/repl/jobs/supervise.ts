// Runs a job so that its call always returns, and tells the truth about what became of it.
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Failure, messageOf } from '../../../protocol/failure';
import type { OutputMessage } from '../../../protocol/messages/daemon';
import { within } from '../../../protocol/platform/time';
import type { Session } from '../routes/repl';
import type { JobContext } from './context';
import { explainThrown } from './errors';
import { Job, Thrown } from './job';
import { stateOf } from './state';
import { stop, UNSTOPPABLE } from './stop';

export interface JobOptions {
  timeoutMs?: number;
  background?: boolean;
  maxLength?: number;
  maxDepth?: number;
  targetRuntimeId?: number;
}

export interface Task {
  /** What the log shows if the route does not log it. */
  announcement: Omit<OutputMessage, 'who'>[];
  work(job: Job): Promise<Record<string, unknown>>;
}

export interface Report extends Record<string, unknown> {
  status: 'ok' | 'error' | 'interrupted' | 'running';
  result?: string;
  error?: string;
}

const IN_THE_LOG = 'Its output and result will be in clojure_repl_output_log.';

function newJob(context: JobContext, { repl }: Session, options: JobOptions): Job {
  const { settings, actor } = context;
  const limits = {
    maxLength: options.maxLength ?? settings['evaluation.maxLength'],
    maxDepth: options.maxDepth ?? settings['evaluation.maxDepth'],
  };
  // In a session of its own, background work leaves its caller free to evaluate.
  const lane = options.background && repl.hasLanes ? { actor } : stateOf(repl).caller(actor);
  return new Job(repl, { lane, limits, targetRuntimeId: options.targetRuntimeId });
}

/** Code is never queued in the REPL behind work of unknown length, where a retry would run it twice. */
async function takeTurn(job: Job, key: string, expired: Promise<unknown>): Promise<void> {
  const { jobs } = stateOf(job.repl);
  const ahead = (): Job | undefined => [...jobs].find(({ lane }) => !job.repl.hasLanes || lane === job.lane);
  for (let other = ahead(); other; other = ahead()) {
    // The pause lets a job that has just been answered leave the set.
    const waited = (): Promise<boolean> =>
      Promise.race([other.yielded.then(() => nextTurn(true)), expired.then(() => false)]);
    if (!other.isDetached && (await waited())) continue;
    throw new Failure(
      `Session ${key} is busy with an evaluation by ${other.who}, so this code was not sent.`,
      'Wait for its result in clojure_repl_output_log, or use clojure_interrupt.',
    );
  }
  jobs.add(job);
}

async function perform(job: Job, task: Task, folder: string): Promise<Report> {
  try {
    return { status: 'ok', ...(await task.work(job)) };
  } catch (error) {
    if (job.isHalted && (error instanceof Thrown || error instanceof DOMException)) {
      return { status: 'interrupted', error: 'The evaluation was sent an interrupt.' };
    }
    if (error instanceof Failure) return { status: 'error', error: error.message, remedy: error.remedy };
    if (!(error instanceof Thrown)) return { status: 'error', error: messageOf(error) };
    if (error.outcome.interrupted) return { status: 'interrupted', error: 'Someone else interrupted the evaluation.' };
    return { status: 'error', error: await explainThrown(job, error, folder), ns: error.outcome.ns };
  }
}

async function cutShort(job: Job, done: Promise<Report>, why: string, cancelled: boolean): Promise<Report> {
  if (!job.repl.hasLanes) {
    if (cancelled) job.halt();
    job.notes.push(
      `${why} It cannot be stopped on its own and still runs; the session is busy until it ends. ${IN_THE_LOG}`,
    );
    return { status: 'running' };
  }
  const outcome = await stop(job).catch(() => 'unanswered');
  if (outcome === 'stopped') {
    const report = await done;
    if (report.status !== 'interrupted') return report;
    const remedy = 'If it needs longer, raise timeoutMs or set background.';
    return { status: 'interrupted', error: `${why} The evaluation was interrupted and has stopped.`, remedy };
  }
  job.notes.push(
    `${why} ${outcome === 'ignored' ? UNSTOPPABLE : 'The REPL did not answer the interrupt; it may still run.'}`,
  );
  return { status: 'running' };
}

export async function supervise(
  context: JobContext,
  session: Session,
  options: JobOptions,
  task: Task,
): Promise<Report> {
  const { repl, key } = session;
  const state = stateOf(repl);
  const caller = state.caller(context.actor);
  const { output } = context;
  const record = (message: Omit<OutputMessage, 'who'>): void =>
    output.append({ ...message, who: context.actor.who, replSessionKey: key });
  const job = newJob(context, session, options);
  const ms = options.timeoutMs ?? context.settings['evaluation.timeoutMs'];
  let answered = (): void => undefined;
  job.yielded = new Promise<void>((resolve) => (answered = resolve));
  const cancelled = context.signal.aborted ? Promise.resolve() : once(context.signal, 'abort');
  const expired = within(ms, Promise.race([cancelled, job.yielded]), () => undefined);

  try {
    await takeTurn(job, key, expired);
    if (context.signal.aborted) job.halt();
    if (state.replacesAnother && !caller.hasEvaluated) job.notes.push('The REPL was restarted, so its state is new.');
    state.recordEvaluation(caller);
    if (!repl.logs.code) task.announcement.forEach(record);
    const done = context.keepAlive(perform(job, task, context.project.folder));
    job.ended = done.then((report) => {
      if (report.error) record({ category: 'otherErrorOutput', text: report.error });
      else if (report.result === undefined) record({ category: 'evaluationResults', text: JSON.stringify(report) });
      else if (!repl.logs.results)
        record({ category: 'evaluationResults', text: report.result, ns: report.ns as string });
    });
    // The turn lasts until the caller is answered, as confirming a stop comes after the work has ended.
    void job.ended.then(async () => {
      await job.yielded;
      state.jobs.delete(job);
      if (job.lane !== caller && !job.isHalted) repl.releaseLanes((lane) => lane === job.lane);
    });

    let report: Report | undefined;
    if (options.background) {
      if (options.timeoutMs && repl.hasLanes) void within(ms, job.ended, () => stop(job)).catch(() => undefined);
      job.notes.push(IN_THE_LOG);
      report = { status: 'running', 'last-line': output.lastLine };
    } else {
      report = await Promise.race([done, expired.then(() => undefined)]);
      const why = context.signal.aborted ? 'The call was cancelled.' : `The deadline of ${ms} ms passed.`;
      report ??= await cutShort(job, done, why, context.signal.aborted);
    }
    job.isDetached = report.status === 'running';
    const others = new Set([...caller.others, ...job.otherWhos]);
    caller.others.clear();
    const { stdout, stderr } = job.printed;
    if (stdout.isCut || stderr.isCut) job.notes.push('Output was cut; clojure_repl_output_log has the newest of it.');
    return {
      ...report,
      stdout: stdout.toString(),
      stderr: stderr.toString(),
      'session-key': key,
      'other-whos-since-last': [...others],
      notes: job.notes,
    };
  } finally {
    answered();
  }
}
