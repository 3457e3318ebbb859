import { type Decision, review, type ServerAction } from './actions';
import { clientsOf, type Db, remembering, windowsOf, withFolder } from './db';
import { nth, result } from './store';

const startsByItself = (db: Db, folder: string): boolean =>
  windowsOf(db, folder).length > 0 && db.folders[folder]!.settings.autoStartMCPServer;

function shouldListen(db: Db, folder: string): boolean {
  const { choice, up } = db.remembered[folder] ?? {};
  if (choice === 'stopped') return false;
  if (up || clientsOf(db, folder).length > 0) return true;
  if (choice === 'started') return windowsOf(db, folder).length > 0;
  return startsByItself(db, folder) && db.folders[folder]!.hasClojure === true;
}

/** A client may be configured with a bare port, so a folder keeps the one it had, and takes none from another. */
function portsFor(db: Db, folder: string, asked: number): number[] {
  const last = db.remembered[folder]?.last;
  const isFree = asked !== 0 && Object.values(db.remembered).every((other) => other.last?.port !== asked);
  return last?.asked !== asked ? [asked, 0] : isFree ? [asked, last.port, 0] : [last.port, asked, 0];
}

function reviewServer(db: Db, folder: string, asked: number): Decision {
  const { server } = db.folders[folder]!;
  if (server.state === 'starting') return {};
  if (!shouldListen(db, folder)) {
    if (startsByItself(db, folder) && db.folders[folder]!.hasClojure === undefined) {
      return {
        fxs: [{ type: 'look-for-clojure', folder, then: [{ type: 'server/looked', folder, hasClojure: result }] }],
      };
    }
    if (server.state === 'off') return {};
    return {
      db: withFolder(db, folder, { server: { state: 'off' } }),
      fxs: [{ type: 'stop-listening', folder }],
    };
  }
  if (server.state === 'listening' && db.remembered[folder]?.last?.asked === asked) return {};
  return {
    db: withFolder(db, folder, { server: { state: 'starting' } }),
    fxs: [
      {
        type: 'listen',
        folder,
        ports: portsFor(db, folder, asked),
        then: [{ type: 'server/listening', folder, asked, port: nth(0), problem: nth(1) }],
        failed: [{ type: 'server/failed', folder, problem: result }],
      },
    ],
  };
}

export function handleServer(db: Db, action: ServerAction): Decision {
  const { folder } = action;
  switch (action.type) {
    case 'server/review':
      return reviewServer(db, folder, action.asked);
    case 'server/chosen':
      return { db: remembering(db, folder, { choice: action.on ? 'started' : 'stopped' }), dxs: [review(folder)] };
    case 'server/looked':
      if (!db.folders[folder]) return {};
      return { db: withFolder(db, folder, { hasClojure: action.hasClojure }), dxs: [review(folder)] };
    case 'server/listening': {
      const { asked, port, problem } = action;
      const next = withFolder(db, folder, { server: { state: 'listening', port, problem } });
      return {
        db: remembering(next, folder, { last: { asked, port } }),
        dxs: [review(folder)],
      };
    }
    case 'server/failed':
      return { db: withFolder(db, folder, { server: { state: 'failed', problem: action.problem } }) };
  }
}
