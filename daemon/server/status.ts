import { thisBuild } from '../../protocol/build';
import { explain } from '../../protocol/failure';
import type { DaemonStatus, FolderStatus } from '../../protocol/messages/daemon';
import { within } from '../../protocol/platform/time';
import { clientsOf, type Db, foldersOf, portOf } from '../app/db';
import type { Runtime } from '../app/runtime';
import type { Found } from '../repl/routes/discovery';

const REPL_LISTING_MS = 2000;

async function folderStatus(runtime: Runtime, db: Db, path: string): Promise<FolderStatus> {
  const { output, repls } = runtime.workspace(path);
  const { ring } = output;
  const { server, settings } = runtime.store.db.folders[path]!;
  const none = (problem: string): Found => ({ sessions: [], problems: [problem] });
  const { sessions, problems } = await within(REPL_LISTING_MS, repls.list({ fresh: true }), () =>
    none('A window or REPL did not answer within 2 s.'),
  ).catch((error: unknown) => none(explain(error)));
  return {
    path,
    port: portOf(db, path) ?? null,
    stopped: db.remembered[path]?.choice === 'stopped',
    up: Boolean(db.remembered[path]?.up),
    evaluation: settings.enableMcpReplEvaluation,
    problem: 'problem' in server ? server.problem : undefined,
    repls: sessions.map(({ key, repl, projectRoot }) => ({
      replSessionKey: key,
      route: repl.route,
      projectRoot,
      busy: repl.state.isBusy,
    })),
    replProblems: problems,
    clients: clientsOf(db, path).map(({ name, pid }) => ({ name, pid })),
    ring: { entries: ring.size, bytes: ring.bytes },
  };
}

export async function statusOf(runtime: Runtime): Promise<DaemonStatus> {
  const db = await runtime.store.until(({ folders }) =>
    Object.values(folders).every(({ server }) => server.state !== 'starting'),
  );
  return {
    running: true,
    pid: process.pid,
    version: thisBuild().version,
    uptimeSeconds: Math.round(process.uptime()),
    memoryBytes: process.memoryUsage.rss(),
    handles: process.getActiveResourcesInfo().length,
    windows: Object.values(db.windows).map((window) => ({
      name: window.name,
      pid: window.pid,
      calva: window.calvaVersion ?? null,
      folders: foldersOf(window),
    })),
    folders: await Promise.all(Object.keys(db.folders).map((path) => folderStatus(runtime, db, path))),
  };
}
