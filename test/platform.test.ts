// What differs between systems. `.ci/windows` runs this on Windows Node, whose file system also ignores case.
import { closeSync, existsSync, mkdirSync, openSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { contents, project, run, scratch, write } from './support/product';
import { freshHome, served } from './support/served';

const IS_WINDOWS = process.platform === 'win32';
const it = served({ 'src/Shop/cart.clj': '(def a 1)\n(def b 1)\n', 'held/a.clj': '(def a "a long value")\n' });
const IGNORES_CASE = existsSync(join(write(scratch(), { probe: '' }), 'PROBE'));

const replace = (filePath, name, value) => ({ type: 'replace', filePath, name, newForm: `(def ${name} ${value})` });
const create = (filePath, content) => ({ type: 'create', filePath, content });

test('a file that another program holds open is edited, and the edit undone', async () => {
  const held = openSync(join(it.dir, 'held/a.clj'), 'r');
  onTestFinished(() => closeSync(held));
  expect((await it.agent.edit([replace('held/a.clj', 'a', 2)])).error).toBeUndefined();
  expect(contents(it.dir, 'held/a.clj')).toBe('(def a 2)\n');
  expect((await it.agent.call('clojure_undo_edit')).error).toBeUndefined();
  expect(contents(it.dir, 'held/a.clj')).toBe('(def a "a long value")\n');
  expect(readdirSync(join(it.dir, 'held'))).toEqual(['a.clj']);
});

test('undo removes the folders that an edit made', async () => {
  await it.agent.edit([create('new/deep/a.clj', '(def a 1)')]);
  expect(existsSync(join(it.dir, 'new/deep/a.clj'))).toBe(true);
  await it.agent.call('clojure_undo_edit');
  expect(existsSync(join(it.dir, 'new'))).toBe(false);
});

test("a path may be a URL, or a URL's path", async () => {
  const { href, pathname } = pathToFileURL(join(it.dir, 'src/Shop/cart.clj'));
  for (const filePath of [href, pathname, pathname.replace(/^\/[A-Z]:/, (drive) => drive.toLowerCase())]) {
    expect((await it.agent.call('clojure_read_forms', { filePath })).text).toContain('1 def a');
  }
});

test.runIf(IGNORES_CASE)('two spellings of a file are one file', async () => {
  const { files } = await it.agent.edit([replace('SRC/shop/Cart.clj', 'a', 2), replace('src/Shop/cart.clj', 'b', 2)]);
  expect(files).toHaveLength(1);
  expect(contents(it.dir, 'src/Shop/cart.clj')).toBe('(def a 2)\n(def b 2)\n');
  expect(readdirSync(join(it.dir, 'src/Shop'))).toEqual(['cart.clj']);
});

test.runIf(IGNORES_CASE)('and so are two spellings of a new file', async () => {
  const reply = await it.agent.edit([create('twin.clj', '(def a 1)'), create('Twin.clj', '(def b 1)')]);
  expect([reply.isError, existsSync(join(it.dir, 'twin.clj'))]).toEqual([true, false]);
});

test.runIf(IGNORES_CASE)('two spellings of a folder are one folder', async () => {
  await (await it.home.connect(it.dir.toUpperCase())).client.ping();
  expect((await it.home.status()).folders).toMatchObject([{ path: it.dir, clients: [{}, {}] }]);
});

test.runIf(IS_WINDOWS)("setup's entry survives cmd /C, through which Volta starts Node", async () => {
  await it.home.cli(['setup', 'claude-code'], { cwd: it.dir });
  const { args } = JSON.parse(contents(it.dir, '.mcp.json')).mcpServers['backseat-driver'];
  const input = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n';
  const { stdout } = await run('cmd', ['/C', process.execPath, ...args], { cwd: it.dir, env: it.home.env, input });
  expect(stdout).toContain('clojure_edit_files');
});

test.runIf(IS_WINDOWS)('setup finds a Claude Desktop that was installed as an MSIX package', async () => {
  const local = scratch();
  mkdirSync(join(local, 'Packages/Claude_abc'), { recursive: true });
  await freshHome({ LOCALAPPDATA: local }).cli(['setup', 'claude-desktop'], { cwd: project() });
  const path = 'Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json';
  expect(JSON.parse(contents(local, path)).mcpServers['backseat-driver'].command).toBe(process.execPath);
});
