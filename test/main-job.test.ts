import { afterAll, expect, onTestFinished, test } from 'vitest';
import { hasJvm } from './support/needs';
import { contents, Home, project } from './support/product';
import { startJvm, startNbb } from './support/repls';

const home = new Home();
afterAll(() => home.dispose());

async function evaluatesAndEdits(extension, startRepl) {
  const filePath = `src/shop/core.${extension}`;
  const dir = project({ [filePath]: '(ns shop.core)\n\n(defn price [n]\n  (* n 2))\n' });
  const repl = await startRepl(dir);
  onTestFinished(repl.stop);
  const agent = await home.connect(dir);
  expect(await agent.evaluate('(price 21)', { namespace: 'shop.core' })).toMatchObject({
    result: '42',
    ns: 'shop.core',
  });

  const newForm = '(defn price [n]\n  (* n 3)';
  const edit = await agent.call('replace_top_level_form', {
    filePath,
    line: 4,
    targetLineText: '(defn price [n]',
    newForm,
  });
  expect(edit.files[0].edits).toEqual([
    { index: 0, lines: '3-4', repair: ['in the new code, line 2, column 10: added ), giving 2: (* n 3))'] },
  ]);
  expect(contents(dir, filePath)).toBe('(ns shop.core)\n\n(defn price [n]\n  (* n 3))\n');
  await agent.call('clojure_load_file', { filePath });
  expect((await agent.evaluate('(shop.core/price 21)')).result).toBe('63');
}

test.runIf(hasJvm())('an MCP client evaluates and edits on the JVM', () => evaluatesAndEdits('clj', startJvm));
test('an MCP client evaluates and edits on nbb', () => evaluatesAndEdits('cljs', startNbb));

test('one daemon serves two folders, each with its own port and REPL', async () => {
  const dirs = [project(), project()];
  for (const dir of dirs) expect((await home.cli(['up', dir, '--nbb'])).code).toBe(0);
  const ports = dirs.map((dir) => Number(contents(dir, '.calva/mcp-server/port')));
  expect(ports[0]).not.toBe(ports[1]);
  const { folders } = await home.status();
  for (const [i, dir] of dirs.entries()) {
    expect(folders).toContainEqual(expect.objectContaining({ path: dir, port: ports[i] }));
    expect((await (await home.connect(dir)).evaluate('(js/process.cwd)')).result).toBe(JSON.stringify(dir));
  }
});
