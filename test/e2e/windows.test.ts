import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { project } from '../support/product';
import { nbbHold, startNbb } from '../support/repls';
import { type EditorWindow, hasEditor } from './rig/editor';
import { bufferOf, callLm, connectCalva, controlCalva, patiently, runCommand, setSetting, showFile } from './stage';
import { type Stage, startStage, statusBarTooltip } from './stage';

const NAMES = ['shop', 'bank', 'blog'] as const;
// Two windows use one key, as two Calvas would.
const KEYS = { shop: 'clj', bank: 'clj', blog: 'clj:2' };
const EVALUATION = 'calva-backseat-driver.enableMcpReplEvaluation';

describe.runIf(hasEditor())('two windows on one daemon', () => {
  let stage: Stage, single: EditorWindow, multi: EditorWindow;
  const [dirs, repls, agents] = [{}, {}, {}] as Record<string, any>[];

  const windowOf = (name: string) => (name === 'shop' ? single : multi);
  const evaluate = (name: string, code: string, options = {}) =>
    agents[name].call('clojure_evaluate_code', { code, ...options });
  const logOf = async (name: string, contains: string) =>
    ((await agents[name].call('clojure_repl_output_log', { contains })).entries ?? []).map(({ text }) => text);
  const routeOf = async (name: string) => (await agents[name].call('clojure_list_sessions', {})).sessions?.[0]?.route;
  const connect = (name: string) =>
    connectCalva(windowOf(name), { port: repls[name].port, key: KEYS[name], projectRoot: dirs[name] });

  /** Keeps a REPL busy until the returned function is called. */
  async function occupy(name: string, start: (code: string) => Promise<any>) {
    const { code, release } = nbbHold();
    const call = start(code).catch((error) => ({ thrown: error.message }));
    const sent = async () => (await controlCalva(windowOf(name), 'evaluations')).at(-1)?.code;
    await expect.poll(sent, patiently).toBe(code);
    return { call, release };
  }

  beforeAll(async () => {
    stage = await startStage();
    for (const name of NAMES) {
      dirs[name] = project({ 'src/core.clj': `(def owner :${name})\n` });
      repls[name] = await stage.keep(startNbb(dirs[name]));
    }
    single = await stage.open(dirs.shop);
    multi = await stage.open(dirs.bank, dirs.blog);
    for (const name of NAMES) {
      await connect(name);
      agents[name] = await stage.home.connect(dirs[name], { name: `${name}-agent` });
      await evaluate(name, `(def owner :${name})`);
    }
  });

  afterAll(() => stage?.stop());

  test('each folder has its own port, and status shows it all', async () => {
    const { windows, folders } = await stage.home.status();
    expect(windows.toSorted((a, b) => a.folders.length - b.folders.length)).toMatchObject([
      { pid: single.pid, calva: '2.0.612', folders: [dirs.shop] },
      { pid: multi.pid, calva: '2.0.612', folders: [dirs.bank, dirs.blog] },
    ]);
    expect(new Set(folders.map(({ port }) => port)).size).toBe(3);
    const { stdout } = await stage.home.cli(['status']);
    for (const name of NAMES) {
      const port = readFileSync(join(dirs[name], '.calva/mcp-server/port'), 'utf8');
      expect(folders.find(({ path }) => path === dirs[name])).toMatchObject({
        port: Number(port),
        repls: [{ replSessionKey: KEYS[name], route: 'calva' }],
        clients: [{ name: `${name}-agent` }],
      });
      for (const fact of [dirs[name], port, `${name}-agent`]) expect(stdout).toContain(fact);
      await expect.poll(() => statusBarTooltip(windowOf(name)), patiently).toContain(`port ${port}`);
    }
  });

  test('evaluations and output never cross between projects', async () => {
    const replies = await Promise.all(NAMES.map((name) => evaluate(name, '(println "I am" (name owner))')));
    expect(replies.map(({ stdout }) => stdout.trim())).toEqual(NAMES.map((name) => `I am ${name}`));
    for (const name of NAMES) expect((await logOf(name, 'I am b')).length).toBe(name === 'shop' ? 0 : 1);
    expect(await logOf('bank', 'blog')).toEqual([]);
    expect(await evaluate('bank', 'owner', { replSessionKey: KEYS.blog })).toMatchObject({ isError: true });
  });

  test('output with no session goes to the project where its author last evaluated', async () => {
    const message = { category: 'otherOutput', text: 'notice', who: 'blog-agent' };
    await multi.run(async (_, rig, message) => (await rig.calva.api()).repl.log(message), message);
    await expect.poll(() => logOf('blog', 'notice'), patiently).toEqual(['notice']);
    for (const name of ['shop', 'bank']) expect(await logOf(name, 'notice')).toEqual([]);
  });

  test('a Language Model call belongs to its window, and in doubt is refused', async () => {
    const owner = (window, input = {}) => callLm(window, 'clojure_evaluate_code', { code: 'owner', ...input });
    expect(await owner(single)).toMatchObject({ result: ':shop' });
    expect(await owner(multi, { replSessionKey: 'clj' })).toMatchObject({ result: ':bank' });
    expect(await owner(multi, { folder: dirs.blog })).toMatchObject({ result: ':blog' });
    expect(await owner(multi)).toMatchObject({ isError: true });
    const read = (name) => multi.invokeTool('clojure_read_forms', { filePath: join(dirs[name], 'src/core.clj') });
    expect((await read('blog')).text).toContain('owner');
    await expect(read('shop')).rejects.toThrow();
  });

  test("a session's root may be given from a folder's name", async () => {
    const projectRoot = join(dirs.blog, 'src');
    const reportedRoot = `${basename(dirs.blog)}/src`;
    await connectCalva(multi, { port: repls.blog.port, key: KEYS.blog, projectRoot, reportedRoot });
    expect((await agents.blog.call('clojure_list_sessions')).sessions).toMatchObject([{ route: 'calva', projectRoot }]);
    expect((await agents.bank.call('clojure_list_sessions')).sessions).toHaveLength(1);
    await connect('blog');
  });

  test('a file with unsaved text in two windows is refused', async () => {
    const filePath = join(dirs.shop, 'src/both.clj');
    const append = () => agents.shop.edit([{ type: 'append', filePath, code: '(def b 2)' }]);
    writeFileSync(filePath, '(def a 1)\n');
    await showFile(single, filePath);
    await showFile(multi, filePath, ';; there\n');
    await append();
    expect((await bufferOf(multi, filePath)).text).toBe('(def a 1)\n;; there\n\n(def b 2)\n');
    await showFile(single, filePath, ';; here\n');
    expect((await append()).text).toContain('more than one window');
    for (const window of [single, multi]) await runCommand(window, 'workbench.action.revertAndCloseActiveEditor');
  });

  test('a command asks which folder it is for', async () => {
    const copying = runCommand(multi, 'calva-backseat-driver.copyClientConfiguration');
    await multi.page.locator('.quick-input-list .monaco-list-row', { hasText: basename(dirs.blog) }).click();
    await copying;
    expect(await multi.run((vscode) => vscode.env.clipboard.readText())).toContain(dirs.blog);
  });

  test('a frozen window fails only its own requests, and applies no edit late', async () => {
    const filePath = join(dirs.shop, 'src/core.clj');
    await showFile(single, filePath);
    const { pid } = single;
    process.kill(pid, 'SIGSTOP');
    try {
      const stuck = Promise.all([
        agents.shop.call('clojure_edit_files', { edits: [{ type: 'append', filePath, code: '(def late 1)' }] }),
        evaluate('shop', 'owner', { timeoutMs: 2000 }),
      ]);
      expect(await evaluate('bank', 'owner')).toMatchObject({ result: ':bank' });
      const edits = [{ type: 'append', filePath: 'src/core.clj', code: '(def more 1)' }];
      expect(await agents.bank.call('clojure_edit_files', { edits })).toMatchObject({ isError: false });
      expect((await stage.home.status()).windows).toHaveLength(2);
      expect(await stuck).toMatchObject([{ isError: true }, { isError: true }]);
    } finally {
      process.kill(pid, 'SIGCONT');
    }
    await expect.poll(async () => (await evaluate('shop', 'owner')).result, patiently).toBe(':shop');
    expect(await bufferOf(single, filePath)).toEqual({ text: '(def owner :shop)\n', dirty: false });
  });

  test("reloading a window keeps the output log and the client's connection", async () => {
    await evaluate('shop', '(println (str "before " "reload"))');
    await single.reload();
    await stage.joined(single);
    expect(await logOf('shop', 'before reload')).toHaveLength(1);
    await connect('shop');
    expect(await routeOf('shop')).toBe('calva');
    expect(await evaluate('shop', 'owner')).toMatchObject({ result: ':shop' });
  });

  test('after kill -9 of the daemon, both windows recover unaided', async () => {
    const { pid } = await stage.home.status();
    const { call, release } = await occupy('shop', (code) => callLm(single, 'clojure_evaluate_code', { code }));
    // With no client left, only the windows can bring the daemon back.
    for (const name of NAMES) await agents[name].close();
    process.kill(pid, 'SIGKILL');
    expect((await call).thrown).toContain('may have run');
    release();
    await Promise.all([single, multi].map(stage.joined));
    expect((await stage.home.status()).pid).not.toBe(pid);
    for (const name of NAMES) {
      agents[name] = await stage.home.connect(dirs[name]);
      expect(await routeOf(name)).toBe('calva');
      expect(await evaluate(name, 'owner')).toMatchObject({ result: `:${name}` });
    }
  });

  test('a folder that leaves the workspace is let go', async () => {
    await multi.run((vscode) => vscode.workspace.updateWorkspaceFolders(1, 1));
    const held = async () => (await stage.home.status()).windows.find(({ pid }) => pid === multi.pid)?.folders;
    await expect.poll(held, patiently).toEqual([dirs.bank]);
    expect(await routeOf('blog')).toBe('nrepl');
  });

  test('a call to a dying window fails at once, and the other window works on', async () => {
    const { call, release } = await occupy('bank', (code) => evaluate('bank', code, { timeoutMs: 600_000 }));
    await multi.close();
    expect(await call).toMatchObject({ isError: true, error: expect.stringMatching(/window/) });
    release();
    expect(await callLm(single, 'clojure_evaluate_code', { code: 'owner' })).toMatchObject({ result: ':shop' });
    expect((await stage.home.status()).windows).toMatchObject([{ pid: single.pid }]);
  });

  test('turning evaluation off changes the tool list at once, and outlasts the window', async () => {
    const { client } = agents.shop;
    const tools = async () => (await client.listTools()).tools.map(({ name }) => name);
    await setSetting(single, EVALUATION, true, 'Workspace');
    expect(await tools()).toContain('clojure_evaluate_code');
    const told = new Promise((resolve) => client.setNotificationHandler(ToolListChangedNotificationSchema, resolve));
    await setSetting(single, EVALUATION, false, 'Global');
    await told;
    expect(await tools()).not.toContain('clojure_evaluate_code');
    await expect(single.invokeTool('clojure_evaluate_code', { code: '1' })).rejects.toThrow();

    await single.close();
    await expect.poll(async () => (await stage.home.status()).windows, patiently).toEqual([]);
    expect(await tools()).not.toContain('clojure_evaluate_code');
    expect((await stage.home.cli(['eval', '1'], { cwd: dirs.shop })).code).toBe(1);
  });
});
