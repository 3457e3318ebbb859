import { z } from 'zod';
import type { ListedSession } from '../../../protocol/messages/calva';
import { START_A_REPL } from '../../repl/repls';
import type { Session } from '../../repl/routes/repl';
import { defineTool, Verbatim } from '../tool';

function rowOf({ key, projectRoot, repl, details }: Session, allRuntimes: boolean | undefined): object {
  const builds = (details as Partial<ListedSession>).builds?.map(({ runtimes = [], ...build }) => ({
    ...build,
    runtimeCount: runtimes.length,
    mostRecentRuntime: runtimes[0],
    runtimes: allRuntimes ? runtimes : undefined,
  }));
  const busy = repl.state.isBusy || undefined;
  return {
    replSessionKey: key,
    ...details,
    projectRoot,
    route: repl.route,
    note: details.note ?? repl.dialect?.lacks,
    busy,
    builds,
  };
}

export const listSessions = defineTool({
  name: 'clojure_list_sessions',
  title: 'List REPL sessions',
  referenceName: 'list-sessions',
  description: 'List the REPL sessions, with their keys and any shadow-cljs builds and runtimes.',
  effect: 'reads',
  anyFolder: true,
  input: z.object({ includeAllRuntimes: z.boolean().optional() }),
  returns: '`sessions: [{replSessionKey, projectRoot, route, …}]`, and `notes` on port files that led nowhere.',
  async run({ includeAllRuntimes }, { replsOfAllFolders }) {
    const found = await Promise.all(replsOfAllFolders.map((repls) => repls.list({ fresh: true, withRuntimes: true })));
    const sessions = found.flatMap((ofFolder, i) =>
      ofFolder.sessions.map((session) => ({
        ...rowOf(session, includeAllRuntimes),
        folder: found.length > 1 ? replsOfAllFolders[i]!.folder : undefined,
      })),
    );
    const notes = [...found.flatMap(({ problems }) => problems), ...(sessions.length > 0 ? [] : [START_A_REPL])];
    return new Verbatim({ sessions, notes: notes.length > 0 ? notes : undefined });
  },
});
