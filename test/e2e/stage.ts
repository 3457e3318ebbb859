// The packaged extension in a real editor, with a daemon of its own.
import { join } from 'node:path';
import { Home, ROOT } from '../support/product';
import { type EditorWindow, startEditor } from './rig/editor';
import { until } from './rig/until';

const vsix = join(ROOT, 'calva-bd.vsix');

export type Stage = Awaited<ReturnType<typeof startStage>>;

export async function startStage(options: Parameters<typeof startEditor>[0] = {}) {
  const home = new Home();
  const editor = await startEditor({ ...options, vsix, env: { CALVA_BD_HOME: home.dir } });
  const cleanups: (() => unknown)[] = [];

  const joined = (window: EditorWindow) =>
    until(async () => (await home.status()).windows?.some(({ pid }) => pid === window.pid), 'the window to join');

  async function open(...folders: string[]) {
    const window = await editor.open(folders);
    await joined(window);
    return window;
  }

  /** Ends the REPL together with the stage. */
  async function keep<Repl extends { stop(): unknown }>(starting: Promise<Repl>) {
    const repl = await starting;
    cleanups.push(repl.stop);
    return repl;
  }

  async function stop() {
    // The editor goes first, or its windows would bring the daemon back.
    await editor.stop();
    await home.dispose();
    await Promise.all(cleanups.map((cleanup) => cleanup()));
  }

  return { home, editor, joined, open, keep, stop };
}

export const controlCalva = (window: EditorWindow, name: string, ...args: unknown[]) =>
  window.run((_, rig, [name, args]) => rig.calva[name](...args), [name, args]);

export const connectCalva = (window: EditorWindow, connection: object) => controlCalva(window, 'connect', connection);

export const runCommand = (window: EditorWindow, command: string) =>
  window.run(async (vscode, _, command) => void (await vscode.commands.executeCommand(command)), command);

export const setSetting = (window: EditorWindow, name: string, value: unknown, level = 'Global') =>
  window.run(
    (vscode, _, { name, value, level }) =>
      vscode.workspace.getConfiguration().update(name, value, vscode.ConfigurationTarget[level]),
    { name, value, level },
  );

/** Shows the file, and types `unsaved` at its end. */
export const showFile = (window: EditorWindow, path: string, unsaved = '') =>
  window.run(
    async (vscode, _, { path, unsaved }) => {
      const editor = await vscode.window.showTextDocument(vscode.Uri.file(path), { preview: false });
      const end = editor.document.positionAt(editor.document.getText().length);
      if (unsaved) await editor.edit((edit) => edit.insert(end, unsaved));
    },
    { path, unsaved },
  );

export const bufferOf = (window: EditorWindow, path: string) =>
  window.run((vscode, _, path) => {
    const document = vscode.workspace.textDocuments.find(({ fileName }) => fileName === path);
    return document && { text: document.getText(), dirty: document.isDirty };
  }, path);

/** A Language Model tool's answer, in the shape that an MCP agent of the tests gives. */
export async function callLm(window: EditorWindow, tool: string, input: object = {}) {
  try {
    const { text, images } = await window.invokeTool(tool, input);
    return { ...JSON.parse(text), text, isError: false, images };
  } catch (error: any) {
    if (!error.message.startsWith('{')) throw error;
    return { ...JSON.parse(error.message), text: error.message, isError: true, images: [] };
  }
}

const statusBarItem = (window: EditorWindow) => window.page.locator('.statusbar-item[id="calva-bd.calva-bd.status"]');
export const statusBarText = async (window: EditorWindow) => (await statusBarItem(window).innerText()).trim();
export const statusBarTooltip = (window: EditorWindow) => statusBarItem(window).getAttribute('aria-label');

export const toasts = (window: EditorWindow) => window.page.locator('.notification-list-item-message').allInnerTexts();

/** For `expect.poll`, on a machine that may be busy. */
export const patiently = { timeout: 30_000, interval: 100 };
