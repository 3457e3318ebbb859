// Does a task's work, and words however it ended.
import { Failure, messageOf } from '../../../protocol/failure';
import { explainThrown, takeReport } from './errors';
import type { Job } from './job';
import { Thrown } from './wire';

export interface Task {
  /** One line for the user and the log about work of ours, such as a load or a test run. */
  title?: string;
  /** Instead of a title: the agent's own code. */
  code?: { text: string; ns?: string; description?: string };
  work(job: Job): Promise<Record<string, unknown>>;
}

export interface Report extends Record<string, unknown> {
  status: 'ok' | 'failed' | 'error' | 'interrupted' | 'running';
  result?: string;
  error?: string;
}

async function reportOf(job: Job, error: unknown): Promise<Report> {
  if (job.isHalted && error instanceof Thrown && job.repl.dialect) takeReport(job, error);
  if (job.isHalted && (error instanceof Thrown || (error as Error).name === 'AbortError'))
    return { status: 'interrupted', error: 'The evaluation was sent an interrupt.' };
  if (error instanceof Failure) return { status: 'error', error: error.message, remedy: error.remedy };
  if (!(error instanceof Thrown)) return { status: 'error', error: messageOf(error) };
  const { outcome, verdict } = error;
  if (outcome.interrupted) return { status: 'interrupted', error: 'Someone else interrupted the evaluation.' };
  const ns = error.isOwn ? undefined : outcome.ns;
  return { status: 'error', error: await explainThrown(job, error), remedy: verdict?.remedy, ns };
}

/** Never rejects. */
export async function perform(job: Job, task: Task): Promise<Report> {
  try {
    await job.recognise();
    return { status: 'ok', ...(await task.work(job)) };
  } catch (error) {
    return { ...(await reportOf(job, error)), ...job.resultsSoFar?.() };
  }
}
