// Drives the built product, as a user would, for the demo and the Inspector.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { RELAY_BUNDLE } from '../../protocol/client/bundles';

const CLI = resolve(__dirname, '../../dist/calva-bd.js');
export const RELAY = resolve(__dirname, '../../dist', RELAY_BUNDLE);

/** Runs a command of the CLI, and shows it with its output. */
export function show(...args: string[]): void {
  console.log(`\n$ calva-bd ${args.join(' ')}`);
  const { status } = spawnSync(process.execPath, [CLI, ...args], { stdio: 'inherit' });
  if (status !== 0) throw new Error(`calva-bd exited with ${status}.`);
}

/** Serves a scratch copy of the sample project from a daemon of its own, for as long as `use` takes. */
export async function withSample(use: (dir: string) => Promise<unknown>): Promise<void> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'calva-bd-')));
  const dir = join(scratch, 'sample');
  process.env.CALVA_BD_HOME = join(scratch, 'home');
  cpSync(join(__dirname, 'sample'), dir, { recursive: true });
  try {
    show('up', dir, '--repl');
    await use(dir);
  } finally {
    spawnSync(process.execPath, [CLI, 'stop']);
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
