import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { chromium } from 'playwright-core';
import { has, onPath } from '../../support/needs';
import { bundleExtension, writeEmptyExtension } from './bundle';
import { findCodeServer, startCodeServer } from './code-server';
import { listenForHosts } from './hosts';
import { EditorWindow } from './window';

export type { EditorWindow };

interface Options {
  vsix?: string;
  env?: Record<string, string>;
  settings?: object;
  calva?: boolean;
  /** Gives extensions a `vscode.cursor.mcp` that records into `rig.cursorCalls`. */
  cursor?: boolean;
  /** The ids of extensions that only need to be installed. */
  others?: string[];
}

export const hasEditor = () => has(findCodeServer() && onPath('chromium'), 'code-server and chromium');

function writeWorkspace(scratch: string, folders: string[]) {
  const file = join(mkdtempSync(join(scratch, 'workspace-')), `${basename(folders[0])}.code-workspace`);
  writeFileSync(file, JSON.stringify({ folders: folders.map((path) => ({ path })) }));
  return file;
}

export async function startEditor({ vsix, env, settings, calva = true, cursor = false, others = [] }: Options = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'rig-')));
  const cleanups: (() => unknown)[] = [() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })];
  async function stop() {
    while (cleanups.length > 0) await cleanups.pop()!();
  }

  try {
    const [home, extensions, socket] = ['home', 'extensions', 'driver.sock'].map((name) => join(scratch, name));
    mkdirSync(home);
    for (const name of calva ? ['driver', 'calva'] : ['driver']) await bundleExtension(name, join(extensions, name));
    for (const id of others) writeEmptyExtension(id, join(extensions, id));
    const { hosts, close } = await listenForHosts(socket);
    cleanups.push(close);

    const rigEnv = { RIG_SOCKET: socket, RIG_CURSOR: cursor ? '1' : '' };
    const server = await startCodeServer({ scratch, home, extensions, vsix, settings, env: { ...env, ...rigEnv } });
    cleanups.push(server.stop);

    const browser = await chromium.launch({
      executablePath: onPath('chromium'),
      args: ['--disable-gpu', '--disable-quic'],
    });
    cleanups.push(() => browser.close());
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      locale: 'en-US',
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const windows = new Set<EditorWindow>();

    /** Several folders make a multi-root workspace, and none an empty window. */
    async function open(paths: string[]) {
      const folders = paths.map((path) => resolve(path));
      const workspace = folders.length > 1 ? writeWorkspace(scratch, folders) : (folders[0] ?? '');
      if (hosts.has(workspace)) throw new Error(`A window is already open on '${workspace}'.`);
      const query = new URLSearchParams({ [['ew', 'folder'][folders.length] ?? 'workspace']: workspace || 'true' });
      const page = await context.newPage();
      // With unsaved text the workbench asks before it unloads.
      page.on('dialog', (dialog) => dialog.accept());
      const window = new EditorWindow(page, () => hosts.get(workspace), windows);
      await window.load(`${server.url}?${query}`);
      return window;
    }

    return { home, open, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
