import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, context, type Metafile, type Plugin } from 'esbuild';
import manifest from './package.json';
import type { Build } from './protocol/build';

const build: Build = { version: manifest.version, builtAt: Date.now(), protocol: 1 };

/** The licences of the bundled packages ask to travel with them. */
function notices({ inputs }: Metafile): string {
  const dirs = new Set(
    Object.keys(inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const entries = [...dirs].sort().map((dir) => {
    const read = (name: string): string => readFileSync(join(dir, name), 'utf8');
    const { name, version, license, homepage } = JSON.parse(read('package.json')) as Record<string, unknown>;
    const texts = readdirSync(dir).filter((file) => /^licen[cs]e/i.test(file));
    const facts = [license ?? 'see below', homepage].filter(Boolean).map((fact) => JSON.stringify(fact));
    return [`${String(name)} ${String(version)}: ${facts.join(', ')}`, ...texts.map(read)].join('\n\n');
  });
  return entries.join(`\n\n${'-'.repeat(80)}\n\n`);
}

const writeNotices: Plugin = {
  name: 'notices',
  setup: (builder) => builder.onEnd(({ metafile }) => metafile && writeFileSync('dist/NOTICES.txt', notices(metafile))),
};

/** Parts of packages that the daemon never uses, but would load at each start. */
const UNUSED: [RegExp, string][] = [
  [/zod[/\\]v4[/\\]locales[/\\]index\.js$/, 'export {};'],
  [/validation[/\\]ajv-provider\.js$/, 'export class AjvJsonSchemaValidator {}'],
];

const leaveOutUnused: Plugin = {
  name: 'unused',
  setup: (builder) => UNUSED.forEach(([filter, contents]) => builder.onLoad({ filter }, () => ({ contents }))),
};

const common: BuildOptions = {
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  format: 'cjs',
  // jsonc-parser's `main` is a UMD build whose requires cannot be bundled.
  mainFields: ['module', 'main'],
  external: ['vscode'],
  loader: { '.clj': 'text', '.cljc': 'text', '.md': 'text' },
  banner: { js: `#!/usr/bin/env node\n"use strict";\nconst CALVA_BD_BUILD = ${JSON.stringify(build)};` },
  logLevel: 'warning',
};

const builds: BuildOptions[] = [
  {
    ...common,
    entryPoints: {
      'calva-bd': 'bin/cli/start.ts',
      cli: 'bin/cli/main.ts',
      'daemon-core': 'daemon/main.ts',
      'repl-keeper': 'daemon/repl/launch/keeper.ts',
      'datalog-worker': 'daemon/output/datalog-worker.ts',
      'plan-worker': 'daemon/edit/plan-worker.ts',
      extension: 'extension/main.ts',
    },
    target: 'node20',
    metafile: true,
    plugins: [leaveOutUnused, writeNotices],
  },
  // These are started by whichever Node a client finds, and must parse there to say that it is too old.
  {
    ...common,
    entryPoints: { 'calva-mcp-server': 'bin/relay/main.ts', daemon: 'bin/daemon/main.ts', hook: 'bin/hook/main.ts' },
    target: 'node12',
  },
];

async function run(options: BuildOptions): Promise<void> {
  const builder = await context(options);
  if (process.argv.includes('--watch')) return builder.watch();
  await builder.rebuild().catch(() => (process.exitCode = 1));
  await builder.dispose();
}

builds.forEach((options) => void run(options));
