import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { contents, Home, project, write } from '../support/product';
import { startNbb } from '../support/repls';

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

test("shadow-cljs's port file gives the key shadow", async () => {
  const dir = project();
  write(dir, { '.shadow-cljs/nrepl.port': `${(await nbb(dir)).port}\r\n` });
  const { sessions } = await (await home.connect(dir)).call('clojure_list_sessions');
  expect(sessions).toMatchObject([
    { replSessionKey: 'shadow', route: 'nrepl', note: expect.stringContaining('need Calva') },
  ]);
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
