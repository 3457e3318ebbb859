import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shortHash } from '../../protocol/platform/paths';
import { contents, project, ROOT, write } from '../support/product';
import { freshHome } from '../support/served';

// The fixtures were written by the daemon of 4ea2a39. Only their paths are replaced.
test('what format 1 stored opens whole', async () => {
  const [home, shop, docs] = [freshHome(), project(), project()];
  const paths = { SHOP: shop, DOCS: docs, NODE: process.execPath, NBB: join(ROOT, 'node_modules/nbb/cli.js') };
  const stored = (name) =>
    contents(join(ROOT, 'test/fixtures/format-1'), name).replace(/"(SHOP|DOCS|NODE|NBB)"/g, (_, key) =>
      JSON.stringify(paths[key]),
    );
  const output = `output/${shortHash(shop)}`;
  write(home.dir, {
    'state.json': stored('state.json'),
    [`${output}.jsonl`]: stored('output.jsonl'),
    [`${output}.line`]: stored('output.line'),
  });

  const agent = await home.connect(shop);
  expect((await agent.evaluate('(range 9)')).result).toBe('(0 1 2 ...)');
  const { entries } = await agent.call('clojure_repl_output_log', { category: 'evaluatedCode' });
  expect(entries).toMatchObject([
    { line: 1, text: '(def prix "é😀")', who: 'cli', timestamp: 1799039398646 },
    { line: 3, text: '(+ 1\n 2)', ns: 'user' },
    { text: '(range 9)' },
  ]);
  expect(entries[2].line).toBeGreaterThan(4);
  expect((await home.cli(['eval', '1'], { cwd: docs })).stderr).toContain('Evaluation is turned off');

  expect(JSON.parse(contents(home.dir, 'state.json'))).toMatchObject({
    format: 2,
    userSettings: { 'evaluation.maxLength': 3 },
    folders: {
      [shop]: { up: { repls: [{ kind: 'nbb', program: [paths.NODE, paths.NBB] }] }, choice: 'started' },
      [docs]: JSON.parse(stored('state.json')).folders[docs],
    },
  });
});
