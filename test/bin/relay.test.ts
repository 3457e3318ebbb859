import { once } from 'node:events';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { contents, DIST, project, RELAY, ROOT, run, scratch, write } from '../support/product';
import { rawRelay } from '../support/raw';
import { freshHome, served } from '../support/served';

const it = served({
  'src/a.clj': '(def here 1)',
  'lib/deps.edn': '{}',
  'tree/.git': 'gitdir: elsewhere',
  'tree/src/b.clj': '',
});
const portOf = (dir) => contents(dir, '.calva/mcp-server/port');
const toolCount = async () => (await it.agent.client.listTools()).tools.length;
const folderOf = async (agent) => /for (\S+)\./.exec((await agent.evaluate('1')).error)![1];

describe('finding the folder', () => {
  test('in every argument form', async () => {
    const portFile = join(it.dir, '.calva/mcp-server/port');
    for (const [cwd, options] of [
      [join(it.dir, 'src'), {}],
      [it.dir, { args: ['.calva/mcp-server/port', '127.0.0.1'] }],
      ['/', { args: [portFile] }],
      ['/', { args: [portOf(it.dir)] }],
      [it.dir, { args: ['/nowhere/port-files/window.port', '--min-log-level=debug'] }],
      [it.dir, { relay: ['-e', `require(${JSON.stringify(RELAY)})`, 'calva-mcp-server.js'] }],
      ['/', { relay: [join(DIST, 'calva-bd.js'), 'mcp', it.dir] }],
      ['/', {}],
    ] as const) {
      expect(await folderOf(await it.home.connect(cwd, options))).toBe(it.dir);
    }
  });

  test('a subproject belongs to an open folder, but a worktree is its own project', async () => {
    const home = freshHome();
    expect(await folderOf(await home.connect(join(it.dir, 'lib')))).toBe(join(it.dir, 'lib'));
    await home.cli(['up', it.dir]);
    expect(await folderOf(await home.connect(join(it.dir, 'lib')))).toBe(it.dir);
    expect(await folderOf(await home.connect(join(it.dir, 'tree/src')))).toBe(join(it.dir, 'tree'));
  });

  test('doubt is refused, with the choices', async () => {
    const [user, one, two] = [write(scratch(), { 'deps.edn': '{}' }), project(), project()];
    const home = freshHome({ HOME: user });
    for (const dir of [one, two]) await home.cli(['up', dir]);
    expect((await (await home.connect(user)).evaluate('1')).remedy).toContain(`${one}, ${two}`);
    expect((await (await home.connect(two, { args: [portOf(one)] })).evaluate('1')).error).toContain(
      `serves ${one}, but this client runs in ${two}`,
    );
    expect(await run(process.execPath, [RELAY, '1664', 'example.com'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('loopback'),
    });
  });
});

describe('bad input', () => {
  test('broken JSON is answered, and the connection goes on', async () => {
    const relay = rawRelay(it.home, it.dir);
    expect(await relay.ask('{"id": 1,')).toMatchObject({ id: null, error: { code: -32700 } });
    expect(await relay.ask({ id: 2, method: 7 })).toMatchObject({ id: 2, error: { code: -32600 } });
    const params = {
      protocolVersion: '2024-11-05',
      capabilities: { novel: { a: 1 } },
      clientInfo: { name: 'x', version: '1' },
    };
    expect((await relay.ask({ id: 3, method: 'initialize', params })).result.instructions).toContain('REPL');
  });

  test('a client that closes its end still gets its answer', async () => {
    const relay = rawRelay(it.home, it.dir);
    relay.child.stdin.end('{"jsonrpc":"2.0","id":1,"method":"ping"}');
    expect(await Promise.all([relay.next(), once(relay.child, 'exit')])).toEqual([
      { jsonrpc: '2.0', id: 1, result: {} },
      [0, null],
    ]);
  });

  test.each([
    ['clojure_read_forms', {}, 'filePath is missing'],
    ['clojure_read_forms', { filePath: 7 }, 'expected string'],
    ['clojure_read_forms', { filePath: 'gone.clj', names: null }, 'gone.clj does not exist'],
    [
      'clojure_edit_files',
      { edits: [{ type: 'delete', filePath: 'src/a.clj', name: 'here' }], dry_run: true },
      'dry_run is not an argument',
    ],
    ['clojure_editor_context', {}, 'No editor window'],
  ])('%s %j names the cause and a next step', async (tool, input, error) => {
    expect(await it.agent.call(tool, input)).toMatchObject({
      isError: true,
      error: expect.stringContaining(error),
      remedy: expect.any(String),
    });
  });
});

describe('clients', () => {
  test('the tool list is small, and its schemas are plain', async () => {
    const { tools } = await it.agent.client.listTools();
    expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThanOrEqual(12_000);
    const check = (schema) => {
      expect(schema.type).toBeTypeOf('string');
      if (schema.type === 'array') check(schema.items);
      Object.values(schema.properties ?? {}).forEach(check);
    };
    for (const { inputSchema } of tools) {
      expect(Object.keys(inputSchema).filter((key) => !['type', 'properties', 'required'].includes(key))).toEqual([]);
      check(inputSchema);
    }
  });

  test('skills are resources', async () => {
    const { resources } = await it.agent.client.listResources();
    expect(resources.map(({ uri }) => uri)).toEqual([
      'skill://backseat-driver/SKILL.md',
      'skill://editing-clojure-files/SKILL.md',
    ]);
    expect(((await it.agent.client.readResource(resources[1])).contents[0] as any).text).toContain(
      '# Editing Clojure files',
    );
    const index: any = (await it.agent.client.readResource({ uri: 'skill://index.json' })).contents[0];
    expect(JSON.parse(index.text).skills.map(({ url }) => url)).toEqual(resources.map(({ uri }) => uri));
  });

  test("the SDK's second generation lists and calls", async () => {
    const client = new Client({ name: 'v2', version: '1' }, { versionNegotiation: { mode: 'auto' } });
    onTestFinished(() => client.close());
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [RELAY], cwd: it.dir, env: it.home.env }),
    );
    expect((await client.listTools()).tools).toHaveLength(await toolCount());
    const { content } = await client.callTool({ name: 'clojure_read_forms', arguments: { filePath: 'src/a.clj' } });
    expect((content[0] as any).text).toContain('1 def here');
  });

  test("the Inspector's CLI lists and calls", async () => {
    const cli = join(ROOT, 'node_modules/@modelcontextprotocol/inspector-cli/build');
    const inspect = (...args) =>
      run(
        process.execPath,
        [join(cli, 'index.js'), process.execPath, RELAY, join(it.dir, '.calva/mcp-server/port'), '--method', ...args],
        {
          cwd: cli,
          env: it.home.env,
        },
      );
    expect(JSON.parse((await inspect('tools/list')).stdout).tools).toHaveLength(await toolCount());
    const called = await inspect('tools/call', '--tool-name', 'clojure_read_forms', '--tool-arg', 'filePath=src/a.clj');
    expect(called.stdout).toContain('1 def here');
  });
});
