// Checks each link from client to REPL, and stops at the first that is broken. It starts and changes nothing.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { bundleBuild, RELAY_BUNDLE } from '../../protocol/client/bundles';
import { findDaemon, requireCompatible } from '../../protocol/client/connect';
import { inline } from '../../protocol/client/printable';
import { Failure, messageOf } from '../../protocol/failure';
import { type DaemonStatus, type FolderStatus, Status } from '../../protocol/messages/daemon';
import { readIfPresent, realPath } from '../../protocol/platform/files';
import { home, PORT_FILE, projectAround } from '../../protocol/platform/paths';
import { dialFolder } from '../relay/folder-socket';
import { colors, print } from './terminal';

const UP = 'Run `calva-bd up` in the project, or open it in VS Code. A client also starts it.';

const pass = (finding: string): void => print(`${colors.green('ok')}    ${inline(finding)}`);

function checkRelay(): void {
  const path = join(home(), RELAY_BUNDLE);
  const build = bundleBuild(path);
  if (!build && existsSync(path)) {
    throw new Failure(
      `${path} is the original extension's relay, which cannot connect to this daemon.`,
      'Uninstall the original Calva Backseat Driver, then run `calva-bd setup CLIENT`.',
    );
  }
  pass(
    build
      ? `Relay ${build.version} is installed in ${home()}.`
      : 'No relay is installed yet; `calva-bd setup` does that.',
  );
}

async function checkServer(path: string, folder: FolderStatus | undefined): Promise<FolderStatus> {
  const written = readIfPresent(join(path, PORT_FILE))?.trim();
  if (written !== undefined && written !== String(folder?.port)) {
    const truth = folder?.port ? `the server is on ${folder.port}` : 'no server of this daemon listens for this folder';
    throw new Failure(
      `${PORT_FILE} is stale: it says ${written.slice(0, 20)}, but ${truth}.`,
      'Delete it, and run `calva-bd up`.',
    );
  }
  if (!folder) throw new Failure(`${path} is not served.`, UP);
  if (folder.stopped)
    throw new Failure('Its MCP server was stopped by the user.', 'Run `calva-bd up`, or "Start MCP Server".');
  if (folder.problem && !folder.port)
    throw new Failure(`Its MCP server could not start: ${folder.problem}`, 'Remove that cause.');
  if (folder.port)
    (
      await dialFolder({ folder: path, port: folder.port }, { id: 'doctor', name: 'doctor' }, () => undefined)
    ).destroy();
  pass(folder.port ? `${path} is served on port ${folder.port}.` : `${path} is served as soon as a client asks.`);
  return folder;
}

function checkRepl({ windows }: DaemonStatus, folder: FolderStatus): void {
  const holders = windows.filter(({ folders }) => folders.includes(folder.path));
  const calva = holders.find((window) => window.calva)?.calva;
  const direct = 'start an nREPL server that writes .nrepl-port, or run `calva-bd up --repl`.';
  if (folder.repls.length > 0)
    return pass(`REPL: ${folder.repls.map((repl) => `${repl.replSessionKey} through ${repl.route}`).join(', ')}.`);
  const problems = folder.replProblems.map((problem) => ` ${problem}`).join('');
  if (holders.length > 0 && !calva) {
    throw new Failure(
      `Calva is not active in the folder's window, and no other REPL was found.${problems}`,
      `Install and connect Calva, ${direct}`,
    );
  }
  throw new Failure(
    `No REPL is connected.${problems}`,
    calva ? `Jack in or connect with Calva, ${direct}` : `Connect Calva, ${direct}`,
  );
}

export async function doctor(): Promise<number> {
  try {
    checkRelay();
    const daemon = await findDaemon();
    if (!daemon) {
      const left = existsSync(join(projectAround(process.cwd()) ?? '.', PORT_FILE))
        ? ` The port file ${PORT_FILE} is stale.`
        : '';
      throw new Failure(`The daemon is not running.${left}`, UP);
    }
    const status = await requireCompatible(daemon).rpc.sendRequest(Status, {});
    pass(`Daemon ${status.version} runs as process ${status.pid}.`);
    const opened = [
      ...status.windows.flatMap(({ folders }) => folders),
      ...status.folders.filter(({ up }) => up).map(({ path }) => path),
    ];
    const path = projectAround(process.cwd(), opened) ?? realPath(process.cwd());
    const folder = await checkServer(
      path,
      status.folders.find((other) => other.path === path),
    );
    if (!folder.evaluation) {
      throw new Failure(
        'Evaluation is turned off.',
        'Remove calva-backseat-driver.enableMcpReplEvaluation: false from the user, workspace and folder settings. ' +
          'If a window had it off, open the folder in VS Code once more.',
      );
    }
    pass('Evaluation is on.');
    checkRepl(status, folder);
    return 0;
  } catch (error) {
    print(`${colors.red('fail')}  ${inline(messageOf(error))}`);
    if (error instanceof Failure && error.remedy) print(`fix   ${inline(error.remedy)}`);
    return 1;
  }
}
