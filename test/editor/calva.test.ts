// The Calva route, on real REPL servers. test/e2e runs it in a real editor.
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startBabashka, startShadow } from '../repl/stand-ins/start';
import { hasJvm } from '../support/needs';
import { Home, project, write } from '../support/product';
import { startJvm, startNbb } from '../support/repls';
import { calva, openCalvaWindow } from './calva-window';

const patiently = { timeout: 20_000, interval: 20 };
const files = (extension: string) => ({
  [`src/shop/cart.${extension}`]: '(ns shop.cart)\n\n(println "loading")\n\n(defn total [xs]\n  (reduce + xs))\n',
  [`src/shop/broken.${extension}`]: '(ns shop.broken)\n\n(def a 1)\n\n(def b (missing a))\n',
  [`test/shop/cart_test.${extension}`]: `(ns shop.cart-test
  (:require [clojure.test :refer [deftest is]] [shop.cart :as cart]))

(deftest totals
  (is (= 3 (cart/total [1 2]))))
`,
});

let home: Home;
let window: Awaited<ReturnType<typeof openCalvaWindow>>;
beforeAll(() => void (home = new Home()));
afterEach(() => window?.close());
afterAll(() => home.dispose());

async function connect(dir: string, port: number, { version, ...connection }: any = {}) {
  const agent = await home.connect(dir, { name: 'agent' });
  onTestFinished(agent.close);
  window = await openCalvaWindow(home, [dir], { version });
  await calva.connect({ port, key: 'clj', projectRoot: dir, ...connection });
  return agent;
}

const byHand = async (code: string, options = {}) => (await calva.evaluateAsHuman(code, options)).result;
const logOf = async (agent, contains: string) =>
  ((await agent.call('clojure_repl_output_log', { contains })).entries ?? []).map(({ text }) => text);
const logs = (agent, text: string) =>
  expect.poll(async () => (await logOf(agent, text)).map((line) => line.trim()), patiently).toContain(text);
const sleeper = (name: string) => `(do (println "${name}" "sleeps") (Thread/sleep 60000))`;

const servers = [
  ...(hasJvm() ? [{ name: 'JVM', start: startJvm, extension: 'clj' }] : []),
  { name: 'nbb', start: startNbb, extension: 'cljs' },
];

describe.each(servers)("the user's session on $name", ({ start, extension }) => {
  let dir, repl;
  beforeAll(async () => void (repl = await start((dir = project(files(extension))))));
  afterAll(() => repl.stop());

  // The folder of a REPL that Calva reaches by host and port has no port file.
  const ways = [
    { way: 'a second connection', folder: () => dir, cider: true },
    { way: 'a second connection and no cider-nrepl', folder: () => dir, cider: false },
    { way: 'Calva alone', folder: () => project(files(extension)), cider: true },
  ];

  describe.each(ways)('with $way', ({ way, folder, cider }) => {
    // nbb answers only with a value, and Calva shows each one that passes through it.
    const isQuiet = way !== 'Calva alone' || start !== startNbb;

    test('loads and test runs keep *1, *e and the namespace, and show one line each', async () => {
      const agent = await connect(folder(), repl.port, { cider });
      await byHand('(ns mine)');
      for (const code of ['(throw (ex-info "mine" {}))', ':c', ':b', ':a']) await byHand(code, { ns: 'mine' });
      calva.takeTerminal();

      const loaded = await agent.call('clojure_load_file', { filePath: `src/shop/cart.${extension}` });
      expect(loaded).toMatchObject({ status: 'ok', result: "#'shop.cart/total" });
      expect(loaded.stdout.trim()).toBe('loading');
      const failed = await agent.call('clojure_load_file', { filePath: `src/shop/broken.${extension}` });
      expect(failed.error).toContain(`src/shop/broken.${extension}:5`);
      expect(failed.text).not.toMatch(/\(def a 1\)|agent +clj/);
      const tested = await agent.call('clojure_run_tests', { namespaces: ['shop.cart-test'] });
      expect(tested).toMatchObject({ isError: false, summary: { test: 1, pass: 1 } });

      const { texts, ns } = calva.takeTerminal();
      const lines = texts.filter((text) => text.startsWith(';;'));
      expect(lines).toEqual([/cart\.clj/, /broken\.clj/, /tests/].map((line) => expect.stringMatching(line)));
      if (isQuiet) expect({ texts, ns }).toEqual({ texts: lines, ns: 'mine' });
      expect(await byHand('[*1 *2 *3 (ex-message *e) (str *ns*)]', { ns: 'mine' })).toBe('[:a :b :c "mine" "mine"]');
      expect(await logOf(agent, 'loading\n')).not.toEqual([]);
      expect(await logOf(agent, 'calva-bd.')).toEqual([]);
    });

    test("the user sees the agent's code and its result, and an error is described", async () => {
      const agent = await connect(folder(), repl.port, { cider });
      await byHand('(ns user)');
      calva.takeTerminal();
      expect(await agent.evaluate('(+ 1 2)')).toMatchObject({ result: '3' });
      expect(calva.takeTerminal().texts.slice(isQuiet ? 0 : -2)).toEqual(['(+ 1 2)', '3']);
      for (const reason of ['first', 'second']) {
        const { error } = await agent.evaluate(`(throw (ex-info "no" {:reason :${reason}}))`);
        expect(error).toContain(`:reason :${reason}`);
      }
      expect(await logOf(agent, '; agent ')).toEqual([]);
      expect(await agent.evaluate('(inc *1)')).toMatchObject({ result: '4' });
      expect(await agent.evaluate('(range)', { maxLength: 3 })).toMatchObject({ result: '(0 1 2 ...)' });
    });
  });

  test("another process behind the folder's port file gets none of the work", async () => {
    const other = project(files(extension));
    const stranger = await start(other);
    onTestFinished(stranger.stop);
    write(other, { [`src/only.${extension}`]: '(ns only)\n\n(def here :yes)\n' });
    const agent = await connect(other, repl.port);
    expect(await agent.call('clojure_load_file', { filePath: `src/only.${extension}` })).toMatchObject({
      status: 'ok',
    });
    expect(await byHand('only/here')).toBe(':yes');
  });

  test.each(['2.0.575', '2.0.560', '2.0.520', '2.0.480'])('Calva %s evaluates, fails and loads', async (version) => {
    const agent = await connect(dir, repl.port, { version });
    const printed = await agent.evaluate(`(do (println "on" "${version}") 1)`);
    expect([printed.result, printed.stdout.trim()]).toEqual(['1', `on ${version}`]);
    expect(await logOf(agent, `on ${version}`)).toHaveLength(1);
    expect(await logOf(agent, `"on" "${version}"`)).toHaveLength(1);
    const failed = await agent.evaluate('(throw (ex-info "the reason" {}))');
    expect(failed).toMatchObject({ status: 'error', error: expect.stringContaining('the reason') });
    expect(failed.stdout).toBeUndefined();
    const loaded = await agent.call('clojure_load_file', { filePath: `src/shop/cart.${extension}` });
    expect(loaded).toMatchObject({ result: "#'shop.cart/total" });
  });
});

describe.runIf(hasJvm())('stopping code on the JVM', () => {
  let dir, repl;
  beforeAll(async () => void (repl = await startJvm((dir = project()), ['-Djdk.attach.allowAttachSelf'])));
  afterAll(() => repl.stop());

  describe.each([
    { way: 'a second connection', folder: () => dir, version: '2.0.612' },
    { way: 'Calva alone', folder: () => project(), version: '2.0.612' },
    { way: 'an old Calva', folder: () => dir, version: '2.0.480' },
  ])('with $way', ({ folder, version }) => {
    test("an interrupt stops the agent's code, and none of the user's", async () => {
      const agent = await connect(folder(), repl.port, { version });
      await agent.evaluate(sleeper(version), { background: true });
      await logs(agent, `${version} sleeps`);
      const waiting = byHand('(do (Thread/sleep 1500) :waited)');
      expect(await agent.call('clojure_interrupt')).toMatchObject({ stopped: true });
      expect(await waiting).toBe(':waited');
      expect(await byHand('(do (Thread/sleep 300) :next)')).toBe(':next');
    });

    test('a deadline stops the code', async () => {
      const agent = await connect(folder(), repl.port, { version });
      await agent.evaluate('1');
      expect(await agent.evaluate(sleeper('late'), { timeoutMs: 1000 })).toMatchObject({ status: 'interrupted' });
      expect(await agent.evaluate('(* 6 7)')).toMatchObject({ result: '42' });
    });
  });

  test("code that waits behind the user's is not said to have stopped, and the user's is left alone", async () => {
    const agent = await connect(dir, repl.port);
    await agent.evaluate('(def gate (promise))');
    const users = byHand('(do (println "user waits") @gate)');
    await logs(agent, 'user waits');
    expect(await agent.evaluate(':behind', { timeoutMs: 300 })).toMatchObject({ status: 'running' });
    expect(await agent.call('clojure_interrupt')).toMatchObject({ stopped: false });
    await calva.connect({ port: repl.port, key: 'other', projectRoot: project() });
    await byHand('(deliver gate :opened)', { sessionKey: 'other' });
    expect(await users).toBe(':opened');
  });

  test("an agent cannot stop another's code", async () => {
    const agent = await connect(dir, repl.port);
    await agent.evaluate(sleeper('first'), { background: true, who: 'first' });
    await logs(agent, 'first sleeps');
    expect(await agent.call('clojure_interrupt', { who: 'second' })).toMatchObject({ stopped: false });
    expect(await agent.call('clojure_interrupt', { who: 'first' })).toMatchObject({ stopped: true });
  });

  test('a busy loop ends, and so does a load', async () => {
    const agent = await connect(dir, repl.port);
    await agent.evaluate('(def turns (atom 0))');
    const late = await agent.evaluate('(loop [] (swap! turns inc) (recur))', { timeoutMs: 500 });
    const { result } = await agent.evaluate('(let [seen @turns] (Thread/sleep 200) (= seen @turns))');
    expect(result).toBe(String(late.status === 'interrupted'));
    write(dir, { 'src/slow.clj': '(ns slow)\n\n(Thread/sleep 60000)\n' });
    const load = await agent.call('clojure_load_file', { filePath: 'src/slow.clj', timeoutMs: 1500 });
    expect(load).toMatchObject({ status: 'interrupted' });
  });

  test('at a breakpoint the agent is told, and the code is left to the user', async () => {
    const agent = await connect(dir, repl.port);
    await agent.evaluate('1');
    const paused = await agent.evaluate('(str #break "went" " on")', { timeoutMs: 20_000 });
    expect(paused).toMatchObject({ status: 'running', notes: [expect.stringContaining('breakpoint')] });
    window.resume();
    await logs(agent, '"went on"');
  });

  test("nothing is sent into the user's debugger", async () => {
    const agent = await connect(dir, repl.port);
    const users = byHand('(inc #break 1)');
    expect((await agent.evaluate(':unsent')).error).toContain('debugger');
    window.resume();
    expect(await users).toBe('2');
  });

  test('what a loaded file prints later reaches the log', async () => {
    write(dir, { 'src/later.clj': '(ns later)\n\n(def go (promise))\n\n(future (println @go))\n' });
    const agent = await connect(dir, repl.port, { key: 'mine' });
    await agent.call('clojure_load_file', { filePath: 'src/later.clj' });
    await byHand('(deliver later/go (str "after" "wards"))');
    const filter = { contains: 'afterwards', category: 'evaluationOutput' };
    const entries = async () => (await agent.call('clojure_repl_output_log', filter)).entries;
    await expect.poll(entries, patiently).toMatchObject([{ who: 'agent', 'repl-session-key': 'mine' }]);
  });

  test('input is given as it is, and the user is never asked', async () => {
    const agent = await connect(dir, repl.port);
    expect(await agent.evaluate('[(read-line) (read-line)]', { stdin: ' a \n' })).toMatchObject({
      result: '[" a " nil]',
    });
    write(dir, { 'src/asks.clj': '(ns asks)\n\n(read-line)\n' });
    expect((await agent.call('clojure_load_file', { filePath: 'src/asks.clj' })).text).not.toContain('typed');
  });

  test.each(['2.0.612', '2.0.480'])('a reconnect frees the session in Calva %s', async (version) => {
    const agent = await connect(dir, repl.port, { version });
    await agent.evaluate(sleeper(`lost ${version}`), { background: true });
    await logs(agent, `lost ${version} sleeps`);
    await calva.connect({ port: repl.port, key: 'clj', projectRoot: dir });
    await expect.poll(async () => (await agent.evaluate('(* 6 7)')).result, patiently).toBe('42');
  });
});

describe.runIf(hasJvm())('on shadow-cljs', () => {
  const API = 'shadow.cljs.devtools.api';
  let dir, repl;
  beforeAll(async () => void (repl = await startShadow((dir = project({ 'src/app/bad.cljs': '(nope)\n' })))));
  afterAll(() => repl.stop());

  async function connectTo(build: string) {
    const agent = await connect(dir, repl.port, { key: 'cljs', replType: 'cljs', cider: false });
    await byHand(`(${API}/repl ${build})`);
    return agent;
  }

  test.each([
    [':app', '(throw (js/Error. "boom"))', 'boom'],
    [':app', '(nope)', 'undeclared Var nope'],
    [':app', '(let [a])', 'REPL Error'],
    [':app', '#no/tag 1', 'No reader function'],
    [':bare', '1', 'No available JS runtime'],
  ])('in %s, %s is a failure, though Calva takes it for a success', async (build, code, words) => {
    const reply = await (await connectTo(build)).evaluate(code);
    expect(reply).toMatchObject({ status: 'error', isError: true, error: expect.stringContaining(words) });
  });

  test('a file that does not compile is a failure', async () => {
    const loaded = await (await connectTo(':app')).call('clojure_load_file', { filePath: 'src/app/bad.cljs' });
    expect(loaded.error).toContain('undeclared Var');
  });

  test('code for a build that has stopped does not run on the JVM', async () => {
    const agent = await connectTo(':app');
    await calva.connect({ port: repl.port, key: 'jvm', projectRoot: project() });
    await byHand(`(swap! ${API}/builds dissoc :app)`, { sessionKey: 'jvm' });
    for (let n = 0; n < 2; n++) expect((await agent.evaluate('(def leaked 1)')).isError).toBe(true);
    expect(await byHand("(resolve 'cljs.user/leaked)", { sessionKey: 'jvm' })).toBe('nil');
  });
});

test.runIf(hasJvm())("on Babashka, a result and an error are those of Calva's own connection", async () => {
  const dir = project({ 'bb.edn': '{}' });
  const { port, stop } = await startBabashka(dir);
  onTestFinished(async () => void (await stop()));
  const agent = await connect(dir, port, { cider: false });
  expect(await agent.evaluate('{:a [1 2]}')).toMatchObject({ result: '{:a [1 2]}' });
  expect((await agent.evaluate('(throw (ex-info "no" {:b 2}))')).error).toContain('{:b 2}');
});

describe('on nbb', () => {
  test.each(['2.0.612', '2.0.480'])('an evaluation fails when its REPL ends, in Calva %s', async (version) => {
    const dir = project();
    const repl = await startNbb(dir);
    onTestFinished(repl.stop);
    const agent = await connect(dir, repl.port, { version });
    const ending = await agent.evaluate('(js/process.exit 1)', { timeoutMs: 20_000 });
    expect(ending).toMatchObject({ isError: true, error: expect.stringContaining('may have run') });
  });

  test("background output reaches its own project's log alone", async () => {
    const dirs = [project(), project()];
    const agents = await Promise.all(dirs.map((dir, i) => home.connect(dir, { name: `agent-${i}` })));
    window = await openCalvaWindow(home, dirs);
    for (const [i, dir] of dirs.entries()) {
      const repl = await startNbb(dir);
      onTestFinished(repl.stop);
      await calva.connect({ port: repl.port, key: `clj:${i}`, projectRoot: dir });
    }
    await agents[1].evaluate('1');
    await agents[0].evaluate('(js/setTimeout #(println (str "la" "ter")) 20)');
    await logs(agents[0], 'later');
    expect(await logOf(agents[1], 'later')).toEqual([]);
  });
});
