import type {
  Action,
  ClientAction,
  DaemonAction,
  Decision,
  FolderAction,
  LaunchAction,
  ServerAction,
  WindowAction,
} from './actions';
import { handleDaemon } from './daemon';
import type { Db } from './db';
import { handleFolder } from './folders';
import { handleLaunch } from './launches';
import { handleClient, handleWindow } from './peers';
import { handleServer } from './servers';

export function handle(db: Db, action: Action): Decision {
  // Connections that close on the way out must not undo what the successor is to find.
  if (db.phase === 'leaving') return {};
  const [subject] = action.type.split('/');
  if (subject === 'daemon') return handleDaemon(db, action as DaemonAction);
  if (subject === 'window') return handleWindow(db, action as WindowAction);
  if (subject === 'client') return handleClient(db, action as ClientAction);
  if (subject === 'folder') return handleFolder(db, action as FolderAction);
  if (subject === 'launch') return handleLaunch(db, action as LaunchAction);
  return handleServer(db, action as ServerAction);
}
