// What the daemon decides for a window: its status bar, its confirmations and Cursor's servers.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeCall } from '../../daemon/editor/confirmation';
import { statusBarOf } from '../../daemon/editor/status-bar';
import { Home, project, scratch, write } from '../support/product';
import { nbbHold, startNbb } from '../support/repls';
import { calva, openCalvaWindow } from './calva-window';

const patiently = { timeout: 20_000, interval: 20 };
const cursor = { node: process.execPath, chosen: [], unregistered: [] };

let home: Home;
beforeAll(async () => void (await (home = new Home()).cli(['restart'])));
afterAll(() => home.dispose());

async function open(folders: string[], facts = {}) {
  const window = await openCalvaWindow(home, folders, facts);
  onTestFinished(window.close);
  await expect.poll(window.view, patiently).toBeDefined();
  return window;
}

test('the status bar says whether there is a REPL, and who is at work', async () => {
  const dir = project();
  const window = await open([dir]);
  const shows = (text: string) => expect.poll(() => window.view().statusBar.text, patiently).toBe(text);
  await shows('$(debug-disconnect) calva-bd: no REPL');
  const repl = await startNbb(dir);
  onTestFinished(repl.stop);
  await calva.connect({ port: repl.port, key: 'nbb', projectRoot: dir });
  await shows('$(plug) calva-bd: nbb');

  const { code, release } = nbbHold();
  await (await home.connect(dir, { name: 'claude-code' })).evaluate(code, { background: true });
  await shows('$(plug) calva-bd: nbb $(sync~spin) claude-code');
  expect(window.view().statusBar.tooltip).toMatch(/REPL nbb through Calva; MCP server on port \d+/);
  release();
  await shows('$(plug) calva-bd: nbb');
});

test("an agent's name cannot put an icon in the status bar, or fill it", () => {
  const atWork = ['$(error) x', 'y'.repeat(100), 'c', 'd', 'e'];
  expect(statusBarOf([{ name: 'shop', sessions: [], atWork }])!.text).toMatch(/spin\) +error\) x, y{24}, c \+2$/);
});

test('a project in another language gets no status bar item, no Cursor server and no file', async () => {
  const dir = write(scratch(), { 'main.py': '' });
  const window = await open([dir], { cursor, hasEca: true });
  expect(window.view()).toEqual({ canStart: true, canStop: false, cursorServers: [] });
  expect(existsSync(join(dir, '.eca'))).toBe(false);
});

test("Cursor's names are the same after a reload, and leave room for every tool's", async () => {
  const dir = join(
    write(scratch(), { 'a project with a very long name/deps.edn': '{}' }),
    'a project with a very long name',
  );
  const [{ name }] = (await open([dir], { cursor })).view().cursorServers;
  const reloaded = await open([dir], { cursor });
  expect(reloaded.view().cursorServers).toMatchObject([{ name }]);
  await reloaded.announce({ cursor: { ...cursor, unregistered: [name] } });
  await expect.poll(() => reloaded.view().cursorServers, patiently).toMatchObject([{ name: `${name}-2` }]);
  const { tools } = await (await home.connect(dir)).client.listTools();
  for (const tool of tools) expect(`extension-${name}-2_${tool.name}`.length).toBeLessThanOrEqual(60);
});

test('windows with no folder are served, each on its own', async () => {
  const dir = project();
  const repl = await startNbb(dir);
  onTestFinished(repl.stop);
  const [first, second] = [await open([]), await open([], { calvaVersion: undefined })];
  await calva.connect({ port: repl.port, key: 'clj', projectRoot: dir });
  const call = { tool: 'clojure_evaluate_code', input: { code: '(+ 1 2)' }, caller: { id: 'w', name: 'copilot' } };
  const evaluate = async ({ rpc }) => JSON.parse((await rpc.sendRequest('tool/call', call)).text);
  expect(await evaluate(first)).toMatchObject({ result: '3' });
  expect((await evaluate(second)).error).toContain('No REPL');
});

test.each([
  [{ code: '(+ 1\n   2)', namespace: 'a' }, '```clojure\n;; namespace: a\n;; code:\n(+ 1\n\u00a0\u00a0\u00a02)\n```'],
  [
    {
      edits: [
        { type: 'delete', name: 'f' },
        { type: 'append', code: '(g)' },
      ],
      load: true,
    },
    '```clojure\n;; load: true\n\n;; type: delete\n;; name: f\n\n;; type: append\n;; code:\n(g)\n```',
  ],
  [{ code: '"\n```\n# big"' }, '````clojure\n;; code:\n"\n```\n# big"\n````'],
  [{ code: '@(wipe!)' }, '```clojure\n;; code:\n@(wipe!)\n```'],
  [{}, '```clojure\n;; With no options\n```'],
])('the confirmation of %j', (input, markdown) => expect(describeCall(input)).toBe(markdown));
