// Which Node may run the daemon. The `node` that a client finds is often not the one in the user's terminal.
// This file and its imports also load on a Node that is too old.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compareVersions } from '../build';
import { Failure } from '../failure';
import { writeAtomically } from '../platform/files';
import { home } from '../platform/paths';

const OLDEST_NODE = '20.18';

export const isNodeSupported = (): boolean => compareVersions(process.versions.node, OLDEST_NODE) >= 0;

export const nodeTooOld = (): Failure =>
  new Failure(
    `calva-bd needs Node ${OLDEST_NODE} or later, and ${process.execPath} is ${process.versions.node}.`,
    'Run `calva-bd setup CLIENT` once with a newer Node, which is then remembered, and restart the client.',
  );

const recordPath = (): string => join(home(), 'node-path');
const recordedNode = (): string => (existsSync(recordPath()) ? readFileSync(recordPath(), 'utf8') : '');

export function rememberNode(): void {
  if (isNodeSupported() && recordedNode() !== process.execPath) writeAtomically(recordPath(), process.execPath, 0o600);
}

/** This Node, or else the supported one that last installed the bundles. It may be an editor's Electron. */
export function supportedNode(): string | undefined {
  if (isNodeSupported()) return process.execPath;
  const recorded = recordedNode();
  return recorded !== process.execPath && existsSync(recorded) ? recorded : undefined;
}
