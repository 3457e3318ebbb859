import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../../protocol/platform/files';
import { home } from '../../protocol/platform/paths';
import { log } from '../support/log';
import { asideName } from '../support/stored';
import type { Stored } from './db';

const FORMAT = 1;
const NOTHING: Stored = { remembered: {}, userSettings: {} };

interface Content {
  format: number;
  folders: Stored['remembered'];
  userSettings?: Stored['userSettings'];
}

/** What folders keep across restarts. */
export class StateFile {
  private readonly path = join(home(), 'state.json');
  private written?: string;

  load(): Stored {
    if (!existsSync(this.path)) return NOTHING;
    try {
      this.written = readFileSync(this.path, 'utf8');
      const { format, folders, userSettings = {} } = JSON.parse(this.written) as Content;
      if (format === FORMAT && Object.values(folders).every((kept) => kept instanceof Object)) {
        return { remembered: folders, userSettings };
      }
    } catch {
      // Set aside below.
    }
    log.warn(`${this.path} could not be read, and is set aside.`);
    renameSync(this.path, asideName(this.path));
    return NOTHING;
  }

  save({ remembered, userSettings }: Stored): void {
    const text = JSON.stringify({ format: FORMAT, folders: remembered, userSettings } satisfies Content);
    if (text !== this.written) writeAtomically(this.path, text, 0o600);
    this.written = text;
  }
}
