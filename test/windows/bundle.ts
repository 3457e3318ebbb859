// tsx test/windows/bundle.ts OUTFILE TEST_FILE: a test file with its runner, as one script for Windows Node.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';

const [outfile, testFile] = process.argv.slice(2);

/** Wine shows the whole of this machine as drive Z. */
const keepDirnames: Plugin = {
  name: 'dirnames',
  setup: (builder) =>
    builder.onLoad({ filter: /\/test\/.*\.ts$/ }, ({ path }) => ({
      loader: 'ts',
      contents: readFileSync(path, 'utf8').replaceAll('import.meta.dirname', JSON.stringify(`Z:${dirname(path)}`)),
    })),
};

// Scratch folders are not removed one by one, as the whole Wine prefix goes.
build({
  stdin: {
    contents: `import { runFile } from 'vitest'; runFile('${testFile}', () => import('./${testFile}'));`,
    resolveDir: '.',
  },
  outfile,
  bundle: true,
  platform: 'node',
  mainFields: ['module', 'main'],
  alias: { vitest: resolve('test/windows/vitest.ts') },
  loader: { '.clj': 'text', '.cljc': 'text', '.md': 'text' },
  plugins: [keepDirnames],
  logLevel: 'error',
}).catch(() => process.exit(1));
