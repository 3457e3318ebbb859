// Windows and MCP clients: those who hold folders open.
import { type ClientAction, type Decision, review, type WindowAction } from './actions';
import { type Db, foldersOf, without } from './db';

export function handleWindow(db: Db, action: WindowAction): Decision {
  const held = foldersOf(db.windows[action.id]);
  switch (action.type) {
    case 'window/announced': {
      return {
        db: { ...db, windows: { ...db.windows, [action.id]: action.facts }, userSettings: action.facts.userSettings },
        // Its settings also bear on folders that no window has open, so those come last.
        dxs: [
          ...[...new Set([...foldersOf(action.facts), ...Object.keys(db.folders)])].map(review),
          { type: 'daemon/review' },
        ],
      };
    }
    case 'window/closed':
      if (!db.windows[action.id]) return {};
      return {
        db: { ...db, windows: without(db.windows, action.id) },
        dxs: [...held.map(review), { type: 'daemon/review' }],
        fxs: [{ type: 'release-caller', callerId: action.id }],
      };
  }
}

export function handleClient(db: Db, action: ClientAction): Decision {
  const client = db.clients[action.id];
  switch (action.type) {
    case 'client/joined': {
      const joined = { name: client?.name ?? 'mcp', folder: action.folder, pid: action.pid };
      return { db: { ...db, clients: { ...db.clients, [action.id]: joined } }, dxs: [review(action.folder)] };
    }
    case 'client/named':
      return client ? { db: { ...db, clients: { ...db.clients, [action.id]: { ...client, name: action.name } } } } : {};
    case 'client/left':
      if (!client) return {};
      return {
        db: { ...db, clients: without(db.clients, action.id) },
        dxs: [review(client.folder)],
        fxs: [{ type: 'release-caller', callerId: action.id }],
      };
  }
}
