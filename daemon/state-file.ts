import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../protocol/files';
import { home } from '../protocol/paths';
import type { Db } from './app/db';
import { log } from './log';
import { asideName } from './stored';

const FORMAT = 1;

/** What folders keep across restarts. */
export class StateFile {
  private readonly path = join(home(), 'state.json');
  private written?: string;

  load(): Db['remembered'] {
    if (!existsSync(this.path)) return {};
    try {
      this.written = readFileSync(this.path, 'utf8');
      const { format, folders } = JSON.parse(this.written) as { format: number; folders: Db['remembered'] };
      if (format === FORMAT && Object.values(folders).every((kept) => kept instanceof Object)) return folders;
    } catch {
      // Set aside below.
    }
    log.warn(`${this.path} could not be read, and is set aside.`);
    renameSync(this.path, asideName(this.path));
    return {};
  }

  save(folders: Db['remembered']): void {
    const text = JSON.stringify({ format: FORMAT, folders });
    if (text !== this.written) writeAtomically(this.path, text, 0o600);
    this.written = text;
  }
}
