import { z } from 'zod';
import { stateOf } from '../../repl/jobs/state';
import { type Stop, stop, UNSTOPPABLE } from '../../repl/jobs/stop';
import { isSameActor } from '../../support/actor';
import { aimAtSession, defineTool, replSessionKey, who } from '../tool';

const WHY_NOT: Record<Exclude<Stop, 'stopped'>, string> = {
  ignored: UNSTOPPABLE,
  unanswered: 'The evaluation did not end after the interrupt. If it never does, the user must restart the REPL.',
  unsupported:
    'This REPL cannot be interrupted. Wait, or have the user restart it (for `up --nbb`: `calva-bd restart`).',
};

export const interrupt = defineTool({
  name: 'clojure_interrupt',
  title: 'Interrupt an evaluation',
  referenceName: 'clojure-interrupt',
  description:
    "Stop your running evaluation, and say whether it really stopped. Through Calva this stops everyone's, the user's too.",
  effect: 'runs',
  input: z.object({ replSessionKey, who }),
  aim: aimAtSession,
  returns: '`stopped`, `session-key` and a `note`.',
  async run(input, call) {
    const { repl, key } = await call.repls.choose(input.replSessionKey);
    const jobs = [...stateOf(repl).jobs].filter(({ actor }) => !repl.hasLanes || isSameActor(actor, call.actor));
    if (jobs.length === 0) {
      const note = stateOf(repl).caller(call.actor).leftRunning
        ? 'An earlier evaluation of yours ignored its interrupt and may still run. Only restarting the REPL ends it.'
        : 'Nothing of yours is running.';
      return { stopped: false, 'session-key': key, note };
    }
    const failed = (await Promise.all(jobs.map(stop))).find((outcome) => outcome !== 'stopped');
    return { stopped: !failed, 'session-key': key, note: failed && WHY_NOT[failed] };
  },
});
