// The built product, as users run it: real processes under a scratch CALVA_BD_HOME.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

export const ROOT = resolve(import.meta.dirname, '../..');
export const DIST = join(ROOT, 'dist');
export const RELAY = join(DIST, 'calva-mcp-server.js');

const scratches: string[] = [];

export function scratch() {
  scratches.push(realpathSync(mkdtempSync(join(tmpdir(), 'bd-'))));
  return scratches.at(-1)!;
}

export function removeScratches() {
  for (const dir of scratches.splice(0)) rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
}

export function write(dir, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return dir;
}

export const project = (files = {}) => write(scratch(), { 'deps.edn': '{:paths ["src" "test"]}\n', ...files });
export const contents = (dir, name) => readFileSync(join(dir, name), 'utf8');

export function isAlive(pid) {
  try {
    // An orphan that nobody has reaped yet still takes signals.
    return process.kill(pid, 0) && (process.platform !== 'linux' || !/\) Z /.test(contents('/proc', `${pid}/stat`)));
  } catch {
    return false;
  }
}

export function run(command, args, { input = '', ...options }: any = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((done) => {
    const child = execFile(command, args, { maxBuffer: 1e8, ...options }, (error: any, stdout: any, stderr: any) =>
      done({ code: error ? (error.code ?? -1) : 0, stdout, stderr }),
    );
    child.stdin!.on('error', () => {}).end(input);
  });
}

export function parseResult({ content, isError }: any) {
  const [{ text }, ...images] = content;
  const parsed = text.startsWith(';;') ? {} : JSON.parse(text);
  return { ...(parsed?.constructor === Object ? parsed : { value: parsed }), text, isError: Boolean(isError), images };
}

export type Agent = Awaited<ReturnType<Home['connect']>>;

export class Home {
  readonly env: Record<string, string>;
  private readonly clients: Client[] = [];

  constructor(
    env = {},
    readonly dir = join(scratch(), 'home'),
  ) {
    this.env = { ...(process.env as Record<string, string>), CALVA_BD_HOME: dir, ...env };
  }

  cli(args: string[], { dist = DIST, env = {}, ...options }: any = {}) {
    return run(process.execPath, [join(dist, 'calva-bd.js'), ...args], { env: { ...this.env, ...env }, ...options });
  }

  async status() {
    return JSON.parse((await this.cli(['status', '--json'])).stdout);
  }

  async connect(
    cwd,
    { args = [], name = 'test-agent', relay = [RELAY], env = {}, node = process.execPath, roots }: any = {},
  ) {
    const client = new Client({ name, version: '1' }, roots && { capabilities: { roots: { listChanged: true } } });
    if (roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots.map((uri) => ({ uri })) }));
    this.clients.push(client);
    const command = { command: node, args: [...relay, ...args], cwd, env: { ...this.env, ...env } };
    await client.connect(new StdioClientTransport({ ...command, stderr: 'ignore' }));
    const call = async (tool, input = {}, options?) =>
      parseResult(await client.callTool({ name: tool, arguments: input }, undefined, options));
    return {
      client,
      call,
      evaluate: (code, input = {}) => call('clojure_evaluate_code', { code, ...input }),
      edit: (edits, input = {}) => call('clojure_edit_files', { edits, ...input }),
      close: () => client.close(),
    };
  }

  /** Ends the daemon as a crash would. */
  async kill(signal = 'SIGKILL') {
    const { pid } = await this.status();
    process.kill(pid, signal);
    while (isAlive(pid)) await sleep(10);
    return pid;
  }

  async dispose() {
    await Promise.all(this.clients.splice(0).map((client) => client.close()));
    await this.cli(['stop']);
  }
}
