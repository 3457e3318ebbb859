import { z } from 'zod';
import { WHY_NOT_STOPPED } from '../../repl/jobs/stop';
import { isSameActor } from '../../support/actor';
import { aimAtSession, defineTool, replSessionKey, who } from '../tool';

export const interrupt = defineTool({
  name: 'clojure_interrupt',
  title: 'Interrupt an evaluation',
  referenceName: 'clojure-interrupt',
  description: 'Stop your running evaluation, and say whether it really stopped.',
  effect: 'runs',
  input: z.object({ replSessionKey, who }),
  aim: aimAtSession,
  returns: '`stopped`, `session-key` and a `note`.',
  async run(input, call) {
    const { repl, key } = await call.repls.choose(input.replSessionKey);
    const turns = [...repl.state.turns].filter(({ lane }) => isSameActor(lane.actor, call.actor));
    if (turns.length === 0) {
      const note = repl.state.caller(call.actor).leftRunning
        ? 'An earlier evaluation of yours ignored its interrupt and may still run. Only restarting the REPL ends it.'
        : 'Nothing of yours is running.';
      return { stopped: false, 'session-key': key, note };
    }
    const failed = (await Promise.all(turns.map((turn) => turn.stop()))).find((outcome) => outcome !== 'stopped');
    return { stopped: !failed, 'session-key': key, note: failed && WHY_NOT_STOPPED[failed] };
  },
});
