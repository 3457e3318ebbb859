import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { project } from '../support/product';
import { startJvm } from '../support/repls';
import { type EditorWindow, hasEditor } from './rig/editor';
import { bufferOf, callLm, connectCalva, patiently, runCommand, setSetting, showFile } from './stage';
import { type Stage, startStage } from './stage';

const source = '(ns demo)\n\n(def a 1)\n\n(def b 2)\n';
const withA = (value: unknown) => source.replace('a 1', `a ${value}`);
const suite =
  '(ns shop.cart-test\n  (:require [clojure.test :refer [deftest is]]))\n\n(deftest saved\n  (is (= 1 2)))\n';

describe.runIf(hasEditor() && hasJvm())('open documents', () => {
  let stage: Stage, window: EditorWindow, dir, agent;

  const onDisk = (path: string) => readFileSync(path, 'utf8');
  const edit = (...edits: object[]) => agent.edit(edits);
  const replace = (filePath: string, name: string, value: unknown) => ({
    type: 'replace',
    filePath,
    name,
    newForm: `(def ${name} ${value})`,
  });
  const reportOn = (reply) => reply.files[0];

  function create(name: string, text = source) {
    writeFileSync(join(dir, name), text);
    return join(dir, name);
  }

  async function open(name: string, unsaved = '', text = source) {
    const path = create(name, text);
    await showFile(window, path, unsaved);
    return path;
  }

  beforeAll(async () => {
    dir = project({ 'test/shop/cart_test.clj': suite });
    stage = await startStage();
    const [repl, opened] = await Promise.all([stage.keep(startJvm(dir)), stage.open(dir)]);
    window = opened;
    await connectCalva(window, { port: repl.port, key: 'clj', projectRoot: dir });
    agent = await stage.home.connect(dir);
  });

  afterAll(() => stage?.stop());

  test('with no editor there is no context', async () => {
    expect(await agent.call('clojure_editor_context', {})).not.toHaveProperty('file');
  });

  test('an edit keeps unsaved text, a test run sees both, and one undo reverts the edit', async () => {
    const filePath = join(dir, 'test/shop/cart_test.clj');
    const typed = '\n(deftest typed\n  (is true))\n';
    await showFile(window, filePath, typed);
    const edited = await edit(
      { type: 'patch', filePath, name: 'saved', oldText: '1 2', newText: '2 2' },
      { type: 'append', filePath, code: '(deftest added\n  (is true))' },
    );
    expect(reportOn(edited)).toMatchObject({ saved: false });
    const text = `${suite.replace('1 2', '2 2')}${typed}\n(deftest added\n  (is true))\n`;
    expect(await bufferOf(window, filePath)).toEqual({ text, dirty: true });
    expect(onDisk(filePath)).toBe(suite);

    expect(await agent.call('clojure_run_tests', {})).toMatchObject({
      summary: { test: 3, pass: 3, fail: 0, error: 0 },
    });

    await runCommand(window, 'undo');
    await expect.poll(() => bufferOf(window, filePath), patiently).toEqual({ text: suite + typed, dirty: true });
  });

  test('a clean buffer is saved, and the undo tool restores it', async () => {
    const path = await open('clean.clj');
    expect(reportOn(await edit(replace(path, 'a', 3)))).toMatchObject({ saved: true });
    expect(await bufferOf(window, path)).toEqual({ text: withA(3), dirty: false });
    expect(onDisk(path)).toBe(withA(3));
    expect(await agent.call('clojure_undo_edit', {})).toMatchObject({ isError: false });
    expect(await bufferOf(window, path)).toEqual({ text: source, dirty: false });
    expect(onDisk(path)).toBe(source);
  });

  test('typing during a batch is kept, and the batch is taken back whole', async () => {
    const [first, second] = [await open('first.clj', ';; 1\n'), await open('second.clj', ';; 2\n')];
    await window.run((vscode, _, first) => {
      const listener = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.fileName !== first || contentChanges.length === 0) return;
        listener.dispose();
        vscode.window.activeTextEditor.edit((typing) => typing.insert(new vscode.Position(0, 0), ';; typed\n'));
      });
    }, first);
    expect((await edit(replace(first, 'a', 3), replace(second, 'a', 3))).error).toContain('changed while');
    expect((await bufferOf(window, first)).text).toBe(`${source};; 1\n`);
    expect((await bufferOf(window, second)).text).toBe(`;; typed\n${source};; 2\n`);
  });

  test('an edit that reaches the window too late is not applied', async () => {
    const path = await open('late.clj', ';; typed\n');
    // To the window it is as if it had been frozen for a minute while the request waited.
    await window.run((_, rig) => {
      rig.state.now = Date.now;
      Date.now = () => rig.state.now() + 60_000;
    });
    const late = await edit(replace(path, 'a', 3)).finally(() =>
      window.run((_, rig) => void (Date.now = rig.state.now)),
    );
    expect(late.isError).toBe(true);
    expect((await bufferOf(window, path)).text).toBe(`${source};; typed\n`);
    expect(await edit(replace(path, 'a', 3))).toMatchObject({ isError: false });
  });

  test('line endings, a byte order mark and wide characters survive', async () => {
    const text = `\uFEFF;; 🦆\n${source}`.replaceAll('\n', '\r\n');
    const path = await open('windows.clj', '', text);
    await edit(replace(path, 'a', '\n  9'));
    expect(onDisk(path)).toBe(text.replace('a 1', 'a \r\n  9'));
  });

  test('a buffer is found under another name for its file', async () => {
    const path = create('real.clj');
    symlinkSync(path, join(dir, 'link.clj'));
    await showFile(window, join(dir, 'link.clj'), ';; typed\n');
    await edit(replace(path, 'a', 3));
    expect((await bufferOf(window, join(dir, 'link.clj'))).text).toBe(`${withA(3)};; typed\n`);

    await showFile(window, path, ';; typed too\n');
    expect(JSON.stringify(await edit(replace(path, 'a', 4)))).toContain('two names');
    await runCommand(window, 'workbench.action.revertAndCloseActiveEditor');
  });

  test('a file that changed on disk a moment ago keeps that change', async () => {
    const path = await open('raced.clj');
    writeFileSync(path, withA(30));
    expect(await edit(replace(path, 'b', 4))).toMatchObject({ isError: false });
    const text = withA(30).replace('b 2', 'b 4');
    expect(onDisk(path)).toBe(text);
    await expect.poll(() => bufferOf(window, path), patiently).toEqual({ text, dirty: false });
  });

  test('editing a file without a tab opens none, and the focus stays', async () => {
    const [closed, hidden] = [create('closed.clj'), create('hidden.clj')];
    await window.run(async (vscode, _, path) => void (await vscode.workspace.openTextDocument(path)), hidden);
    const view = () =>
      window.run((vscode) => ({
        active: vscode.window.activeTextEditor.document.fileName,
        tabs: vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ label }) => label)),
      }));
    const before = await view();
    await edit(replace(closed, 'a', 3), replace(hidden, 'a', 3));
    expect([onDisk(closed), onDisk(hidden)]).toEqual([withA(3), withA(3)]);
    // VS Code gives a document a tab once it has been dirty for 800 ms.
    await window.page.waitForTimeout(1000);
    expect(await view()).toEqual(before);
  });

  test('format-on-save does not run', async () => {
    await setSetting(window, 'editor.formatOnSave', true);
    const formatted = () => window.run((_, rig) => rig.formatter());
    await formatted();
    const path = await open('unformatted.clj');
    for (const value of [3, 4]) expect(reportOn(await edit(replace(path, 'a', value)))).toMatchObject({ saved: true });
    expect(onDisk(path)).toBe(withA(4));
    await expect.poll(() => bufferOf(window, path), patiently).toEqual({ text: withA(4), dirty: false });
    expect(await formatted()).toEqual([]);
    await setSetting(window, 'editor.formatOnSave', false);
  });

  test("another extension's change on save is taken back", async () => {
    const path = await open('meddled.clj');
    await window.run((vscode, rig) => {
      const stamp = vscode.TextEdit.insert(new vscode.Position(0, 0), ';; stamped\n');
      rig.state.meddler = vscode.workspace.onWillSaveTextDocument((event) => event.waitUntil(Promise.resolve([stamp])));
    });
    await edit(replace(path, 'a', 3));
    await window.run((_, rig) => rig.state.meddler.dispose());
    expect(onDisk(path)).toBe(withA(3));
    await expect.poll(() => bufferOf(window, path), patiently).toEqual({ text: withA(3), dirty: false });
  });

  test('without a linter, an edit is still checked', async () => {
    const { diagnostics } = reportOn(await edit(replace(await open('unlinted.clj'), 'a', 3)));
    expect(diagnostics).toBe('none added');
  });

  test('with a linter, an edit reports what it brought about', async () => {
    const path = await open('linted.clj', '(def old unresolved-thing)\n');
    await window.run(async (vscode, rig, path) => {
      const reported = new Promise((resolve) => vscode.languages.onDidChangeDiagnostics(resolve));
      rig.lint();
      await reported;
      await rig.until(() => vscode.languages.getDiagnostics(vscode.Uri.file(path)).length);
    }, path);
    await window.page.waitForTimeout(200);
    expect(reportOn(await edit(replace(path, 'a', 'unresolved-thing'))).diagnostics).toEqual([
      { line: 3, severity: 'warning', message: 'Unresolved symbol: unresolved-thing', source: 'clj-kondo' },
    ]);
  });

  test('an edit does not wait for ever on a linter that has fallen silent', async () => {
    await window.run((_, rig) => rig.lint({ delayMs: 600_000 }));
    const path = await open('silent.clj');
    await window.page.waitForTimeout(200);
    expect(reportOn(await edit(replace(path, 'a', 3)))).toMatchObject({ saved: true });
    await window.run((_, rig) => rig.stopLinting());
  });

  test("a confirmation shows each of Copilot's edits", async () => {
    const path = await open('confirmed.clj');
    await callLm(window, 'clojure_edit_files', { edits: [replace(path, 'a', '*x*'), replace(path, 'b', '"y"')] });
    expect(window.confirmations.at(-1)!.replace(/\s/g, ' ')).toMatch(/confirmed\.clj.*\(def a \*x\*\).*\(def b "y"\)/);
  });

  test('the editor context has the forms around the cursor', async () => {
    const path = await open('context.clj', '', '(ns demo)\n\n(defn f [x]\n  (inc (* 2 x)))\n\n');
    const contextAt = async (...selection: number[]) => {
      await window.run((vscode, _, selection) => {
        vscode.window.activeTextEditor.selection = new vscode.Selection(...selection);
      }, selection);
      return agent.call('clojure_editor_context', {});
    };
    const inForm = await contextAt(3, 8, 3, 11);
    expect(inForm).toMatchObject({
      file: path,
      line: 4,
      namespace: 'demo',
      'ns-form': { line: 1, text: '(ns demo)' },
      selection: { line: 4, text: '* 2' },
      'current-form': { line: 4, text: '2' },
      'enclosing-form': { line: 4, text: '(* 2 x)' },
      'top-level-form': { line: 3, text: '(defn f [x]\n  (inc (* 2 x)))' },
    });
    expect(await callLm(window, 'clojure_editor_context')).toEqual(inForm);
    expect(JSON.stringify(await contextAt(1, 0, 1, 0))).not.toContain('defn');
  });

  test('the context is found in the REPL window, in an untitled buffer and behind a webview', async () => {
    const context = () => agent.call('clojure_editor_context', {});
    const replWindow = await open('output.calva-repl', '', '(+ 1 2)\n');
    expect(await context()).toMatchObject({ file: replWindow, 'top-level-form': { text: '(+ 1 2)' } });

    await window.run(async (vscode) => {
      await vscode.window.showTextDocument(
        await vscode.workspace.openTextDocument({ language: 'clojure', content: '(dec 1)' }),
      );
    });
    const untitled = { file: expect.stringMatching(/^untitled:/), 'top-level-form': { text: '(dec 1)' } };
    expect(await context()).toMatchObject(untitled);

    await window.run(async (vscode, rig) => {
      vscode.window.createWebviewPanel('chat', 'Chat', vscode.ViewColumn.Active);
      await rig.until(() => !vscode.window.activeTextEditor);
    });
    expect(await context()).toMatchObject(untitled);
    await open('notes.md');
    expect(await context()).toMatchObject({ isError: true });
  });
});
