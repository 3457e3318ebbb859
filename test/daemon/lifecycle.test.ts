import { chmodSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { contents, isAlive, project, scratch, write } from '../support/product';
import { otherBuild } from '../support/raw';
import { nbbHold, startNbb } from '../support/repls';
import { freshHome, SOON } from '../support/served';
import { greetDaemon, openWindow } from '../support/window';

const PORT_FILE = '.calva/mcp-server/port';
// Windows has no signals or modes, and does not delete a folder that a process runs in.
const unixTest = test.skipIf(process.platform === 'win32');
const balance = (agent) => agent.call('clojure_balance_brackets', { text: '1' });

test('twenty simultaneous starts over a stale socket give one daemon', async () => {
  const [home, dir] = [freshHome(), project()];
  await home.cli(['restart']);
  await home.kill();
  const starts = await Promise.all([...Array(20)].map(() => home.cli(['up', dir])));
  expect(starts.map(({ code, stderr }) => `${code}${stderr}`)).toEqual(Array(20).fill('0'));
  expect(contents(home.dir, 'daemon.log').match(/started as/g)).toHaveLength(2);
  await home.cli(['stop']);
  await sleep(1000);
  expect(await home.status()).toEqual({ running: false });
}, 60_000);

test('a very long home path works', async () => {
  const homes = ['a', 'b'].map((last) => freshHome({}, join(scratch(), 'é'.repeat(60), last)));
  for (const home of homes) expect((await balance(await home.connect(project()))).isError).toBe(false);
  expect((await homes[0].status()).pid).not.toBe((await homes[1].status()).pid);
});

test('after kill -9 the call in flight may have run, the next works, and the port and `up` REPL are back', async () => {
  const [home, dir] = [freshHome(), project()];
  await home.cli(['up', dir, '--nbb']);
  const [agent, port] = [await home.connect(dir), contents(dir, PORT_FILE)];
  const nbbPid = Number((await agent.evaluate('js/process.pid')).result);
  const inFlight = agent.evaluate('(loop [] (recur))');
  await home.kill();
  expect(await inFlight).toMatchObject({ isError: true, error: expect.stringContaining('may have run') });
  expect((await agent.evaluate('(+ 1 2)')).result).toBe('3');
  expect(contents(dir, PORT_FILE)).toBe(port);
  await expect.poll(async () => (await home.status()).folders[0].clients[0].name, SOON).toBe('test-agent');
  await expect.poll(() => isAlive(nbbPid), SOON).toBe(false);
});

test('a daemon that keeps crashing is not restarted for ever', async () => {
  const home = freshHome();
  const agent = await home.connect(project());
  for (let crash = 0; crash < 5; crash++) {
    expect((await balance(agent)).isError).toBe(false);
    await home.kill();
    await sleep(50);
  }
  expect((await balance(agent)).error).toContain('no longer restarted');
  await home.cli(['restart']);
  expect((await balance(agent)).isError).toBe(false);
});

test('after `stop` a relay says so, and rejoins when something else starts the daemon', async () => {
  const [home, dir] = [freshHome(), project()];
  const agent = await home.connect(dir);
  await home.cli(['stop']);
  expect((await balance(agent)).error).toContain('was stopped');
  expect([await home.status(), existsSync(join(dir, PORT_FILE))]).toEqual([{ running: false }, false]);
  await home.cli(['restart']);
  await expect.poll(() => existsSync(join(dir, PORT_FILE)), SOON).toBe(true);
  expect((await balance(agent)).isError).toBe(false);
});

test('a newer build takes over once calls have finished; an older one never does', async () => {
  const [home, dir] = [freshHome(), project()];
  onTestFinished((await startNbb(dir)).stop);
  const agent = await home.connect(dir);
  const { pid } = await home.status();
  await home.cli(['up', dir], { dist: otherBuild({ version: '0.0.1' }) });
  expect((await home.status()).pid).toBe(pid);

  const newer = otherBuild({ version: '99.0.0' });
  const { code, release } = nbbHold();
  const running = agent.evaluate(`${code} :finished`);
  await agent.client.ping();
  expect((await home.cli(['up', dir], { dist: newer })).code).toBe(0);
  release();
  expect((await running).result).toBe(':finished');
  await expect.poll(async () => (await home.status()).version, SOON).toBe('99.0.0');
  expect((await agent.evaluate('1')).result).toBe('1');
  await home.cli(['restart']);
  expect((await home.status()).version).toBe('99.0.0');
});

test('incompatible versions say what to update', async () => {
  const [home, dir] = [freshHome(), project()];
  await home.cli(['up', dir]);
  expect((await home.cli(['up', dir], { dist: otherBuild({ version: '99.0.0', protocol: 99 }) })).code).toBe(0);
  expect(await home.cli(['up', dir])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Update this copy .* to 99.0.0/),
  });
});

test('it exits when idle, but not while a folder is up or an evaluation runs', async () => {
  const [home, dir] = [freshHome({ CALVA_BD_IDLE_MS: '1000' }), project()];
  onTestFinished((await startNbb(dir)).stop);
  await home.cli(['up', dir]);
  const { pid } = await home.status();
  await sleep(1300);
  const { code, release } = nbbHold();
  await home.cli(['call', 'clojure_evaluate_code', JSON.stringify({ code, background: true })], { cwd: dir });
  await home.cli(['down', dir]);
  await sleep(1300);
  expect(isAlive(pid)).toBe(true);
  release();
  await expect.poll(() => isAlive(pid), SOON).toBe(false);
  expect(existsSync(join(home.dir, 'daemon.sock'))).toBe(false);
});

unixTest('on SIGTERM it removes its own socket and port files, and no others', async () => {
  const [home, ours, taken] = [freshHome(), project(), project()];
  for (const dir of [ours, taken]) await home.cli(['up', dir]);
  write(taken, { [PORT_FILE]: '1' });
  await home.kill('SIGTERM');
  expect([join(home.dir, 'daemon.sock'), join(ours, PORT_FILE), join(taken, PORT_FILE)].map(existsSync)).toEqual([
    false,
    false,
    true,
  ]);
});

unixTest('it cleans up just the same while clients come and go', async () => {
  const [home, dir] = [freshHome(), project()];
  for (let round = 0; round < 3; round++) {
    await home.cli(['up', dir]);
    const visitors = [...Array(20)].map(async () => {
      for (;;) (await greetDaemon(home)).socket.destroy();
    });
    await Promise.all([home.kill('SIGTERM'), Promise.allSettled(visitors)]);
    expect([join(home.dir, 'daemon.sock'), join(dir, PORT_FILE)].filter(existsSync)).toEqual([]);
  }
});

unixTest("a daemon that has lost its socket leaves, and spares its successor's", async () => {
  const home = freshHome();
  await home.cli(['restart']);
  const { pid } = await home.status();
  process.kill(pid, 'SIGSTOP');
  rmSync(join(home.dir, 'daemon.sock'));
  await home.cli(['restart']);
  process.kill(pid, 'SIGCONT');
  await expect.poll(() => isAlive(pid), SOON).toBe(false);
  expect((await home.status()).running).toBe(true);
});

test("a window's settings outlive it and a crash", async () => {
  const [home, dir] = [
    freshHome(),
    project({ '.vscode/settings.json': '{"calva-backseat-driver.enableMcpReplEvaluation": true}' }),
  ];
  await home.cli(['restart']);
  (await openWindow(home, [dir], { enableMcpReplEvaluation: false })).close();
  await home.kill();
  expect((await home.cli(['eval', '1'], { cwd: dir })).stderr).toContain('Evaluation is turned off');
});

test('state of format 1 opens, and a state file that cannot be read is set aside', async () => {
  const [home, dir] = [freshHome(), project()];
  write(home.dir, { 'state.json': JSON.stringify({ format: 1, folders: { [dir]: { up: {}, choice: 'stopped' } } }) });
  await home.cli(['restart']);
  expect((await home.status()).folders).toMatchObject([{ path: dir, up: true, stopped: true, port: null }]);
  expect((await balance(await home.connect(dir))).error).toContain('has stopped the MCP server');
  await home.kill();
  writeFileSync(join(home.dir, 'state.json'), '{"format": 1, "fol');
  expect((await home.cli(['restart'])).code).toBe(0);
  expect(readdirSync(home.dir).filter((name) => name.startsWith('state.json.unreadable'))).toHaveLength(1);
});

unixTest('a deleted folder fails only its own calls', async () => {
  const [home, gone] = [freshHome(), project()];
  const [orphan, other] = [await home.connect(gone), await home.connect(project())];
  rmSync(gone, { recursive: true });
  expect((await balance(orphan)).error).toContain('no longer exists');
  expect((await balance(other)).isError).toBe(false);
});

unixTest('a read-only folder is served, and only writing to it fails', async () => {
  const [home, dir, dist] = [freshHome(), project({ 'a.clj': '(def a 1)' }), otherBuild({})];
  // Root may write anywhere, so then the daemon runs as nobody.
  const user = process.getuid!() === 0 ? { uid: 65534, gid: 65534 } : {};
  for (const path of [dirname(home.dir), dist, join(dir, 'a.clj')]) chmodSync(path, 0o777);
  chmodSync(dir, 0o555);
  onTestFinished(() => chmodSync(dir, 0o755));
  const cli = (...args) => home.cli(args, { cwd: dir, dist, ...user });
  expect(await cli('up')).toMatchObject({ code: 0, stderr: expect.stringContaining('port file could not be written') });
  const edits = [{ type: 'delete', filePath: 'a.clj', name: 'a' }];
  expect((await cli('call', 'clojure_edit_files', JSON.stringify({ edits }))).stdout).toMatch(
    /no file was changed.*EACCES/,
  );
  expect((await cli('call', 'clojure_read_forms', '{"filePath": "a.clj"}')).stdout).toContain('1 def a');
});

test('killing the daemon during edits never leaves half a file', async () => {
  const filler = '(def filler "some text to make the write take a while")\n'.repeat(40_000);
  const [home, dir] = [freshHome(), project({ 'a.clj': `(def a 0)\n${filler}` })];
  const agent = await home.connect(dir);
  for (let round = 0; round < 3; round++) {
    await agent.client.ping();
    const edits = [...Array(30).keys()].map((n) =>
      agent.edit([{ type: 'replace', filePath: 'a.clj', name: 'a', newForm: `(def a ${n})` }]),
    );
    await home.kill();
    await Promise.all(edits);
    expect(contents(dir, 'a.clj').replace(/\d+/, '') === `(def a )\n${filler}`).toBe(true);
  }
});
