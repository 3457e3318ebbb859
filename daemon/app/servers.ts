import { review, type ServerAction, type Decision } from './actions';
import { clientsOf, type Db, remembering, windowsOf, withFolder } from './db';
import { nth, result } from './store';

function shouldListen(db: Db, folder: string): boolean {
  const { choice, up } = db.remembered[folder] ?? {};
  if (choice === 'stopped') return false;
  if (up || clientsOf(db, folder).length > 0) return true;
  return windowsOf(db, folder).length > 0 && (choice === 'started' || db.folders[folder]!.settings.autoStartMCPServer);
}

function reviewServer(db: Db, folder: string, asked: number): Decision {
  const { server } = db.folders[folder]!;
  if (server.state === 'starting') return {};
  if (!shouldListen(db, folder)) {
    if (server.state === 'off') return {};
    return {
      db: withFolder(db, folder, { server: { state: 'off' } }),
      fxs: [{ type: 'stop-listening', folder }],
    };
  }
  const last = db.remembered[folder]?.last;
  const sameWish = last?.asked === asked;
  if (server.state === 'listening' && sameWish) return {};
  return {
    db: withFolder(db, folder, { server: { state: 'starting' } }),
    fxs: [
      {
        type: 'listen',
        folder,
        ports: [...(sameWish ? [last.port] : []), asked, 0],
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
