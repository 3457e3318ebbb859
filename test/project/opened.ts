import { onTestFinished } from 'vitest';
import { Project } from '../../daemon/project/project';

/** A folder's project in this process, with no window, until the test ends. */
export function open(folder) {
  const scope = { folder, siblings: [], additionalRoots: [] };
  const opened = new Project(folder, { scope: () => scope, windows: () => [] });
  onTestFinished(() => opened.close());
  return opened;
}
