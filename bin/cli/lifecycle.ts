// up, down, stop and restart.
import { join, resolve } from 'node:path';
import { DAEMON_BUNDLES, installBundles, RELAY_BUNDLE } from '../../protocol/client/bundles';
import { connectDaemon, findDaemon } from '../../protocol/client/connect';
import { inline } from '../../protocol/client/printable';
import { callOffStarts } from '../../protocol/client/start';
import { Failure } from '../../protocol/failure';
import { Down, type ReplKind, Status, Stop, Up } from '../../protocol/messages/daemon';
import { realPath } from '../../protocol/platform/files';
import { PORT_FILE, projectAround } from '../../protocol/platform/paths';
import { before } from '../../protocol/platform/time';
import { callTool } from './call';
import { print, say, UsageError } from './terminal';

const STOP_MS = 10_000;

export const folderFor = (dir: string | undefined): string =>
  realPath(dir === undefined ? (projectAround(process.cwd()) ?? process.cwd()) : resolve(dir));

interface UpOptions {
  repl?: ReplKind | true;
  aliases?: string[];
  openPort?: boolean;
}

interface StartReply extends Partial<
  Record<'status' | 'session-key' | 'command' | 'output' | 'error' | 'remedy', string>
> {
  port?: number;
}

async function startRepl(folder: string, { repl, aliases, openPort }: UpOptions): Promise<void> {
  const input = { kind: repl === true ? undefined : repl, aliases, openPort };
  let shown = '';
  const onProgress = (line: string): void => void (line !== shown && say((shown = line)));
  let reply: StartReply;
  do {
    const { text } = await callTool('clojure_start_repl', input, { place: { cwd: folder, folder }, onProgress });
    reply = JSON.parse(text) as StartReply;
  } while (reply.status === 'starting');
  if (reply.output) say(reply.output);
  if (reply.error) throw new Failure(reply.error, reply.remedy);
  const how = reply.command
    ? `runs${reply.port ? ` on port ${reply.port}` : ''}: ${reply.command}`
    : 'is already running.';
  print(inline(`The REPL ${reply['session-key']} ${how}`));
}

export async function up(dir: string | undefined, options: UpOptions): Promise<number> {
  if (!options.repl && (options.aliases || options.openPort))
    throw new UsageError('--aliases and --open-port need --repl.');
  const { folder, port, problem } = await (await connectDaemon()).rpc.sendRequest(Up, { folder: folderFor(dir) });
  const entry = { command: 'node', args: [join(__dirname, RELAY_BUNDLE), join(folder, PORT_FILE)] };
  print(`Serving ${inline(folder)} on port ${port}.`);
  if (options.repl) await startRepl(folder, options);
  print('Connect a client with `calva-bd setup CLIENT`, or give it this MCP server:');
  print(`  ${inline(JSON.stringify(entry))}`);
  if (problem) say(problem);
  return 0;
}

export async function down(dir: string | undefined): Promise<number> {
  const folder = folderFor(dir);
  const daemon = await connectDaemon();
  await daemon.rpc.sendRequest(Down, { folder });
  say(`${folder} is now served only while a window or client uses it.`);
  return 0;
}

/** Whether there was a daemon to end. */
async function end(restart: boolean): Promise<boolean> {
  const daemon = await findDaemon();
  if (!daemon) return false;
  daemon.rpc.sendRequest(Stop, { restart }).catch(() => undefined);
  await before(STOP_MS, daemon.closed, () => new Failure('The daemon did not stop.', `End process ${daemon.pid}.`));
  return true;
}

export async function stop(): Promise<number> {
  const wasStarting = callOffStarts();
  say((await end(false)) || wasStarting ? 'The daemon has stopped.' : 'The daemon was not running.');
  return 0;
}

export async function restart(): Promise<number> {
  installBundles(DAEMON_BUNDLES);
  await end(true);
  const { pid } = await (await connectDaemon()).rpc.sendRequest(Status, {});
  say(`The daemon runs as process ${pid}.`);
  return 0;
}
