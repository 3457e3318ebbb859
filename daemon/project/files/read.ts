// Reading for the model, which leaves out what it cannot read instead of failing.
import { type Dirent, readdirSync } from 'node:fs';
import { readIfPresent } from '../../../protocol/platform/files';

export function readIfReadable(path: string): string | undefined {
  try {
    return readIfPresent(path);
  } catch {
    return undefined;
  }
}

export function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}
