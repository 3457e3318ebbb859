import { type Decision, type FolderAction, review, setting } from './actions';
import { type Db, isHeld, newFolder, remembering, withFolder, without } from './db';
import { resumptions } from './launches';
import { resolveSettings } from './settings';

const LISTED_BY = ['enableMcpReplEvaluation', 'provideBdSkill', 'provideEditSkill'] as const;

/** Brings a folder's settings, server and REPLs in line with who holds it. */
function reviewFolder(db: Db, folder: string): Decision {
  const before = db.folders[folder];
  // Opening reads the folder's settings, which reviews it again.
  if (!before) return { db: withFolder(db, folder, newFolder), fxs: [{ type: 'open-folder', folder }] };
  const { settings, sent } = resolveSettings(db, folder, before.fileSettings);
  const fxs: Decision['fxs'] = [
    { type: 'await-idle', name: `folder ${folder}`, folder, then: [{ type: 'folder/idle', folder }] },
  ];
  if (LISTED_BY.some((name) => settings[name] !== before.settings[name])) fxs.push({ type: 'announce-lists', folder });
  const next = withFolder(db, folder, { settings });
  return {
    db: sent ? remembering(next, folder, { windowSettings: sent }) : next,
    dxs: [
      { type: 'server/review', folder, asked: setting(folder, 'mcpSocketServerPort') },
      ...resumptions(next, folder),
      { type: 'daemon/review' },
    ],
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
    case 'folder/up':
      return {
        db: remembering(db, folder, { up: db.remembered[folder]?.up ?? {} }),
        dxs: [{ type: 'server/chosen', folder, on: true }],
      };
    case 'folder/down':
      if (!current) return {};
      return {
        db: withFolder(remembering(db, folder, { up: undefined }), folder, { launches: {} }),
        dxs: [review(folder)],
        fxs: [{ type: 'stop-repls', folder }],
      };
    case 'folder/idle': {
      if (!current || isHeld(db, folder)) return {};
      const next = db.remembered[folder]?.choice === 'started' ? remembering(db, folder, { choice: undefined }) : db;
      return {
        db: { ...next, folders: without(db.folders, folder) },
        fxs: [{ type: 'stop-repls', folder }, { type: 'release-folder', folder }, { type: 'save-state' }],
      };
    }
  }
}
