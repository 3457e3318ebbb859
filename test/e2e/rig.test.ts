import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { startJvm } from '../support/repls';
import { bundleExtension } from './rig/bundle';
import { hasEditor, startEditor } from './rig/editor';

const source = '(ns demo)\n\n(defn twice [x]\n  (* 2 x))\n\n(comment\n  (str \\( ")" (twice 2)))\n';

describe.runIf(hasEditor() && hasJvm())('the rig', () => {
  let dir, project, file, repl, editor, window;

  const callCalva = (module, name, ...args) =>
    window.run(
      async (_, rig, [module, name, args]) => (await rig.calva.api())[module][name](...args),
      [module, name, args],
    );
  const control = (name, ...args) => window.run((_, rig, [name, args]) => rig.calva[name](...args), [name, args]);
  const evaluate = (code, options = {}) => callCalva('repl', 'evaluate', code, { who: 'agent', ...options });
  const command = (...args) => window.run((vscode, _, args) => vscode.commands.executeCommand(...args), args);
  const takeLog = () => window.run((_, rig) => rig.state.log.splice(0).map(({ category, text }) => [category, text]));

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), 'rig-test-'));
    project = join(dir, 'project');
    file = join(project, 'demo.clj');
    mkdirSync(project);
    writeFileSync(file, source);
    const [cwd, vsix] = [join(dir, 'probe'), join(dir, 'probe.vsix')];
    await bundleExtension('probe', cwd);
    await createVSIX({ cwd, packagePath: vsix, dependencies: false, skipLicense: true, allowMissingRepository: true });
    repl = await startJvm(project);
    editor = await startEditor({
      vsix,
      cursor: true,
      env: { GREETING: 'hi' },
      settings: { 'editor.formatOnSave': true },
    });
    window = await editor.open([project]);
    await window.run(async (_, rig) => {
      rig.state.log = [];
      (await rig.calva.api()).repl.onOutputLogged((message) => rig.state.log.push(message));
    });
  });

  afterAll(async () => {
    await editor?.stop();
    await repl?.stop();
    rmSync(dir, { recursive: true, force: true });
  });

  test('runs code in the extension host', async () => {
    const seen = await window.run(() => [process.pid, process.env.GREETING, process.env.HOME]);
    expect(seen).toEqual([window.pid, 'hi', editor.home]);
    await expect(window.run(() => Promise.reject(new Error('no')))).rejects.toThrow('no');
  });

  test('invokes tools, and accepts their confirmations', async () => {
    const images = [{ mimeType: 'image/png', bytes: 3 }];
    expect(await window.invokeTool('probe_echo', { text: 'a' })).toEqual({ text: 'a', images });
    expect(window.confirmations).toEqual([]);
    await Promise.all(['b', 'c'].map((text) => window.invokeTool('probe_echo', { text, confirm: true })));
    expect(window.confirmations).toEqual(['Echo?\nb', 'Echo?\nc']);
  });

  test("shows Cursor's API to another extension", async () => {
    expect(await window.run((_, rig) => rig.cursorCalls)).toEqual([{ registerServer: { name: 'probe' } }]);
  });

  test('Calva starts disconnected, and connects', async () => {
    await expect(evaluate('1')).rejects.toThrow('The REPL is not connected.');
    await control('connect', { port: repl.port, key: 'clj', projectRoot: project });
    expect(await callCalva('repl', 'listSessions')).toMatchObject([
      { replSessionKey: 'clj', projectRoot: `file://${project}` },
    ]);
    await expect(evaluate('1', { sessionKey: 'x' })).rejects.toThrow("Can't retrieve REPL session");
    await expect(evaluate('1', { who: 'ui' })).rejects.toThrow('reserved');
  });

  test('Calva evaluates and logs', async () => {
    expect(await evaluate('(print "a") 1', { description: 'why' })).toMatchObject({ result: '1', output: 'a' });
    await control('emit', 1);
    expect(await takeLog()).toEqual([
      ['otherOutput', 'why'],
      ['evaluatedCode', '(print "a") 1'],
      ['evaluationOutput', 'a'],
      ['evaluationResults', '\n1'],
      ['evaluationOutput', 'line 0\n'],
    ]);
    await control('evaluateAsHuman', '41');
    expect(await evaluate('(inc *1)')).toEqual({
      result: '42',
      ns: 'user',
      sessionKey: 'clj',
      who: 'agent',
      otherWhosSinceLast: ['ui'],
    });
    expect(await evaluate('(/ 1 0)')).toMatchObject({ result: 'nil', error: 'class java.lang.ArithmeticException' });
    expect(await evaluate('1', { ns: 'unloaded' })).toMatchObject({ result: '' });
    const pprintOptions = { enabled: true, printEngine: 'pprint', maxLength: 2 };
    expect(await evaluate('(range 4)', { nReplOptions: { pprintOptions } })).toMatchObject({ result: '(0 1 2 3)' });
  });

  test('Calva asks the user for input', async () => {
    const reading = evaluate('(read-line)');
    const box = window.page.locator('.quick-input-box input');
    await box.fill('typed');
    await box.press('Enter');
    expect(await reading).toMatchObject({ result: '"typed"' });
  });

  test("Calva's interrupt command waits behind the code, and an option overrides the op", async () => {
    const sleeping = evaluate('(do (println "asleep") (Thread/sleep 60000))');
    await window.run((_, rig) => rig.until(() => rig.state.log.some(({ text }) => text === 'asleep\n')));
    const interrupting = command('calva.interruptAllEvaluations');
    await callCalva('repl', 'evaluateCode', 'clj', '', 'user', null, { op: 'interrupt' });
    expect(await sleeping).toMatchObject({ result: 'nil', error: expect.stringContaining('InterruptedException') });
    await interrupting;
  });

  test('Calva loads files and looks symbols up', async () => {
    expect(await command('calva.loadFile', { path: 'demo.clj', silent: true })).toBe('nil');
    expect(await callCalva('info', 'getSymbolInfo', 'twice', 'clj', 'demo')).toMatchObject({ 'arglists-str': '([x])' });
    expect((await callCalva('info', 'getSymbolInfo', 'nothing', 'clj')).status).toContain('no-info');
    expect(await callCalva('info', 'getClojureDocsDotOrg', 'map')).toMatchObject({ ns: 'clojure.core' });
    writeFileSync(join(project, 'bad.clj'), '(/ 1 0)');
    await expect(command('calva.loadFile', { path: 'bad.clj', silent: true })).rejects.toThrow('bad.clj failed');
  });

  test('Calva finds forms', async () => {
    const found = await window.run(async (vscode, rig, file) => {
      const { ranges, document } = await rig.calva.api();
      const opened = await vscode.workspace.openTextDocument(file);
      const at = (line, column) =>
        Object.values<any>(ranges).map((find) => find(opened, new vscode.Position(line, column))[1]);
      return { ns: document.getNamespace(opened), inComment: at(6, 21), between: at(1, 0)[0] };
    }, file);
    const inComment = ['2', '(twice 2)', '(str \\( ")" (twice 2))', 'twice', '\\('];
    expect(found).toEqual({ ns: 'demo', inComment, between: source });
  });

  test('Calva poses as older versions', async () => {
    const builds = [{ buildId: ':app', runtimes: [{ runtimeId: 1 }, { runtimeId: 2 }] }];
    await control('connect', { port: repl.port, key: 'cljs', projectRoot: project, builds });
    expect((await callCalva('repl', 'listSessionsAndRuntimes'))[1]).toMatchObject({ supportsRuntimes: true, builds });
    for (const [version, ranIn] of Object.entries({ '2.0.608': 2, '2.0.607': 1 })) {
      await control('pretendVersion', version);
      expect(await evaluate('1', { sessionKey: 'cljs', targetRuntimeId: 2 })).toMatchObject({ shadowRuntimeId: 2 });
      expect((await control('evaluations')).at(-1)).toMatchObject({ ranIn });
    }
    await control('pretendVersion', '2.0.560');
    const version = await window.run(
      (vscode) => vscode.extensions.getExtension('betterthantomorrow.calva').packageJSON.version,
    );
    expect(version).toBe('2.0.560');
    await expect(evaluate('1')).rejects.toThrow('not a function');
    expect(await callCalva('repl', 'evaluateCode', 'clj', '1')).toMatchObject({ result: '1' });
    await control('pretendVersion', '2.0.480');
    await expect(callCalva('repl', 'evaluateCode', 'clj', '(/ 1 0)')).rejects.toThrow('ArithmeticException');
    await control('pretendVersion', '2.0.612');
  });

  test('lints and formats on request', async () => {
    const sources = await window.run(async (vscode, rig, file) => {
      rig.lint();
      rig.formatter();
      const { document } = await vscode.window.showTextDocument(vscode.Uri.file(file));
      await (await rig.calva.api()).editor.replace(document, new vscode.Range(1, 0, 1, 0), 'unresolved-thing');
      await rig.until(() => vscode.languages.getDiagnostics(document.uri).length);
      await document.save();
      return vscode.languages.getDiagnostics(document.uri).map(({ source }) => source);
    }, file);
    expect(sources).toEqual(['clj-kondo']);
    expect(readFileSync(file, 'utf8')).toMatch(/^;; formatted/);
  });

  test('windows open, take the focus, reload and close', async () => {
    const other = await editor.open([project, join(dir, 'probe')]);
    expect(await other.run((vscode) => vscode.workspace.workspaceFolders.length)).toBe(2);
    const focused = () => Promise.all([window, other].map((each) => each.run((vscode) => vscode.window.state.focused)));
    expect(await focused()).toEqual([false, true]);
    await window.focus();
    expect(await focused()).toEqual([true, false]);

    const pids = [window.pid, other.pid];
    await command('type', { text: 'unsaved' });
    await window.reload();
    const inFlight = expect(other.run(() => new Promise(() => {}))).rejects.toThrow();
    await other.close();
    await inFlight;
    for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow('ESRCH');
    expect(await callCalva('repl', 'listSessions')).toEqual([]);
  });
});
