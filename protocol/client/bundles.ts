import { closeSync, existsSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { type Build, buildOf, isNewer } from '../build';
import { writeAtomically } from '../platform/files';
import { ensurePrivateDirectory, home } from '../platform/paths';
import { rememberNode } from './node';

export const DAEMON_BUNDLE = 'daemon.js';
export const DAEMON_CORE_BUNDLE = 'daemon-core.js';
export const DATALOG_BUNDLE = 'datalog-worker.js';
export const PLAN_BUNDLE = 'plan-worker.js';
export const KEEPER_BUNDLE = 'repl-keeper.js';
export const RELAY_BUNDLE = 'calva-mcp-server.js';
export const HOOK_BUNDLE = 'hook.js';
export const CLI_BUNDLE = 'cli.js';
export const DAEMON_BUNDLES = [DATALOG_BUNDLE, PLAN_BUNDLE, KEEPER_BUNDLE, DAEMON_CORE_BUNDLE, DAEMON_BUNDLE];
export const ALL_BUNDLES = [...DAEMON_BUNDLES, RELAY_BUNDLE, CLI_BUNDLE, HOOK_BUNDLE, 'calva-bd.js'];

/** Undefined when the file is missing or is not one of ours. */
export function bundleBuild(path: string): Build | undefined {
  if (!existsSync(path)) return undefined;
  const head = Buffer.alloc(256);
  const file = openSync(path, 'r');
  readSync(file, head);
  closeSync(file);
  return buildOf(head.toString());
}

/**
 * Copies bundles from beside the running one into the home folder, where they outlive updates. Any others
 * that are there already are updated too.
 */
export function installBundles(names: string[]): void {
  ensurePrivateDirectory(home());
  // Without it, a package.json in a folder above could declare the bundles to be ES modules.
  const manifest = join(home(), 'package.json');
  if (!existsSync(manifest)) writeAtomically(manifest, '{ "type": "commonjs" }\n', 0o600);
  rememberNode();
  for (const name of ALL_BUNDLES) {
    const [source, target] = [join(__dirname, name), join(home(), name)];
    const [ours, installed] = [bundleBuild(source), bundleBuild(target)];
    if (ours && (installed ? isNewer(ours, installed) : names.includes(name)))
      writeAtomically(target, readFileSync(source), 0o700);
  }
}
