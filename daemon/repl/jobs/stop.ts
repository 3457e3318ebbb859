// Interrupts a job, and finds out whether it really stopped.
import { endsWithin, within } from '../../../protocol/platform/time';
import type { Stop } from '../routes/state';
import type { Job } from './job';

const CONFIRM_MS = 8000;
const ABANDON_MS = 1000;
/** An interrupt can overtake the evaluation that it is meant for, so it is repeated. */
const PATIENCE_MS = [100, 400, 2000];

export const WHY_NOT_STOPPED: Record<Exclude<Stop, 'stopped'>, string> = {
  ignored:
    'It ignored the interrupt and still runs in the REPL. From Java 20, nREPL can stop a busy thread only when the ' +
    'JVM is started with -Djdk.attach.allowAttachSelf; otherwise it ends with the REPL.',
  unanswered:
    "The REPL did not answer the interrupt; it may still run. Through Calva it may be waiting behind the user's own " +
    'evaluation. If it never ends, restart the REPL.',
  unsupported:
    'This REPL cannot be interrupted, so it still runs, and the session is busy until it ends or the REPL is ' +
    'restarted. Its output and result will be in clojure_repl_output_log.',
};

/** A session that has been switched to ClojureScript does not heed its JVM's interrupt. */
const isInterruptible = ({ repl, dialect }: Job): boolean => repl.canInterrupt && dialect === repl.dialect;

export const canStop = (job: Job): boolean => isInterruptible(job) || job.wire.canAbandon;

async function hasReallyEnded(job: Job): Promise<boolean> {
  const confirmed = job.dialect.confirmStop?.(job.followUp().wire, job.repl.sessionId(job.lane));
  return !confirmed || within(CONFIRM_MS, confirmed, () => false).catch(() => false);
}

async function interrupt(job: Job, ended: Promise<unknown>): Promise<Stop> {
  const { repl, lane, caller } = job;
  for (const patience of PATIENCE_MS) {
    await repl.interrupt(lane);
    if (!(await endsWithin(patience, ended))) continue;
    const hasEnded = await hasReallyEnded(job);
    if (!hasEnded) caller.leftRunning = true;
    // A new session keeps a runaway thread out of the next check, and a background job's is not needed again.
    if (!hasEnded || lane !== caller) repl.releaseLanes((other) => other === lane);
    return hasEnded ? 'stopped' : 'ignored';
  }
  // A session that answers nothing would keep its caller busy for ever.
  repl.releaseLanes((other) => other === lane, true);
  return 'unanswered';
}

/** Where nothing can be interrupted, we can still stop waiting for a promise. */
async function abandon(job: Job, ended: Promise<unknown>): Promise<Stop> {
  job.dialect.runtime?.abandon?.(job.followUp().wire).catch(() => undefined);
  return (await endsWithin(ABANDON_MS, ended)) ? 'stopped' : 'unsupported';
}

export async function stop(job: Job, ended: Promise<unknown>): Promise<Stop> {
  job.halt();
  if (isInterruptible(job)) return interrupt(job, ended).catch(() => 'unanswered');
  return job.wire.canAbandon ? abandon(job, ended) : 'unsupported';
}
