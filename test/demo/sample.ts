import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Home, removeScratches, ROOT, scratch } from '../support/product';

/** Serves a scratch copy of the sample project from a daemon of its own, for as long as `use` takes. */
export async function withSample(use: (home: Home, dir: string) => Promise<unknown>) {
  const [home, dir] = [new Home(), join(scratch(), 'sample')];
  cpSync(join(ROOT, 'test/fixtures/sample'), dir, { recursive: true });
  try {
    await show(home, ['up', dir, '--nbb']);
    await use(home, dir);
  } finally {
    await home.dispose();
    removeScratches();
  }
}

export async function show(home: Home, args: string[]) {
  const { code, stdout, stderr } = await home.cli(args);
  console.log(`\n$ calva-bd ${args.join(' ')}\n${(stdout + stderr).trimEnd()}`);
  if (code !== 0) throw new Error(`calva-bd exited with ${code}.`);
}
