import { once } from 'node:events';
import { readdirSync, statSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { challenge, greet } from '../../protocol/transport/handshake';
import { dial } from '../../protocol/transport/ipc';
import { contents, project, ROOT, scratch, write } from '../support/product';
import { rawRelay } from '../support/raw';
import { startNbb } from '../support/repls';
import { freshHome, served, SOON } from '../support/served';
import { openWindow } from '../support/window';

const it = served({ 'a.clj': '(def a 1)' }, startNbb);
const port = () => Number(contents(it.dir, '.calva/mcp-server/port'));
const edits = [{ type: 'delete', filePath: 'a.clj', name: 'a' }];
const CALL = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name: 'clojure_edit_files', arguments: { edits } },
});

/** What the server says before it closes the connection. */
function answerTo(text) {
  let answer = '';
  const socket = connect(port(), '127.0.0.1').on('data', (chunk) => (answer += chunk));
  socket.on('error', () => {}).write(text);
  return new Promise((closed) => socket.on('close', () => closed(answer)));
}

test.each([
  ['a bare tool call', `${CALL}\n`],
  ['an HTTP request', `POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${CALL.length + 1}\r\n\r\n${CALL}\n`],
  ['an endless line', 'x'.repeat(1 << 20)],
  ['silence', ''],
])('%s is closed without an answer', async (_, text) => {
  expect(await answerTo(text)).toBe('');
  expect(contents(it.dir, 'a.clj')).toBe('(def a 1)');
});

test('a wrong proof is closed', async () => {
  const nonce = 'a'.repeat(64);
  expect(await answerTo(`calva-bd ${nonce}\ncalva-bd ${nonce} {"id":"x","name":"x"}\n${CALL}\n`)).toMatch(
    /^(calva-bd \w+ \w+\n)?$/,
  );
  expect(contents(it.dir, 'a.clj')).toBe('(def a 1)');
});

test('the handshake admits only the same secret, folder and port, whatever is done to its lines', () => {
  const [place, caller] = [
    { folder: '/a', port: 1 },
    { id: 'i', name: 'n' },
  ];
  for (const [secret, other] of [
    ['t', place],
    ['s', { ...place, folder: '/b' }],
    ['s', { ...place, port: 2 }],
  ] as const) {
    const relay = greet('s', place, caller);
    expect(relay.answer(challenge(secret, other, relay.greeting)!.line)).toBeUndefined();
  }
  fc.assert(
    fc.property(fc.nat(), fc.string({ unit: 'binary', minLength: 1 }), (at, noise) => {
      const relay = greet('s', place, caller);
      const server = challenge('s', place, relay.greeting)!;
      const answer = relay.answer(server.line)!;
      const spoil = (line) => line.slice(0, at % line.length) + noise + line.slice(at % line.length);
      expect(server.verify(answer)).toEqual(caller);
      expect([
        challenge('s', place, spoil(relay.greeting)),
        relay.answer(spoil(server.line)),
        server.verify(spoil(answer)),
      ]).toEqual([undefined, undefined, undefined]);
    }),
    { seed: 3, numRuns: 500 },
  );
});

test("the daemon's socket needs the secret too", async () => {
  for (const method of ['daemon/stop', 'hello']) {
    const { rpc } = await dial(join(it.home.dir, 'daemon.sock'));
    await expect(rpc.sendRequest(method, { secret: 'guess' })).rejects.toThrow();
  }
  expect((await it.home.status()).running).toBe(true);
});

test('state is private, and the log has no secret, code or output', async () => {
  await it.agent.evaluate('(println "hush") (hush)');
  const paths = readdirSync(it.home.dir, { recursive: true }).map((name) => join(it.home.dir, String(name)));
  expect([it.home.dir, ...paths].filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  expect(contents(it.home.dir, 'daemon.log')).not.toMatch(new RegExp(`hush|${contents(it.home.dir, 'secret')}`));
});

test('a port file is never written through a link', async () => {
  const [outside, linkedDir, linkedFile] = [
    write(scratch(), { precious: 'x' }),
    project(),
    project({ '.calva/mcp-server/.keep': '' }),
  ];
  symlinkSync(outside, join(linkedDir, '.calva'));
  symlinkSync(join(outside, 'precious'), join(linkedFile, '.calva/mcp-server/port'));
  expect((await it.home.cli(['up', linkedDir])).stderr).toContain('through a link');
  await it.home.cli(['up', linkedFile]);
  expect([readdirSync(outside), contents(outside, 'precious')]).toEqual([['precious'], 'x']);
  expect((await (await it.home.connect(linkedDir)).call('clojure_read_forms', { filePath: 'deps.edn' })).isError).toBe(
    false,
  );
});

test('another program on a stale or busy port is not used', async () => {
  let visits = 0;
  const squatter = createServer(() => visits++).listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  onTestFinished(() => void squatter.close());
  const taken = (squatter.address() as any).port;
  const dir = project({
    '.calva/mcp-server/port': `${taken}`,
    '.vscode/settings.json': `{"calva-backseat-driver.mcpSocketServerPort": ${taken}}`,
  });
  for (const args of [['.calva/mcp-server/port'], [`${taken}`]])
    await (await it.home.connect(dir, { args })).client.ping();
  expect([visits, contents(dir, '.calva/mcp-server/port') === `${taken}`]).toEqual([0, false]);
});

test('turning evaluation off in the settings file changes the tool list and refuses each way in', async () => {
  const dir = project({ 'a.clj': '(def a 1)' });
  const agent = await it.home.connect(dir);
  const changed = new Promise((heard) => agent.client.setNotificationHandler(ToolListChangedNotificationSchema, heard));
  write(dir, {
    '.vscode/settings.json': '\uFEFF{\r\n// No.\r\n"calva-backseat-driver.enableMcpReplEvaluation": false,\r\n}',
  });
  await changed;
  const { tools } = await agent.client.listTools();
  const gone = (await it.agent.client.listTools()).tools.filter(
    ({ name }) => !tools.some((tool) => tool.name === name),
  );
  expect(gone.map(({ name }) => name).sort()).toEqual([
    'clojure_evaluate_code',
    'clojure_interrupt',
    'clojure_load_file',
    'clojure_run_tests',
    'clojure_start_repl',
  ]);
  expect(tools.find(({ name }) => name === 'clojure_edit_files')!.inputSchema.properties).not.toHaveProperty('load');
  for (const reply of [
    await agent.evaluate('1'),
    await agent.call('clojure_run_tests'),
    await agent.edit(edits, { load: true }),
  ]) {
    expect(reply.error).toContain('Evaluation is turned off');
  }
  expect(contents(dir, 'a.clj')).toBe('(def a 1)');
});

test("a window's settings also bind subprojects, and its user level binds folders that it never opened", async () => {
  const [home, dir, other, shared] = [freshHome(), project({ 'lib/deps.edn': '{}' }), project(), project()];
  const off = { enableMcpReplEvaluation: false };
  const refusal = async (cwd) => (await home.cli(['eval', '1'], { cwd })).stderr;
  const agent = await home.connect(other);
  const readShared = () => agent.call('clojure_read_forms', { filePath: join(shared, 'deps.edn') });
  (await openWindow(home, [dir], off)).close();
  expect(await refusal(join(dir, 'lib'))).toContain('turned off');
  expect([await refusal(other), (await readShared()).error]).toEqual([
    expect.stringContaining('No REPL'),
    expect.stringContaining('outside'),
  ]);
  (await openWindow(home, [], {}, { ...off, 'editor.additionalRoots': [shared] })).close();
  expect((await readShared()).isError).toBe(false);
  await home.kill();
  expect(await refusal(other)).toContain('turned off');
});

test('the limits refuse under a memory cap, and the connection goes on', async () => {
  const home = freshHome({ NODE_OPTIONS: '--max-old-space-size=128' });
  const agent = await home.connect(project());
  expect((await agent.call('clojure_balance_brackets', { text: '('.repeat(5_000_000) })).error).toContain('10,000');
  await expect(agent.call('clojure_balance_brackets', { text: 'x'.repeat(33 << 20) })).rejects.toThrow(
    'limit of 32 MB',
  );
  expect((await agent.call('clojure_balance_brackets', { text: '1' })).isError).toBe(false);
});

test('a client that stops reading holds up nobody, in bounded memory, and loses nothing', async () => {
  const [home, dir] = [freshHome(), project()];
  const other = await home.connect(dir);
  const before = (await home.status()).memoryBytes;
  const deaf = rawRelay(home, dir);
  for (let id = 0; id < 20_000; id++) deaf.send({ id, method: 'tools/list' });
  await expect.poll(async () => (await home.status()).folders[0].clients.length, SOON).toBe(2);
  expect((await other.call('clojure_balance_brackets', { text: '1' })).isError).toBe(false);
  expect((await home.status()).memoryBytes - before).toBeLessThan(100e6);
  const ids = new Set();
  while (ids.size < 20_000) ids.add((await deaf.next()).id);
}, 60_000);

test('node-ipc is the one release that was read and found clean', () => {
  expect(JSON.parse(contents(ROOT, 'package.json')).devDependencies['node-ipc']).toBe('12.0.0');
  expect(JSON.parse(contents(ROOT, 'package-lock.json')).packages['node_modules/node-ipc'].integrity).toBe(
    'sha512-QHJ2gAJiqA3cM7cQiRjLsfCOBRB0TwQ6axYD4FSllQWipEbP6i7Se1dP8EzPKk5J1nCe27W69eqPmCoKyQ61Vg==',
  );
});
