import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { parse } from 'jsonc-parser';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { project, RELAY, write } from '../support/product';
import { startNbb } from '../support/repls';
import { type EditorWindow, hasEditor } from './rig/editor';
import { bufferOf, callLm, patiently, runCommand, setSetting, showFile } from './stage';
import { type Stage, startStage, statusBarText, statusBarTooltip, toasts } from './stage';

const files = {
  'src/core.clj': '(def a 1)\n',
  '.eca/config.json': '{\n  // Mine.\n  "mcpServers": { "other": { "command": "other" } }\n}\n',
};

describe.runIf(hasEditor())('a window with Cursor and ECA, and without Calva', () => {
  let stage: Stage, window: EditorWindow, dir;

  const command = (name: string) => runCommand(window, `calva-backseat-driver.${name}`);
  const cursorCalls = () => window.run((_, rig) => rig.cursorCalls);
  const portFile = () => join(dir, '.calva/mcp-server/port');

  /** Runs a configuration entry as a client would, and asks which project it reaches. */
  async function projectBehind({ command, args, env }, cwd: string) {
    const client = new Client({ name: 'configured', version: '1' });
    await client.connect(new StdioClientTransport({ command, args, cwd, env: env ?? stage.home.env }));
    const { content }: any = await client.callTool({ name: 'clojure_list_sessions', arguments: {} });
    await client.close();
    return JSON.parse(content[0].text).sessions[0].projectRoot;
  }

  async function paletteOffers() {
    await window.run((vscode) => vscode.commands.executeCommand('workbench.action.quickOpen', '>MCP Server'));
    const rows = window.page.locator('.quick-input-list .monaco-list-row', { hasText: /calva/i });
    await rows.first().waitFor();
    const offers = await rows.allInnerTexts();
    await runCommand(window, 'workbench.action.closeQuickOpen');
    return offers
      .join()
      .match(/Start|Stop|Cursor/g)!
      .sort();
  }

  beforeAll(async () => {
    dir = project(files);
    stage = await startStage({ calva: false, cursor: true, others: ['editor-code-assistant.eca'] });
    await stage.keep(startNbb(dir));
    window = await stage.open(dir);
  });

  afterAll(() => stage?.stop());

  test('the tools work on the direct route, with the open documents', async () => {
    const filePath = join(dir, 'src/core.clj');
    await showFile(window, filePath, '(def typed 2)\n');
    await callLm(window, 'clojure_edit_files', { edits: [{ type: 'append', filePath, code: '(+ a typed)' }] });
    expect((await bufferOf(window, filePath)).text).toContain('(+ a typed)');
    expect((await callLm(window, 'clojure_list_sessions')).sessions).toMatchObject([{ route: 'nrepl' }]);
    expect(await callLm(window, 'clojure_load_file', { filePath })).toMatchObject({ result: '3' });
    expect(await callLm(window, 'clojure_editor_context')).toMatchObject({ file: filePath, line: expect.any(Number) });
  });

  test('starting the server offers a configuration that works from anywhere', async () => {
    expect(existsSync(portFile())).toBe(false);
    expect(await paletteOffers()).toEqual(['Cursor', 'Start']);
    await command('startMcpServer');
    await expect.poll(() => statusBarTooltip(window), patiently).toContain(`port ${readFileSync(portFile(), 'utf8')}`);
    expect(await paletteOffers()).toEqual(['Cursor', 'Stop']);

    await window.page.getByRole('button', { name: 'Copy client configuration' }).click();
    const clipboard = () => window.run((vscode) => vscode.env.clipboard.readText());
    await expect.poll(clipboard, patiently).toContain('mcpServers');
    expect(await projectBehind(JSON.parse(await clipboard()).mcpServers['backseat-driver'], '/')).toBe(dir);
  });

  test("ECA's configuration gains the server, and keeps the rest", async () => {
    const text = readFileSync(join(dir, '.eca/config.json'), 'utf8');
    expect(text).toContain('// Mine.');
    expect(text).not.toContain(dir);
    const { other, 'backseat-driver': ours } = parse(text).mcpServers;
    expect(other).toEqual({ command: 'other' });
    expect(await projectBehind(ours, dir)).toBe(dir);
  });

  test('Cursor gets the server, never twice under one name until a reload', async () => {
    const [{ registerServer: first }] = await cursorCalls();
    expect(await projectBehind(first.server, '/')).toBe(dir);
    await setSetting(window, 'calva-backseat-driver.autoRegisterCursorMcp', false);
    await expect.poll(cursorCalls, patiently).toEqual([{ registerServer: first }, { unregisterServer: first.name }]);
    await command('registerMcpServerWithCursor');
    const again = { registerServer: { ...first, name: `${first.name}-2` } };
    await expect.poll(async () => (await cursorCalls()).slice(2), patiently).toEqual([again]);

    await setSetting(window, 'calva-backseat-driver.autoRegisterCursorMcp', true);
    await window.reload();
    await expect.poll(cursorCalls, patiently).toEqual([{ registerServer: first }]);
  });

  test('an editor that cannot pass images says that one was left out', async () => {
    const code = '"data:image/png;base64,iVBORw0KGgo="';
    const { text, images } = await window.invokeTool('clojure_evaluate_code', { code });
    expect(images).toEqual([]);
    expect(text).toMatch(/<<image-1>>[^]*image\/png was left out/);
  });

  test('a window with no folder has the tools, and its open file', async () => {
    const empty = await stage.open();
    onTestFinished(() => empty.close());
    const filePath = join(project({ 'lone.clj': '(def a 1)\n' }), 'lone.clj');
    await showFile(empty, filePath);
    expect(await callLm(empty, 'clojure_editor_context')).toMatchObject({ file: filePath });
    await callLm(empty, 'clojure_edit_files', { edits: [{ type: 'append', filePath, code: '(def b 2)' }] });
    expect(readFileSync(filePath, 'utf8')).toContain('(def b 2)');
  });

  test('Copilot is given the skills as instructions too', async () => {
    const files = await window.run((vscode) => vscode.commands.executeCommand('_listExtensionPromptFiles'));
    const ours = files.filter(({ extensionId }) => extensionId === 'calva-bd.calva-bd');
    expect(ours.map(({ type }) => type).sort()).toEqual(['instructions', 'instructions', 'skill', 'skill']);
  });

  test('the status and the log open', async () => {
    const shown = () =>
      window.run((vscode) => vscode.window.visibleTextEditors.map(({ document }) => document.getText()).join());
    await command('showStatus');
    await expect.poll(shown, patiently).toContain('REPL cljs through nrepl');
    await command('openLogFile');
    const active = await window.run((vscode) => vscode.window.activeTextEditor.document.fileName);
    expect(active).toBe(join(stage.home.dir, 'daemon.log'));
  });

  test("Copilot sees each tool once when VS Code's own MCP client has the server too", async () => {
    const entry = { command: process.execPath, args: [RELAY], env: { CALVA_BD_HOME: stage.home.dir } };
    write(dir, { '.vscode/mcp.json': JSON.stringify({ servers: { ours: entry } }) });
    const clientsAfterStart = async () => {
      await window.run((vscode) =>
        vscode.commands.executeCommand('workbench.mcp.startServer', '*', { waitForLiveTools: true }),
      );
      return (await stage.home.status()).folders[0].clients;
    };
    await expect.poll(clientsAfterStart, patiently).toMatchObject([{ name: 'code-server' }]);
    const names = await window.run((vscode) => vscode.lm.tools.map(({ name }) => name));
    expect(names.filter((name) => name.includes('clojure_evaluate_code'))).toHaveLength(1);
  });

  test('stopping the server removes its port file, and leaves Copilot its tools', async () => {
    await command('stopMcpServer');
    await expect.poll(() => statusBarTooltip(window), patiently).toContain('MCP server off');
    expect(existsSync(portFile())).toBe(false);
    expect(await callLm(window, 'clojure_evaluate_code', { code: '1' })).toMatchObject({ result: '1' });
  });

  test('after `calva-bd stop` the window says so, and starts the daemon only on command', async () => {
    await stage.home.cli(['stop']);
    await expect.poll(() => statusBarText(window), patiently).toContain('stopped');
    await expect(window.invokeTool('clojure_list_sessions', {})).rejects.toThrow('calva-bd stop');
    expect(await stage.home.status()).toEqual({ running: false });
    await command('startMcpServer');
    expect((await stage.home.status()).folders).toMatchObject([{ path: dir, port: expect.any(Number) }]);
  });
});

test.runIf(hasEditor())(
  'beside the original extension, it stays off and says why',
  async () => {
    const stage = await startStage({ calva: false, others: ['betterthantomorrow.calva-backseat-driver'] });
    onTestFinished(stage.stop);
    const window = await stage.editor.open([project({})]);
    await expect
      .poll(() => toasts(window), patiently)
      .toContainEqual(expect.stringContaining('Disable one of the two'));
    expect(await stage.home.status()).toEqual({ running: false });
  },
  240_000,
);
