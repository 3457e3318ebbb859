import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { onPath } from '../../support/needs';
import { until } from './until';

const cached = resolve(import.meta.dirname, '../../../.cache/code-server/bin/code-server');
export const findCodeServer = () => onPath('code-server') ?? (existsSync(cached) ? cached : undefined);

const quietSettings = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.reduceMotion': 'on',
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'editor.cursorBlinking': 'solid',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'git.enabled': false,
  // Otherwise each port that an extension opens may raise a toast.
  'remote.autoForwardPorts': false,
  // In a browser the default is to save after a second, which would leave no buffer dirty.
  'files.autoSave': 'off',
};

function environment(program: string, home: string, extra) {
  // These would lead code-server to the developer's own editor and configuration.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(VSCODE_|XDG_|CODE_SERVER_|PORT$)/.test(name));
  return {
    ...Object.fromEntries(inherited),
    // conda-forge's launcher runs whichever `node` comes first, and needs the one beside it.
    PATH: dirname(program) + delimiter + process.env.PATH,
    HOME: home,
    // A killed extension host leaves its socket here, or else in the shared temporary folder.
    XDG_RUNTIME_DIR: home,
    EXTENSIONS_GALLERY: '{}',
    // Stops VS Code from laying a login shell's environment over this one.
    VSCODE_CLI: '1',
    ...extra,
  };
}

export async function startCodeServer({ scratch, home, extensions, vsix, env, settings }) {
  const program = realpathSync(findCodeServer()!);
  const data = join(scratch, 'data');
  mkdirSync(join(data, 'User'), { recursive: true });
  writeFileSync(join(data, 'User/settings.json'), JSON.stringify({ ...quietSettings, ...settings }, null, 2));
  const folders = ['--user-data-dir', data, '--extensions-dir', extensions];
  const options = { cwd: scratch, env: environment(program, home, env) };
  if (vsix) await promisify(execFile)(program, [...folders, '--install-extension', resolve(vsix)], options);

  const flags = [
    '--auth=none',
    '--bind-addr=127.0.0.1:0',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-workspace-trust',
    '--disable-proxy',
    '--ignore-last-opened',
    // These two end an extension host, and the server, that lost their browser without a goodbye.
    '--reconnection-grace-time=10',
    '--idle-timeout-seconds=300',
  ];
  // A process group of its own lets one signal end the launcher, the server and the extension hosts.
  const child = spawn(program, [...folders, ...flags], { ...options, detached: true, stdio: 'pipe' });
  const exited = once(child, 'exit');
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const kill = () => isRunning() && process.kill(-child.pid!, 'SIGKILL');
  process.once('exit', kill);
  async function stop() {
    process.off('exit', kill);
    kill();
    await exited;
  }

  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk));
  const findUrl = () => /listening on (http:\S+)\s/.exec(printed)?.[1];
  try {
    await until(() => findUrl() || !isRunning(), 'code-server to listen');
    if (!isRunning()) throw new Error(`code-server ended: ${printed}`);
  } catch (error) {
    await stop();
    throw error;
  }
  return { url: findUrl()!, stop };
}
