import { LOG_LEVELS } from '../../protocol/settings';
import { type DaemonAction, type Decision, type Effect, review } from './actions';
import { type Db, isHeld } from './db';

const isWanted = (db: Db): boolean =>
  Object.keys(db.windows).length > 0 || Object.keys(db.folders).some((folder) => isHeld(db, folder));

export function handleDaemon(db: Db, action: DaemonAction): Decision {
  switch (action.type) {
    case 'daemon/started': {
      const known = Object.entries(action.stored.remembered);
      // A crash leaves port files behind.
      const sweeps = known.flatMap(([folder, { last }]): Effect[] =>
        last ? [{ type: 'remove-port-file', folder, port: last.port }] : [],
      );
      return {
        db: { ...db, ...action.stored },
        dxs: [...known.filter(([, { up }]) => up).map(([folder]) => review(folder)), { type: 'daemon/review' }],
        fxs: sweeps,
      };
    }
    case 'daemon/review': {
      const levels = Object.values(db.folders).map(({ settings }) => settings.logLevel);
      return {
        fxs: [
          { type: 'set-log-level', level: LOG_LEVELS.find((level) => levels.includes(level)) ?? 'info' },
          { type: 'save-state' },
          { type: 'await-idle', name: 'daemon', then: [{ type: 'daemon/idle' }] },
        ],
      };
    }
    case 'daemon/idle':
      return isWanted(db) ? {} : { dxs: [{ type: 'daemon/leave', why: 'idle' }] };
    case 'daemon/retire':
      return {
        db: { ...db, phase: 'retiring' },
        fxs: [{ type: 'await-idle', name: 'retire', atOnce: true, then: [{ type: 'daemon/leave', why: 'upgrade' }] }],
      };
    case 'daemon/leave': {
      const withoutUp = Object.entries(db.remembered).map(
        ([path, kept]) => [path, { ...kept, up: undefined }] as const,
      );
      const remembered = action.why === 'stop' ? Object.fromEntries(withoutUp) : db.remembered;
      return {
        db: { ...db, remembered, phase: 'leaving' },
        fxs: [{ type: 'save-state' }, { type: 'exit', why: action.why }],
      };
    }
  }
}
