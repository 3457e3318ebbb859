import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { contents, Home, project, write } from '../support/product';
import { startNbb } from '../support/repls';
import { freshHome, SOON } from '../support/served';

const home = new Home();
afterAll(() => home.dispose());

async function nbb(dir) {
  const repl = await startNbb(dir);
  onTestFinished(repl.stop);
  return repl;
}

test('with no REPL, the error says how to get one', async () => {
  const agent = await home.connect(project());
  expect(await agent.evaluate('1')).toMatchObject({
    error: expect.stringContaining('No REPL'),
    remedy: expect.stringContaining('clojure_start_repl'),
  });
  expect((await agent.call('clojure_list_sessions')).sessions).toEqual([]);
});

test('a REPL that dies fails its call, its port file is called stale, and its successor is called new', async () => {
  const dir = project();
  const agent = await home.connect(dir);
  await nbb(dir);
  expect((await agent.evaluate('(js/process.kill js/process.pid 9)')).error).toContain('may have run');
  expect((await agent.evaluate('1')).error).toContain('.nrepl-port is stale');
  await nbb(dir);
  expect(await agent.evaluate('1')).toMatchObject({ result: '1', notes: [expect.stringContaining('state is new')] });
  expect(await agent.evaluate('1')).not.toHaveProperty('notes');
});

test('subprojects get keys of their own, and a choice is never guessed', async () => {
  const dir = project({ 'api/deps.edn': '{}', 'api/a.cljs': '(js/process.cwd)' });
  await Promise.all([nbb(dir), nbb(join(dir, 'api'))]);
  const agent = await home.connect(dir);
  expect((await agent.evaluate('1')).remedy).toBe('Set replSessionKey to one of: cljs, cljs:api.');
  expect((await agent.evaluate('(js/process.cwd)', { replSessionKey: 'cljs:api' })).result).toBe(`"${dir}/api"`);
  expect((await agent.call('clojure_load_file', { filePath: 'api/a.cljs' })).result).toBe(`"${dir}/api"`);
});

test("a key never passes to another project's REPL", async () => {
  const dir = project({ 'api/deps.edn': '{}' });
  const [root] = await Promise.all([nbb(dir), nbb(join(dir, 'api'))]);
  const agent = await home.connect(dir);
  const where = (replSessionKey) => agent.evaluate('(js/process.cwd)', { replSessionKey });
  expect((await where('cljs')).result).toBe(`"${dir}"`);
  await root.stop();
  expect(await where('cljs')).toMatchObject({
    error: expect.stringContaining('There is no REPL session cljs.'),
    remedy: 'Set replSessionKey to one of: cljs:api.',
  });
});

test.each(['.bb-nrepl-port', '.bb-nrepl.port', '.joyride/.nrepl-port'])('%s leads to a REPL', async (name) => {
  const dir = project();
  write(dir, { [name]: `${(await nbb(dir)).port}\r\n` });
  rmSync(join(dir, '.nrepl-port'));
  expect((await (await home.connect(dir)).evaluate('1')).result).toBe('1');
});

test('a module is served by the REPL at the root of its repository', async () => {
  const dir = project({ '.git/HEAD': '', 'modules/api/deps.edn': '{}' });
  await nbb(dir);
  const agent = await home.connect(join(dir, 'modules/api'));
  expect((await agent.evaluate('(js/process.cwd)')).result).toBe(`"${dir}"`);
});

test('the current namespace and the keys outlast the daemon, and a job that it ended says so', async () => {
  const dir = project({ 'api/deps.edn': '{}' });
  const [root] = await Promise.all([nbb(dir), nbb(join(dir, 'api'))]);
  const own = freshHome();
  const agent = await own.connect(dir);
  const inApi = { replSessionKey: 'cljs:api' };
  await agent.evaluate('(ns my.work)', inApi);
  await agent.evaluate('(nbb.core/await (js/Promise. (fn [])))', { ...inApi, background: true });
  await root.stop();
  await own.cli(['restart']);
  await expect.poll(async () => (await agent.evaluate('(str *ns*)', inApi)).result, SOON).toBe('"my.work"');
  expect((await agent.evaluate('1', { replSessionKey: 'cljs' })).error).toContain('There is no REPL session cljs.');
  const { entries } = await agent.call('clojure_repl_output_log', { category: 'otherErrorOutput' });
  expect(entries).toMatchObject([{ text: expect.stringMatching(/no result will come: .*Promise/) }]);
});

/** A way to a REPL's port from another address. */
async function forward(port, ...address) {
  const server = createServer((socket) => {
    const repl = connect(port, '127.0.0.1').on('error', () => {});
    socket
      .on('error', () => {})
      .pipe(repl)
      .pipe(socket);
  });
  await once(server.listen(...address), 'listening');
  onTestFinished(() => void server.close());
  return server.address() as any;
}

const hasIpv6 = Object.values(networkInterfaces()).some((addresses) =>
  addresses!.some(({ address }) => address === '::1'),
);

test.runIf(hasIpv6)('a REPL that listens on ::1 is found', async () => {
  const dir = project();
  write(dir, { '.nrepl-port': String((await forward((await nbb(dir)).port, 0, '::1')).port) });
  expect((await (await home.connect(dir)).evaluate('1')).result).toBe('1');
});

test('a port file may name a socket, but only inside the project', async () => {
  const [dir, other] = [project(), project()];
  const socket = await forward((await nbb(dir)).port, join(dir, 'repl.sock'));
  for (const each of [dir, other]) write(each, { '.nrepl-port': socket });
  expect((await (await home.connect(dir)).evaluate('1')).result).toBe('1');
  expect((await (await home.connect(other)).evaluate('1')).error).toMatch(/names the socket.*inside the project/);
});

test('a TLS port is called that', async () => {
  const alert = Buffer.from([0x15, 3, 3, 0, 2, 2, 10]);
  const server = createServer((socket) => socket.on('error', () => {}).once('data', () => socket.end(alert)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const agent = await home.connect(project({ '.nrepl-port': String((server.address() as any).port) }));
  expect((await agent.evaluate('1')).error).toContain('it wants TLS');
});

test("a port file that leads to another project's REPL, or to another program, is not used", async () => {
  const dir = project({ '.nrepl-port': String((await nbb(project())).port) });
  const agent = await home.connect(dir);
  expect((await agent.evaluate('1')).error).toContain('runs in another project');
  const web = createServer((socket) => socket.on('error', () => {}).end('HTTP/1.1 400 Bad Request\r\n\r\n'));
  await new Promise<void>((listening) => web.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void web.close());
  write(dir, { '.nrepl-port': String((web.address() as any).port) });
  expect((await agent.evaluate('1')).error).toContain('does not speak nREPL');
});

test("`up --nbb` leaves the project's own port file alone", async () => {
  const dir = project({ '.nrepl-port': 'mine' });
  await home.cli(['up', dir, '--nbb']);
  expect(contents(dir, '.nrepl-port')).toBe('mine');
  rmSync(join(dir, '.nrepl-port'));
  expect((await home.cli(['eval', '(+ 1 2)'], { cwd: dir })).stdout).toBe('3\n');
});
