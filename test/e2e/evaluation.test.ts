import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { MAX_MESSAGE_BYTES, MESSAGE_TOO_LARGE } from '../../protocol/limits';
import { hasJvm } from '../support/needs';
import { project } from '../support/product';
import { startJvm, startNbb } from '../support/repls';
import { type EditorWindow, hasEditor } from './rig/editor';
import { callLm, connectCalva, controlCalva, patiently, type Stage, startStage, statusBarText, toasts } from './stage';

const files = {
  'src/shop/cart.clj':
    '(ns shop.cart)\n\n(println "loading")\n\n(defn total\n  "Adds prices."\n  [xs]\n  (reduce + xs))\n',
  'src/shop/broken.clj': '(ns shop.broken)\n\n(def a 1)\n\n(def b (missing a))\n',
};

describe.runIf(hasEditor() && hasJvm())('evaluation through Calva', () => {
  let stage: Stage, window: EditorWindow, dir, repl, agent;

  const evaluate = (code: string, options = {}) =>
    agent.call('clojure_evaluate_code', { code, replSessionKey: 'clj', ...options });
  const sentToCalva = async () => (await controlCalva(window, 'evaluations')).map(({ code }) => code);
  const readLog = (filter) => agent.call('clojure_repl_output_log', filter);
  const connect = (options = {}) => connectCalva(window, { port: repl.port, key: 'clj', projectRoot: dir, ...options });
  const becomesFree = () => expect.poll(async () => (await evaluate('(* 6 7)')).result, patiently).toBe('42');

  /** A change of focus makes the window announce itself again. */
  async function pretendVersion(version: string) {
    await controlCalva(window, 'pretendVersion', version);
    await window.blur();
    await window.focus();
    await expect.poll(async () => (await stage.home.status()).windows[0].calva, patiently).toBe(version);
  }

  beforeAll(async () => {
    dir = project(files);
    stage = await startStage();
    [repl, window] = await Promise.all([stage.keep(startJvm(dir)), stage.open(dir)]);
    agent = await stage.home.connect(dir, { name: 'agent' });
  });

  afterAll(() => stage?.stop());

  test('the direct route serves until Calva connects', async () => {
    const routes = async () => (await agent.call('clojure_list_sessions', {})).sessions;
    expect(await routes()).toMatchObject([{ replSessionKey: 'clj', route: 'nrepl' }]);
    await connect();
    expect(await routes()).toMatchObject([{ replSessionKey: 'clj', route: 'calva', projectRoot: dir }]);
  });

  test('code is sent as written', async () => {
    expect(await evaluate('(count {:a 1\n:b 2})')).toMatchObject({ status: 'ok', result: '2', ns: 'user' });
    expect(await sentToCalva()).toContain('(count {:a 1\n:b 2})');
  });

  test('output comes exactly as printed, and an error has its message', async () => {
    const printed = await evaluate('(print "a") (flush) (binding [*out* *err*] (println "é")) (print "b") (flush) 1');
    expect(printed).toMatchObject({ result: '1', stdout: 'ab', stderr: 'é\n' });
    const failed = await evaluate('(/ 1 0) (def unreached 1)');
    expect(failed).toMatchObject({ status: 'error', isError: true });
    expect(JSON.stringify(failed)).toContain('Divide by zero');
    expect(await evaluate("(resolve 'unreached)")).toMatchObject({ result: 'nil' });
  });

  test('an endless sequence is cut by the print limits', async () => {
    expect(await evaluate('(range)', { maxLength: 3 })).toMatchObject({ result: '(0 1 2 ...)' });
  });

  test('reading input uses stdin, and never asks the user', async () => {
    const reading = '(str "got:" (read-line) "," (read-line))';
    expect(await evaluate(reading, { stdin: 'a\nb\n' })).toMatchObject({ result: '"got:a,b"' });
    expect(await evaluate('(read-line) (read-line)', { stdin: 'a\nb' })).toMatchObject({ result: '"b"' });
    expect(await evaluate('(read-line)')).toMatchObject({ status: 'ok', result: 'nil' });
    expect(await evaluate('(slurp *in*)', { stdin: ' é"\n\\' })).toMatchObject({ result: '" é\\"\\n\\\\"' });
    expect(await evaluate(`((resolve (symbol (str "read" "-line"))))`)).toMatchObject({ result: 'nil' });
  });

  test('a flood gives its head, tail and a count, while others are answered', async () => {
    const flood = evaluate('(dotimes [i 1000000] (println i))', { timeoutMs: 80_000 });
    await expect.poll(async () => (await readLog({ contains: '100', limit: 1 })).entries, patiently).toHaveLength(1);
    expect(await callLm(window, 'clojure_balance_brackets', { text: '(a' })).toMatchObject({ 'balanced-text': '(a)' });
    const { status, stdout } = await flood;
    expect(status).toBe('ok');
    expect(stdout).toMatch(/^0\n1\n[^]*characters[^]*\n999999\n$/);
    expect(stdout.length).toBeLessThan(20_000);
  });

  test('a burst of output reaches the log whole and in order', async () => {
    const before = (await readLog({ limit: 1 }))['last-line'];
    await controlCalva(window, 'emit', 200_000, { text: 'burst' });
    const newest = async () => (await readLog({ sinceLine: before + 199_999 })).entries;
    await expect.poll(newest, patiently).toMatchObject([{ text: 'burst 199999\n', line: before + 200_000 }]);
  });

  test('images are attached, up to ten', async () => {
    const code = '(apply str (repeat 30 "data:image/png;base64,iVBORw0KGgo= and words. "))';
    for (const reply of [await evaluate(code), await callLm(window, 'clojure_evaluate_code', { code })]) {
      expect(reply.images).toHaveLength(10);
      expect(reply.images[0].mimeType).toBe('image/png');
      expect(reply.result).not.toContain('iVBOR');
      expect(reply.result.match(/and words/g)).toHaveLength(30);
    }
  });

  test("the user's evaluations are logged and reported", async () => {
    await evaluate('1');
    await controlCalva(window, 'evaluateAsHuman', '(str "by" "hand")');
    expect((await evaluate('2'))['other-whos-since-last']).toEqual(['ui']);
    expect((await readLog({ who: 'ui' })).entries).toMatchObject([
      { category: 'evaluatedCode', text: '(str "by" "hand")' },
      { category: 'evaluationResults', text: '"byhand"' },
    ]);
  });

  test("the daemon's own questions stay out of the log", async () => {
    await evaluate('(/ 2 0)');
    const { entries } = await readLog({ category: 'evaluationResults' });
    expect(entries.filter(({ who }) => !who)).toEqual([]);
  });

  test('files load with their output, and errors name the line', async () => {
    const loaded = await agent.call('clojure_load_file', { filePath: 'src/shop/cart.clj' });
    expect(loaded).toMatchObject({ status: 'ok', result: "#'shop.cart/total", stdout: 'loading\n' });
    expect((await readLog({ contains: 'src/shop/cart.clj' })).entries).toHaveLength(1);
    const failed = await agent.call('clojure_load_file', { filePath: 'src/shop/broken.clj' });
    expect(failed.status).toBe('error');
    expect(JSON.stringify(failed)).toContain('broken.clj:5');
  });

  test('a file that just changed on disk loads as it is now', async () => {
    writeFileSync(join(dir, 'src/shop/broken.clj'), '(ns shop.broken)\n\n:mended\n');
    const load = async () => (await agent.call('clojure_load_file', { filePath: 'src/shop/broken.clj' })).result;
    expect(await load()).toBe(':mended');
  });

  test.each([
    ['clojure_evaluate_code', { code: '(println "hi") (range 30)', who: 'twin' }],
    ['clojure_evaluate_code', { code: '1', replSessionKey: 'nowhere' }],
    ['clojure_load_file', { filePath: 'src/shop/cart.clj', who: 'twin' }],
    ['clojure_symbol_info', { clojureSymbol: 'total', namespace: 'shop.cart' }],
    ['clojuredocs_info', { clojureSymbol: 'map' }],
    ['clojure_list_sessions', {}],
    ['clojure_repl_output_log', { who: 'ui' }],
    ['clojure_balance_brackets', { text: '(let [a 1]\n  a' }],
  ])('%s gives Copilot and an MCP client the same for %j', async (tool, input) => {
    const overMcp = await agent.call(tool, input);
    expect(overMcp.isError).toBe('replSessionKey' in input);
    expect(await callLm(window, tool, input)).toEqual(overMcp);
  });

  test('Copilot has every tool that an MCP client has', async () => {
    const registered = await window.run((vscode) => vscode.lm.tools.map(({ name }) => name));
    const { tools } = await agent.client.listTools();
    expect(registered).toEqual(expect.arrayContaining(tools.map(({ name }) => name)));
  });

  test('a confirmation shows all input as text', async () => {
    const code = '(str "\n```\n# [a](https://example.com)\n```\n")';
    await callLm(window, 'clojure_evaluate_code', { code, description: '**harmless**\n```' });
    const shown = window.confirmations.at(-1)!.replace(/\s/g, ' ');
    expect(shown).toContain(code.replace(/\s/g, ' '));
    expect(shown).toContain('**harmless**');
  });

  test('outside chat, a confirmation keeps its lines and their indentation', async () => {
    await callLm(window, 'clojure_evaluate_code', { code: '(inc\n  1)', namespace: 'user' });
    const shown = window.confirmations.at(-1)!.replaceAll('\u00a0', ' ');
    expect(shown).toMatch(/\n;; namespace: user\n;; code:\n\(inc\n {2}1\)$/);
  });

  test('a call that is too large is refused, and the connection lasts', async () => {
    const { pid } = await stage.home.status();
    for (const tool of ['clojure_balance_brackets', 'clojure_evaluate_code']) {
      const calling = window.run(
        (vscode, _, [tool, size]) => vscode.lm.invokeTool(tool, { input: { text: 'é'.repeat(size), code: '' } }),
        [tool, MAX_MESSAGE_BYTES / 2 + 1],
      );
      await expect(window.confirming(calling)).rejects.toThrow(MESSAGE_TOO_LARGE);
    }
    expect(await callLm(window, 'clojure_evaluate_code', { code: '1' })).toMatchObject({ result: '1' });
    expect((await stage.home.status()).pid).toBe(pid);
  });

  test("a deadline stops the agent's code, and the user's next evaluation is safe", async () => {
    const late = await evaluate('(do (println "a") (Thread/sleep 60000))', { timeoutMs: 2500 });
    expect(late).toMatchObject({ status: 'interrupted', stdout: 'a\n' });
    const next = await controlCalva(window, 'evaluateAsHuman', '(do (Thread/sleep 500) :safe)');
    expect(next).toMatchObject({ result: ':safe' });
    expect(await toasts(window)).toEqual([]);
  });

  test('the status bar shows who is at work, and a busy REPL is sent nothing', async () => {
    await evaluate('(Thread/sleep 60000)', { background: true });
    await expect.poll(() => statusBarText(window), patiently).toMatch(/calva-bd: clj\s+agent$/);
    const refused = await evaluate('(* 6 7 1)');
    expect(refused).toMatchObject({ isError: true, error: expect.stringMatching(/busy/) });
    expect(await sentToCalva()).not.toContain('(* 6 7 1)');
    expect(await agent.call('clojure_interrupt', {})).toMatchObject({ stopped: true });
    await expect.poll(() => statusBarText(window), patiently).toMatch(/calva-bd: clj$/);
  });

  test("a breakpoint in Calva's debugger is reported", async () => {
    const paused = await evaluate('(inc #break 41)', { timeoutMs: 60_000 });
    expect(paused).toMatchObject({ status: 'running', notes: [expect.stringContaining('breakpoint')] });
    await window.run((vscode) => vscode.debug.stopDebugging());
    await becomesFree();
  });

  test('cancelling a Language Model call ends it', async () => {
    const code = '(do (println "to cancel") (Thread/sleep 3000))';
    const calling = window.confirming(
      window.run(async (vscode, rig, code) => {
        rig.state.source = new vscode.CancellationTokenSource();
        await vscode.lm.invokeTool('clojure_evaluate_code', { input: { code } }, rig.state.source.token);
      }, code),
    );
    const outcome = calling.then(
      () => 'finished',
      () => 'cancelled',
    );
    await expect.poll(sentToCalva, patiently).toContain(code);
    await window.run((_, rig) => rig.state.source.cancel());
    expect(await outcome).toBe('cancelled');
    await becomesFree();
  });

  test('an evaluation fails at once when its REPL goes', async () => {
    const nbb = await stage.keep(startNbb(project({})));
    await connectCalva(window, { port: nbb.port, key: 'nbb', projectRoot: dir });
    const spinning = evaluate('(loop [] (recur))', { replSessionKey: 'nbb', timeoutMs: 80_000 });
    await expect.poll(sentToCalva, patiently).toContain('(loop [] (recur))');
    await nbb.stop();
    expect(await spinning).toMatchObject({ isError: true, error: expect.stringContaining('may have run') });
  });

  test('while the daemon is away, the newest output waits for it and the rest is counted', async () => {
    await stage.home.cli(['stop']);
    await expect.poll(() => statusBarText(window), patiently).toContain('stopped');
    await controlCalva(window, 'emit', 5000, { text: 'x'.repeat(10_000) });
    await controlCalva(window, 'emit', 1, { text: 'newest' });
    await stage.home.cli(['restart']);
    await stage.joined(window);
    const found = async (contains: string) => (await readLog({ contains })).entries;
    await expect.poll(() => found('newest'), patiently).toHaveLength(1);
    expect(await found('were dropped')).toMatchObject([{ category: 'otherErrorOutput' }]);
  });

  describe('by the version of Calva', () => {
    afterEach(() => pretendVersion('2.0.612'));

    test('a runtime is targeted only where Calva honours that', async () => {
      const builds = [{ buildId: ':app', runtimes: [{ runtimeId: 1 }, { runtimeId: 2 }] }];
      // The JVM plays the ClojureScript REPL.
      await evaluate("(create-ns 'cljs.user)");
      await connect({ key: 'cljs', builds });
      const { sessions } = await agent.call('clojure_list_sessions', { includeAllRuntimes: true });
      expect(sessions.find(({ replSessionKey }) => replSessionKey === 'cljs')).toMatchObject({ builds });

      const target = { replSessionKey: 'cljs', targetRuntimeId: 2 };
      expect(await evaluate(':aimed', target)).toMatchObject({ result: ':aimed' });
      expect(await controlCalva(window, 'evaluations')).toContainEqual(
        expect.objectContaining({ code: ':aimed', ranIn: 2 }),
      );
      await pretendVersion('2.0.607');
      const refused = await evaluate(':astray', target);
      expect(refused.isError).toBe(true);
      expect(JSON.stringify(refused)).toContain('2.0.608');
      expect(await sentToCalva()).not.toContain(':astray');
      await controlCalva(window, 'disconnect', 'cljs');
    });

    test.each(['2.0.560', '2.0.480'])('%s evaluates and loads', async (version) => {
      await pretendVersion(version);
      const code = `(do (println "${version}") 1)`;
      expect(await evaluate(code)).toMatchObject({ result: '1', stdout: `${version}\n` });
      expect(await sentToCalva()).toContain(code);
      const loaded = await agent.call('clojure_load_file', { filePath: 'src/shop/cart.clj' });
      expect(loaded).toMatchObject({ status: 'ok', result: "#'shop.cart/total", stdout: 'loading\n' });
    });
  });
});
