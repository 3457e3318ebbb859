import { type FolderAction, review, setting, type Decision } from './actions';
import { type Db, isHeld, newFolder, remembering, withFolder, without } from './db';
import { resolveSettings } from './settings';
import { nth, result } from './store';

const LISTED_BY = ['enableMcpReplEvaluation', 'provideBdSkill', 'provideEditSkill'] as const;

/** Brings a folder's settings, server and REPL in line with who holds it. */
function reviewFolder(db: Db, folder: string): Decision {
  const before = db.folders[folder];
  // Opening reads the folder's settings, which reviews it again.
  if (!before) return { db: withFolder(db, folder, newFolder), fxs: [{ type: 'open-folder', folder }] };
  const { settings, sent } = resolveSettings(db, folder, before.fileSettings);
  const program = db.remembered[folder]?.up?.nbb;
  const startsNbb = program && before.nbb.state === 'off';
  const fxs: Decision['fxs'] = [
    { type: 'await-idle', name: `folder ${folder}`, folder, then: [{ type: 'folder/idle', folder }] },
  ];
  if (LISTED_BY.some((name) => settings[name] !== before.settings[name])) fxs.push({ type: 'announce-lists', folder });
  if (startsNbb) {
    fxs.push({
      type: 'start-nbb',
      folder,
      program,
      then: [{ type: 'folder/nbb-started', folder, pid: nth(0), port: nth(1) }],
      failed: [{ type: 'folder/nbb-ended', folder, problem: result }],
    });
  }
  const next = withFolder(db, folder, { settings, nbb: startsNbb ? { state: 'starting' } : before.nbb });
  return {
    db: sent ? remembering(next, folder, { windowSettings: sent }) : next,
    dxs: [{ type: 'server/review', folder, asked: setting(folder, 'mcpSocketServerPort') }, { type: 'daemon/review' }],
    fxs,
  };
}

export function handleFolder(db: Db, action: FolderAction): Decision {
  const { folder } = action;
  const current = db.folders[folder];
  switch (action.type) {
    case 'folder/review':
      return reviewFolder(db, folder);
    case 'folder/settings-read':
      return current ? { db: withFolder(db, folder, { fileSettings: action.settings }), dxs: [review(folder)] } : {};
    case 'folder/up': {
      const next = remembering(db, folder, { up: { nbb: action.nbb ?? db.remembered[folder]?.up?.nbb } });
      return {
        db: current?.nbb.state === 'failed' ? withFolder(next, folder, { nbb: { state: 'off' } }) : next,
        dxs: [{ type: 'server/chosen', folder, on: true }],
      };
    }
    case 'folder/down':
      if (!current) return {};
      return {
        db: withFolder(remembering(db, folder, { up: undefined }), folder, { nbb: { state: 'off' } }),
        dxs: [review(folder)],
        fxs: [{ type: 'stop-nbb', folder }],
      };
    case 'folder/idle': {
      if (!current || isHeld(db, folder)) return {};
      const next = db.remembered[folder]?.choice === 'started' ? remembering(db, folder, { choice: undefined }) : db;
      return {
        db: { ...next, folders: without(db.folders, folder) },
        fxs: [{ type: 'release-folder', folder }, { type: 'save-state' }],
      };
    }
    case 'folder/nbb-started':
      if (current?.nbb.state !== 'starting') return {};
      return {
        db: withFolder(db, folder, { nbb: { state: 'running', pid: action.pid, port: action.port } }),
        fxs: [{ type: 'await-nbb-end', folder, then: [{ type: 'folder/nbb-ended', folder, problem: result }] }],
      };
    case 'folder/nbb-ended':
      if (!current || current.nbb.state === 'off') return {};
      return { db: withFolder(db, folder, { nbb: { state: 'failed', problem: action.problem } }) };
  }
}
