// What the journal knows of a batch: enough to show it, undo it, or finish it after a crash.
import { dirname, join } from 'node:path';
import type { Actor } from '../support/actor';
import type { Hunk } from './hunks';

export interface Heading {
  id: string;
  time: number;
  actor: Actor;
  folder: string;
  paths: string[];
  /** The batch that this one takes back. */
  undoes?: string;
}

export interface FileRecord {
  path: string;
  hunks: Hunk[];
  /** Of the new text. A removed file has none. */
  digest?: string;
  created?: true;
  /** The change was made in an editor's buffer that was left unsaved. */
  unsaved?: true;
  /** The outermost folder that is there only for this file, and goes when it goes. */
  ownFolder?: string;
  /** What a file that is created or removed has besides its text. */
  mode?: number;
  hasBom?: true;
}

export interface EditRecord extends Heading {
  files: FileRecord[];
}

/** Where a batch stages its file at `position`. */
export const temporaryFor = (id: string, position: number, path: string): string =>
  join(dirname(path), `.calva-bd-${id}-${position}.tmp`);
