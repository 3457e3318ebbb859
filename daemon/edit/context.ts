import type { Settings } from '../../protocol/settings';
import type { Project } from '../project/project';
import type { Actor } from '../support/actor';
import type { Journal } from './journal';

/** Who edits, and where. */
export interface EditContext {
  project: Project;
  journal: Journal;
  settings: Settings;
  actor: Actor;
  /** The actor's PATH, on which a linter is looked for. */
  searchPath?: string;
  signal: AbortSignal;
}
