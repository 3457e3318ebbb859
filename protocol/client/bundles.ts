import { closeSync, existsSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { type Build, buildOf, isNewer } from '../build';
import { writeAtomically } from '../platform/files';
import { ensurePrivateDirectory, home } from '../platform/paths';

export const DAEMON_BUNDLE = 'daemon.js';
export const DATALOG_BUNDLE = 'datalog-worker.js';
export const RELAY_BUNDLE = 'calva-mcp-server.js';
export const DAEMON_BUNDLES = [DATALOG_BUNDLE, DAEMON_BUNDLE];
export const ALL_BUNDLES = [...DAEMON_BUNDLES, RELAY_BUNDLE, 'calva-bd.js'];

/** Undefined when the file is missing or is not one of ours. */
export function bundleBuild(path: string): Build | undefined {
  if (!existsSync(path)) return undefined;
  const head = Buffer.alloc(256);
  const file = openSync(path, 'r');
  readSync(file, head);
  closeSync(file);
  return buildOf(head.toString());
}

/** Copies bundles from beside the running one into the home folder, where they outlive updates. */
export function installBundles(names: string[]): void {
  ensurePrivateDirectory(home());
  for (const name of names) {
    const [source, target] = [join(__dirname, name), join(home(), name)];
    const [ours, installed] = [bundleBuild(source), bundleBuild(target)];
    if (ours && (!installed || isNewer(ours, installed))) writeAtomically(target, readFileSync(source), 0o700);
  }
}
