import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { REPL_KINDS, type ReplKind } from '../../../protocol/messages/daemon';
import { isInside } from '../../../protocol/platform/files';
import { KINDS } from '../../repl/launch/recipe';
import type { Session } from '../../repl/routes/repl';
import { type Call, defineTool } from '../tool';

const alias = z
  .string()
  .overwrite((text) => text.replace(/^:/, ''))
  .refine((text) => /^\w[\w./*+!?-]*$/.test(text), 'is not one name');

/** The live session that a new REPL of this kind would be a second of. Calva's hide all others, so any of them counts. */
async function liveSession({ repls, project }: Call, kind?: ReplKind): Promise<Session | undefined> {
  const { sessions } = await repls.list({ fresh: true });
  return sessions.find(
    ({ key, projectRoot, repl }) =>
      isInside(projectRoot, project.folder) &&
      (!kind || repl.route === 'calva' || key.split(':')[0] === KINDS[kind].sessionKey),
  );
}

async function report(call: Call, kind: ReplKind): Promise<object> {
  const { state, command, port, problem, output } = await call.launcher.awaitStart(kind, (line) => call.progress(line));
  if (state === 'starting') return { status: 'starting', command, output, note: 'Call again to go on waiting.' };
  if (state === 'ended') {
    throw new Failure(problem!, 'Fix the cause that output shows, and call again.', { command, output });
  }
  return { status: 'started', 'session-key': (await liveSession(call, kind))?.key, command, port };
}

export const startRepl = defineTool({
  name: 'clojure_start_repl',
  title: 'Start a REPL',
  referenceName: 'clojure-start-repl',
  description: "Start the project's REPL, when a tool says that none is connected.",
  effect: 'runs',
  input: z.object({
    kind: z.enum(REPL_KINDS).optional(),
    aliases: z.array(alias).optional().describe('Or profiles or builds. Default dev, test'),
    restart: z.boolean().optional(),
    openPort: z.boolean().optional().describe('So that an editor can connect'),
  }),
  returns:
    '`status` (`started`, `starting` or `already-running`), `session-key`, the `command`, and `port` if it listens on ' +
    "one. A failure has the end of the process's `output`.",
  async run({ restart, ...wish }, call) {
    const { launcher } = call;
    const own = launcher.own().find(({ recipe }) => !wish.kind || recipe.kind === wish.kind);
    if (own && restart) return report(call, await launcher.start({ ...own.recipe, ...wish }));
    if (own?.isStarting) return report(call, own.recipe.kind);
    const live = await liveSession(call, wish.kind);
    if (!live && own) {
      throw new Failure(`The ${own.recipe.kind} REPL runs, but does not answer.`, 'Set restart to replace it.');
    }
    if (!live) return report(call, await launcher.start(wish));
    if (restart) {
      throw new Failure(
        `calva-bd did not start session ${live.key}${wish.kind ? ` as a ${wish.kind} REPL` : ''}, so it does not restart it.`,
        'Ask the user to restart it.',
      );
    }
    const note = wish.aliases || wish.openPort ? 'It keeps the aliases and address that it started with.' : undefined;
    return { status: 'already-running', 'session-key': live.key, note };
  },
});
