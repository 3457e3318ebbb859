// The REPLs that the daemon starts: at most one of each kind in a folder.
import type { ReplKind } from '../../protocol/messages/daemon';
import type { Decision, LaunchAction } from './actions';
import { type Db, type Launch, remembering, withFolder } from './db';
import { result } from './store';

const withLaunch = (db: Db, folder: string, kind: ReplKind, launch: Launch): Db =>
  withFolder(db, folder, { launches: { ...db.folders[folder]?.launches, [kind]: launch } });

/** What to do about the REPLs that an `up` folder had under the last daemon. */
export function resumptions(db: Db, folder: string): LaunchAction[] {
  const { launches, settings } = db.folders[folder]!;
  const recipes = settings.enableMcpReplEvaluation ? (db.remembered[folder]?.up?.repls ?? []) : [];
  return recipes.filter(({ kind }) => !launches[kind]).map((recipe) => ({ type: 'launch/resume', folder, recipe }));
}

export function handleLaunch(db: Db, action: LaunchAction): Decision {
  const { folder } = action;
  const launches = db.folders[folder]?.launches;
  if (!launches) return {};
  switch (action.type) {
    case 'launch/start': {
      const { recipe, variables, replaces } = action;
      const { kind } = recipe;
      // Of two callers at once, the second waits for the first one's REPL.
      if (!replaces && launches[kind] && launches[kind].state !== 'ended') return {};
      const up = db.remembered[folder]?.up;
      const repls = [...(up?.repls ?? []).filter((other) => other.kind !== kind), recipe];
      return {
        db: withLaunch(up ? remembering(db, folder, { up: { repls } }) : db, folder, kind, { state: 'starting' }),
        fxs: [
          { type: 'save-state' },
          {
            type: 'start-repl',
            folder,
            recipe,
            variables,
            then: [{ type: 'launch/listening', folder, kind, address: result }],
            failed: [{ type: 'launch/ended', folder, kind, problem: result }],
          },
        ],
      };
    }
    case 'launch/resume': {
      const { recipe } = action;
      if (recipe.kind === 'nbb') return { dxs: [{ type: 'launch/start', folder, recipe }] };
      // An application needs its caller's environment, which is never stored.
      const problem = `The ${recipe.kind} REPL ended with the last daemon.`;
      return { db: withLaunch(db, folder, recipe.kind, { state: 'ended', problem }) };
    }
    case 'launch/listening': {
      const { kind, address } = action;
      return {
        db: withLaunch(db, folder, kind, { state: 'running', address }),
        fxs: [
          { type: 'await-repl-end', folder, kind, then: [{ type: 'launch/ended', folder, kind, problem: result }] },
        ],
      };
    }
    case 'launch/ended':
      return { db: withLaunch(db, folder, action.kind, { state: 'ended', problem: action.problem }) };
  }
}
