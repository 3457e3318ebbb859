// What real clients do: where they start a server, what they tell it, and how their models fill in arguments.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test } from 'vitest';
import { contents, project, run, scratch, write } from '../support/product';
import { rawRelay } from '../support/raw';
import { startNbb } from '../support/repls';
import { freshHome, served, SOON } from '../support/served';
import { openWindow } from '../support/window';

const PORT_FILE = '.calva/mcp-server/port';
const it = served({ 'a.clj': '(def a 1)\n' }, startNbb);
const folder = (files = {}) => write(scratch(), files);
const python = () => folder({ '.git/HEAD': '', 'app/main.py': '', 'app/data.edn': '', 'node_modules/x/a.cljs': '' });
const marked = (name) => project({ 'mark.clj': `(def ${name} 1)` });
const mark = async (agent) => (await agent.call('clojure_read_forms', { filePath: 'mark.clj' })).text;

describe('a folder with no Clojure', () => {
  test.each([
    ['a Python repository', python, []],
    ['one named by its port file', python, [PORT_FILE]],
    ["a client's own folder", () => folder({ 'worktrees/1/shop/.git': '', 'worktrees/1/shop/deps.edn': '' }), []],
  ])('%s connects, gets no file or port, and is told what to do', async (_, make, args) => {
    const dir = make();
    const before = readdirSync(dir);
    const agent = await it.home.connect(dir, { args });
    expect(await agent.client.listTools()).toEqual(await it.agent.client.listTools());
    expect(await agent.evaluate('1')).toMatchObject({
      error: expect.stringContaining(`${dir} has no Clojure in it`),
      remedy: expect.stringContaining('calva-bd up'),
    });
    expect(readdirSync(dir)).toEqual(before);
    expect((await it.home.status()).folders.map(({ path }) => path)).not.toContain(dir);
  });

  test('is served from the call after `up`, or after it gains Clojure', async () => {
    const [home, one, two] = [freshHome(), python(), python()];
    const agents = [await home.connect(one), await home.connect(two)];
    await home.cli(['up', one]);
    write(two, { 'tools/src/main/clojure/a.clj': '' });
    for (const agent of agents) expect((await agent.evaluate('1')).error).toContain('No REPL');
  });

  test('is not served by a window that starts servers by itself', async () => {
    const [home, other, clojure] = [freshHome(), python(), project()];
    await home.cli(['restart']);
    await openWindow(home, [other, clojure], { autoStartMCPServer: true });
    await expect.poll(() => existsSync(join(clojure, PORT_FILE)), SOON).toBe(true);
    expect((await (await home.connect(other)).evaluate('1')).error).toContain('no Clojure');
    expect(existsSync(join(other, '.calva'))).toBe(false);
  });
});

test("a bare port finds its project from an application's folder, also when nothing serves it yet", async () => {
  const [home, dir] = [freshHome(), marked('shop')];
  await home.cli(['up', dir]);
  const args = [contents(dir, PORT_FILE)];
  expect(await mark(await home.connect(folder(), { args }))).toContain('def shop');
  await home.dispose();
  expect(await mark(await home.connect(folder(), { args }))).toContain('def shop');
});

test('the port file does not show in git status', async () => {
  const dir = project();
  await run('git', ['init', '-q'], { cwd: dir });
  await it.home.connect(dir);
  expect(contents(dir, PORT_FILE)).toMatch(/^\d+$/);
  expect((await run('git', ['status', '--short', '-uall'], { cwd: dir })).stdout).toBe('?? deps.edn\n');
});

describe('roots', () => {
  const urls = (...dirs) => dirs.map((dir) => pathToFileURL(dir).href);

  test('count instead of the working directory, and are followed', async () => {
    const [started, first, second] = [marked('started'), marked('first'), marked('second')];
    const roots = [...urls(python(), first), 'file://elsewhere/shop'];
    const agent = await it.home.connect(started, { roots });
    expect(agent.client.getInstructions()).toBe(it.agent.client.getInstructions());
    expect(await mark(agent)).toContain('def first');
    roots.splice(0, 3, ...urls(second));
    await agent.client.sendRootsListChanged();
    expect(await mark(agent)).toContain('def second');
    expect([started, first].filter((dir) => existsSync(join(dir, PORT_FILE)))).toEqual([]);
  });

  test('of several projects, the one that the client runs in is served, or none', async () => {
    const [one, two] = [marked('one'), marked('two')];
    const roots = urls(one, two);
    expect(await mark(await it.home.connect(two, { roots }))).toContain('def two');
    expect(await mark(await it.home.connect(folder(), { roots }))).toContain('several Clojure projects');
    expect(await mark(await it.home.connect(two, { roots, args: [join(one, PORT_FILE)] }))).toContain('def one');
  });

  test('with none, the working directory counts', async () => {
    expect(await mark(await it.home.connect(marked('here'), { roots: [] }))).toContain('def here');
  });
});

test("VS Code's own client gets no tools while its chat has them from the extension", async () => {
  const [home, dir] = [freshHome(), project()];
  const [copilot, other] = [await home.connect(dir, { name: 'Visual Studio Code' }), await home.connect(dir)];
  const window = await openWindow(home, [dir]);
  const all = (await other.client.listTools()).tools;
  expect([(await copilot.client.listTools()).tools, all.length > 0]).toEqual([[], true]);
  const changed = new Promise((heard) =>
    copilot.client.setNotificationHandler(ToolListChangedNotificationSchema, heard),
  );
  window.close();
  await changed;
  expect((await copilot.client.listTools()).tools).toEqual(all);
});

describe('arguments', () => {
  const edits = [{ type: 'delete', filePath: 'a.clj', name: 'a' }];
  const EMPTY = { string: '', integer: 0, number: 0, boolean: false, array: [], object: {} };

  test.each([
    ['clojure_evaluate_code', { code: '(+ 1 2)' }, '"result":"3"'],
    ['clojure_read_forms', { filePath: 'a.clj' }, '1 def a'],
    ['clojure_symbol_info', { clojureSymbol: 'inc' }, 'inc'],
    ['clojure_repl_output_log', {}, '"entries"'],
    ['clojure_repl_output_log', { query: '[:find ?t :where [_ :output/text ?t]]' }, '(+ 1 2)'],
    ['clojure_edit_files', { edits, dryRun: true }, '1 edit would apply'],
    ['clojure_load_file', { filePath: 'a.clj' }, '"ok"'],
  ])('%s %j takes an empty value for each other option', async (name, input, expected) => {
    const { properties } = (await it.agent.client.listTools()).tools.find((tool) => tool.name === name)!.inputSchema;
    const empties = Object.entries(properties!).map(([key, { type }]: any) => [key, EMPTY[type]]);
    expect(await it.agent.call(name, { ...Object.fromEntries(empties), ...input })).toMatchObject({
      isError: false,
      text: expect.stringContaining(expected),
    });
  });

  test('0 keeps the meaning that the docs give it', async () => {
    expect((await it.agent.evaluate('(range 40)', { maxLength: 0 })).result).toContain('39');
  });

  test('an extra one is ignored, and named', async () => {
    expect(await it.agent.evaluate('1', { explanation: 'Why.' })).toMatchObject({
      result: '1',
      'ignored-arguments': ['explanation'],
    });
  });

  test.each(['dry_run', 'dryrun', 'DryRun', 'dryRn', 'dry', 'preview'])(
    '%s does not pass for no dryRun',
    async (name) => {
      expect((await it.agent.edit(edits, { [name]: true })).error).toContain(`${name} is not an argument`);
      expect(contents(it.dir, 'a.clj')).toBe('(def a 1)\n');
    },
  );

  test.each([
    ['ns', 'namespace'],
    ['timeout', 'timeoutMs'],
    ['session', 'replSessionKey'],
  ])('%s is refused as a try at %s', async (written, meant) => {
    expect((await it.agent.evaluate('1', { [written]: 'x' })).error).toContain(`but ${meant} is`);
  });
});

describe('the specification', () => {
  test.each([
    ['tools/call', { name: 'nope' }, 'There is no tool nope'],
    ['tools/call', { name: 'clojure_read_forms', arguments: 'a.clj' }, 'params.arguments'],
    ['tools/call', {}, 'params.name'],
    ['resources/read', { uri: 7 }, 'params.uri'],
  ])('%s %j is error -32602', async (method, params, message) => {
    expect((await rawRelay(it.home, it.dir).ask({ id: 1, method, params })).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining(message),
    });
  });

  test('each tool has a title, and the hints that differ from the defaults', async () => {
    const { tools } = await it.agent.client.listTools();
    expect(tools.filter(({ title }) => !title)).toEqual([]);
    const hints = (name) => tools.find((tool) => tool.name === name)!.annotations;
    expect(['clojure_read_forms', 'clojure_undo_edit', 'clojure_evaluate_code'].map(hints)).toEqual([
      { readOnlyHint: true, openWorldHint: false },
      { openWorldHint: false },
      undefined,
    ]);
  });
});
