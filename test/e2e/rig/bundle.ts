import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

/** Builds the extension whose source is in the rig's folder `name`. */
export async function bundleExtension(name: string, outdir: string) {
  const source = join(import.meta.dirname, name);
  await build({ entryPoints: [join(source, 'main.ts')], outdir, bundle: true, platform: 'node', external: ['vscode'] });
  copyFileSync(join(source, 'package.json'), join(outdir, 'package.json'));
}

export function writeEmptyExtension(id: string, dir: string) {
  const [publisher, name] = id.split('.');
  mkdirSync(dir);
  const manifest = { publisher, name, version: '1.0.0', engines: { vscode: '^1.96.0' } };
  writeFileSync(join(dir, 'package.json'), JSON.stringify(manifest));
}
