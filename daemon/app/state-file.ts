import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../../protocol/platform/files';
import { home } from '../../protocol/platform/paths';
import { log } from '../support/log';
import { asideName } from '../support/stored';
import type { Remembered, Stored } from './db';

const FORMAT = 2;
const NOTHING: Stored = { remembered: {}, userSettings: {} };

interface Content {
  format: number;
  folders: Stored['remembered'];
  userSettings?: Stored['userSettings'];
}

interface Format1Up {
  nbb?: { node: string; script: string };
}

/** Format 1 knew one kind of REPL. */
function fromFormat1(kept: Remembered): Remembered {
  const { nbb } = (kept.up ?? {}) as Format1Up;
  return nbb ? { ...kept, up: { repls: [{ kind: 'nbb', program: [nbb.node, nbb.script] }] } } : kept;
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
      const kept = Object.entries(folders);
      if ([1, FORMAT].includes(format) && kept.every(([, facts]) => facts instanceof Object)) {
        const migrated = kept.map(([path, facts]) => [path, format === 1 ? fromFormat1(facts) : facts] as const);
        return { remembered: Object.fromEntries(migrated), userSettings };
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
