// npm's `prepare`: builds dist/ with nothing but Node and npm, as an install from git may have no make.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { env, execPath } from 'node:process';

// Standard output belongs to npm, as in `npm pack --silent`.
const node = (...args) => execFileSync(execPath, args, { stdio: ['ignore', 2, 2] });

// `npm pack` and a global install bring no tools, and npm passes its own flags on through the environment.
const LOCAL = '--ignore-scripts --include=dev --global=false --dry-run=false --prefix=. --loglevel=error';
if (!existsSync('node_modules/tsx')) node(env.npm_execpath, 'ci', ...LOCAL.split(' '));
node('node_modules/tsx/dist/cli.mjs', 'esbuild.config.ts');
