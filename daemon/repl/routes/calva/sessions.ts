// The sessions that a window's Calva has for a folder.
import { type ListedSession, ListRuntimes, ListSessions } from '../../../../protocol/messages/calva';
import { within } from '../../../../protocol/platform/time';
import type { CalvaConnection } from '../../../editor/calva';
import type { Window } from '../../../editor/window';
import type { Session } from '../repl';
import { CalvaRepl } from './calva-repl';
import { CalvaSession } from './session';
import type { DirectRoute } from './side-finder';

const RUNTIMES_MS = 2000;

/** The same object for as long as a key means the same REPL, as what is known of a REPL hangs on it. */
const repls = new WeakMap<CalvaConnection, CalvaRepl>();

async function rowsOf(window: Window, withRuntimes: boolean): Promise<ListedSession[]> {
  // Calva asks shadow-cljs for its runtimes, and that question waits behind a busy REPL.
  const asking = withRuntimes ? window.ask(ListRuntimes, {}).catch(() => null) : undefined;
  const detailed = asking && (await within(RUNTIMES_MS, asking, () => null));
  const rows = await window.ask(ListSessions, {});
  return rows.map((row) => detailed?.find(({ replSessionKey }) => replSessionKey === row.replSessionKey) ?? row);
}

export interface CalvaListing extends DirectRoute {
  folder: string;
  withRuntimes: boolean;
}

export async function calvaSessions(window: Window, listing: CalvaListing): Promise<Session[]> {
  const { folder, withRuntimes } = listing;
  const connections = window.calva
    .update(await rowsOf(window, withRuntimes))
    .filter(({ session }) => window.calva.foldersOf(session.projectRoot).includes(folder));
  for (const connection of connections) {
    if (!repls.has(connection)) repls.set(connection, new CalvaRepl(new CalvaSession(window, connection), listing));
    const repl = repls.get(connection)!;
    await repl.meet();
    if (await repl.isCurrent()) continue;
    connection.end();
    return calvaSessions(window, listing);
  }
  return connections.map((connection) => ({
    key: connection.key,
    projectRoot: connection.session.projectRoot ?? folder,
    repl: repls.get(connection)!,
    details: { ...connection.session },
  }));
}
