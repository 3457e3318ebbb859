// Interrupts evaluations, and finds out whether they really stopped.
import { endsWithin, within } from '../../../protocol/platform/time';
import { stringLiteral } from '../../clojure/syntax/literal';
import { awaitThreadEnd } from '../runtime/programs';
import type { Job } from './job';
import { stateOf } from './state';

const CONFIRM_MS = 8000;

export const UNSTOPPABLE =
  'It ignored the interrupt and still runs in the REPL. From Java 20, nREPL can stop a busy thread only when the JVM ' +
  'is started with -Djdk.attach.allowAttachSelf; otherwise it ends with the REPL.';

export type Stop = 'stopped' | 'ignored' | 'unanswered' | 'unsupported';

async function threadEnds(job: Job): Promise<boolean> {
  if (job.repl.dialect !== 'clj') return true;
  const id = job.repl.sessionId(job.lane);
  const ended = job.followUp().query<boolean>(`(${awaitThreadEnd} ${id ? stringLiteral(id) : 'nil'})`);
  return within(CONFIRM_MS, ended, () => false).catch(() => false);
}

export async function stop(job: Job): Promise<Stop> {
  const { repl, lane } = job;
  job.halt();
  // An interrupt can overtake the evaluation that it is meant for, so a session's own is repeated.
  for (const patience of repl.hasLanes ? [100, 400, 2000] : [3000]) {
    if (!(await repl.interrupt(lane))) return 'unsupported';
    if (!(await endsWithin(patience, job.ended))) continue;
    const hasEnded = await threadEnds(job);
    const caller = stateOf(repl).caller(job.actor);
    if (!hasEnded) caller.leftRunning = true;
    // A new session keeps a runaway thread out of the next check, and a background job's is not needed again.
    if (!hasEnded || lane !== caller) repl.releaseLanes((other) => other === lane);
    return hasEnded ? 'stopped' : 'ignored';
  }
  // A session that answers nothing would keep its caller busy for ever.
  repl.releaseLanes((other) => other === lane, true);
  return 'unanswered';
}
