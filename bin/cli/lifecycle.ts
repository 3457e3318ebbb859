// up, down, stop and restart.
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { DAEMON_BUNDLES, installBundles, RELAY_BUNDLE } from '../../protocol/client/bundles';
import { connectDaemon, findDaemon } from '../../protocol/client/connect';
import { inline } from '../../protocol/client/printable';
import { callOffStarts } from '../../protocol/client/start';
import { Failure } from '../../protocol/failure';
import { Down, type NbbProgram, Status, Stop, Up } from '../../protocol/messages/daemon';
import { realPath } from '../../protocol/platform/files';
import { PORT_FILE, projectAround } from '../../protocol/platform/paths';
import { before } from '../../protocol/platform/time';
import { print, say } from './terminal';

const STOP_MS = 10_000;

export const folderFor = (dir: string | undefined): string =>
  realPath(dir === undefined ? (projectAround(process.cwd()) ?? process.cwd()) : resolve(dir));

function nbbProgram(folder: string): NbbProgram {
  for (const from of [__filename, join(folder, 'package.json')]) {
    try {
      return { node: process.execPath, script: join(dirname(createRequire(from).resolve('nbb')), 'cli.js') };
    } catch {
      // Try the project's own.
    }
  }
  throw new Failure(
    'nbb was not found: it comes with the npm package of calva-bd, but not with the extension.',
    'Install that package, or run `npm install nbb` in the project.',
  );
}

export async function up(dir: string | undefined, options: { nbb?: boolean }): Promise<number> {
  const wanted = folderFor(dir);
  const nbb = options.nbb ? nbbProgram(wanted) : undefined;
  const { folder, port, problem } = await (await connectDaemon()).rpc.sendRequest(Up, { folder: wanted, nbb });
  const entry = { command: 'node', args: [join(__dirname, RELAY_BUNDLE), join(folder, PORT_FILE)] };
  print(`Serving ${inline(folder)} on port ${port}${nbb ? ', with an nbb REPL' : ''}.`);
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
