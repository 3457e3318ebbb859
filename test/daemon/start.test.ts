// The daemon is nobody's: not its starter's, not that of the Node that a client finds, not an impostor's.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import treeKill from 'tree-kill';
import { describe, expect, onTestFinished, test } from 'vitest';
import { socketPath } from '../../protocol/transport/address';
import { listen } from '../../protocol/transport/ipc';
import { has } from '../support/needs';
import { contents, DIST, isAlive, project, ROOT, run, scratch, write } from '../support/product';
import { otherBuild, rawRelay } from '../support/raw';
import { freshHome, SOON } from '../support/served';

const IS_WINDOWS = process.platform === 'win32';
const balance = (agent) => agent.call('clojure_balance_brackets', { text: '1' });

// Wine's taskkill cannot end a tree.
test.skipIf(IS_WINDOWS)("it outlives a kill of its starter's whole process tree", async () => {
  const home = freshHome();
  const relay = rawRelay(home, project());
  await relay.ask({ id: 1, method: 'ping' });
  const { pid } = await home.status();
  await new Promise((killed) => treeKill(relay.child.pid!, 'SIGKILL', killed));
  await expect.poll(() => isAlive(relay.child.pid), SOON).toBe(false);
  expect((await home.status()).pid).toBe(pid);
});

test('`stop` calls off a daemon that is starting, and its starter does not try again', async () => {
  const home = freshHome();
  const unlock = await lock(join(write(home.dir, { keep: '' }), 'start'), { realpath: false, update: 1000 });
  const starting = home.cli(['up', project()]);
  const tickets = join(home.dir, 'starting');
  await expect.poll(() => existsSync(tickets) && readdirSync(tickets).length, SOON).toBe(1);
  expect((await home.cli(['stop'])).stderr).toContain('has stopped');
  await unlock();
  expect(await starting).toMatchObject({ code: 1, stderr: expect.stringContaining('was stopped') });
  expect(await home.status()).toEqual({ running: false });
});

test('a newer build also updates the relay that clients start', async () => {
  const home = freshHome();
  await home.cli(['setup', 'claude-code'], { cwd: project() });
  await home.cli(['restart'], { dist: otherBuild({ version: '99.0.0' }) });
  expect(contents(home.dir, 'calva-mcp-server.js').slice(0, 200)).toContain('99.0.0');
});

test('it starts below a package.json that declares modules', async () => {
  const home = freshHome({}, join(write(scratch(), { 'package.json': '{"type": "module"}' }), 'home'));
  await home.cli(['setup', 'claude-code'], { cwd: project() });
  const agent = await home.connect(project(), { relay: [join(home.dir, 'calva-mcp-server.js')] });
  expect((await balance(agent)).isError).toBe(false);
});

test('it starts from its code cache, and over a damaged one', async () => {
  const home = freshHome();
  for (let start = 0; start < 2; start++) expect((await home.cli(['restart'])).code).toBe(0);
  await home.kill();
  const [label] = contents(home.dir, 'daemon.cache').split('\n');
  write(home.dir, { 'daemon.cache': `${label}\nnot code` });
  expect((await balance(await home.connect(project()))).isError).toBe(false);
});

test('one that cannot start says where the cause is, in the tool list and to a call', async () => {
  const home = freshHome();
  const stamp = contents(DIST, 'daemon.js').split('\n').slice(0, 3).join('\n');
  write(home.dir, { 'daemon-core.js': `${stamp}\nthrow new Error('broken');` });
  const agent = await home.connect(project());
  expect((await agent.client.listTools()).tools[0].description).toContain('did not start');
  expect((await balance(agent)).remedy).toContain('daemon.log');
  expect(contents(home.dir, 'daemon.log')).toContain('broken');
});

test('the secret is not sent to a program that cannot prove that it knows it', async () => {
  const home = freshHome();
  write(home.dir, { secret: '1.hush' });
  const heard: unknown[] = [];
  await listen(socketPath(home.dir), ({ rpc }) =>
    rpc.onRequest((method, params) => (heard.push(method, params), { proof: 'guess' })),
  );
  expect((await home.cli(['up', project()])).stderr).toContain('Another program listens');
  expect(heard).toEqual(['challenge', { nonce: expect.not.stringContaining('hush') }]);
});

test('one whose secret is deleted leaves', async () => {
  const home = freshHome();
  await home.cli(['restart']);
  const { pid } = await home.status();
  rmSync(join(home.dir, 'secret'));
  await expect.poll(() => isAlive(pid), SOON).toBe(false);
});

test.skipIf(IS_WINDOWS)(
  'a call to a frozen daemon fails and names the process; the client goes on when it thaws',
  async () => {
    const home = freshHome();
    const agent = await home.connect(project());
    const { pid } = await home.status();
    process.kill(pid, 'SIGSTOP');
    const thaw = () => void process.kill(pid, 'SIGCONT');
    onTestFinished(thaw);
    expect(await balance(agent)).toMatchObject({
      error: expect.stringMatching(/stopped answering.*may have run/),
      remedy: expect.stringContaining(`process ${pid}`),
    });
    thaw();
    expect((await balance(agent)).isError).toBe(false);
  },
  60_000,
);

const node = join(ROOT, '.cache/old-node/bin/node');

describe.runIf(!IS_WINDOWS && has(existsSync(node), 'Node 12 in .cache/old-node'))('on a Node that is too old', () => {
  test('the client connects and is told, and no daemon runs', async () => {
    const home = freshHome();
    const agent = await home.connect(project(), { node });
    expect((await agent.client.listTools()).tools[0].description).toContain('needs Node 20');
    expect((await balance(agent)).error).toContain('node is 12.');
    expect((await run(node, [join(DIST, 'daemon.js')], { env: home.env })).stderr).toContain('needs Node 20');
    expect(await home.status()).toEqual({ running: false });
  });

  test('the Node that ran setup takes over', async () => {
    const [home, dir] = [freshHome(), project({ 'a.clj': '(def a 1)' })];
    await home.cli(['setup', 'claude-code'], { cwd: dir });
    const relay = JSON.parse(contents(dir, '.mcp.json')).mcpServers['backseat-driver'].args;
    await (await home.connect(dir, { node, relay })).edit([{ type: 'append', filePath: 'a.clj', code: '(def b 2)' }]);
    expect(contents(dir, 'a.clj')).toContain('(def b 2)');
  });
});
