import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Decoder, encode } from '../../daemon/repl/nrepl/bencode';
import { hasJvm } from '../support/needs';
import { write } from '../support/product';
import { served, SOON } from '../support/served';
import { greetDaemon } from '../support/window';
import { startBabashka, startCider, startShadow } from './stand-ins/start';

describe.runIf(hasJvm())('on shadow-cljs', () => {
  const it = served({ 'src/app/ui.cljs': '(ns app.ui)\n(def a 1)\n', 'src/app/bad.cljs': '(nope)\n' }, startShadow);
  const inApp = (code, input = {}) => it.agent.evaluate(code, { replSessionKey: 'shadow:app', ...input });
  const onJvm = (code, input = {}) => it.agent.evaluate(code, { replSessionKey: 'shadow', ...input });
  const API = 'shadow.cljs.devtools.api';

  test('each running build is a session, with its runtimes', async () => {
    const { sessions } = await it.agent.call('clojure_list_sessions');
    expect(sessions).toMatchObject([
      { replSessionKey: 'shadow', route: 'nrepl', note: expect.stringMatching(/not running: idle\.$/) },
      {
        replSessionKey: 'shadow:app',
        builds: [{ buildId: ':app', runtimeCount: 2, mostRecentRuntime: { runtimeId: 4 } }],
      },
      { replSessionKey: 'shadow:bare', builds: [{ runtimeCount: 0 }] },
    ]);
  });

  test.each([
    ['(throw (js/Error. "boom"))', 'boom'],
    ['(nope)', 'undeclared Var nope'],
    ['(let [a])', 'REPL Error'],
    ['#no/tag 1', 'No reader function'],
  ])('%s is a failure, said once, and ends the call', async (code, words) => {
    const reply = await inApp(`${code} :unreached`);
    expect(reply).toMatchObject({ status: 'error', isError: true, error: expect.stringContaining(words) });
    expect(reply).not.toHaveProperty('stderr');
    expect((await onJvm(`(some #{":unreached"} @${API}/received)`)).result).toBe('nil');
  });

  test('nil with error output of its own is no failure', async () => {
    expect(await inApp('(warn)')).toMatchObject({ status: 'ok', result: 'nil', stderr: 'careful\n' });
  });

  test('a missing runtime is a failure, and no namespace is blamed', async () => {
    const reply = await it.agent.evaluate('1', { replSessionKey: 'shadow:bare', namespace: 'app.ui' });
    expect(reply).toMatchObject({ status: 'error', error: expect.stringMatching(/^No available JS runtime/) });
  });

  test('targetRuntimeId picks a runtime for one call, and keeps its output', async () => {
    expect(await inApp('(println "hi") 0', { targetRuntimeId: 5 })).toMatchObject({
      result: '5',
      stdout: 'hi\n',
      'shadow-build': ':app',
      'shadow-runtime-id': 5,
    });
    expect((await inApp('0')).result).toBe('4');
    expect((await inApp('0', { targetRuntimeId: 9 })).status).toBe('error');
    expect((await onJvm('0', { targetRuntimeId: 5 })).error).toContain('session of a shadow-cljs build');
  });

  test('a .cljs file goes to the build that has a runtime, and never to the JVM', async () => {
    const load = (input) => it.agent.call('clojure_load_file', input);
    expect(await load({ filePath: 'src/app/ui.cljs' })).toMatchObject({ status: 'ok', 'session-key': 'shadow:app' });
    expect((await load({ filePath: 'src/app/bad.cljs' })).error).toContain('undeclared Var');
    expect((await load({ filePath: 'src/app/ui.cljs', replSessionKey: 'shadow' })).error).toContain('is ClojureScript');
    expect((await onJvm("(find-ns 'app.ui)")).result).toBe('nil');
  });

  test("a load takes the editor's unsaved text, although shadow-cljs would read the disk", async () => {
    const { rpc, socket } = await greetDaemon(it.home);
    onTestFinished(() => void socket.destroy());
    rpc.onRequest('document/read', () => ({ text: '(ns app.ui)\n(nope)\n', version: 2, dirty: true }));
    const facts = {
      name: 'test',
      pid: process.pid,
      focusedAt: 1,
      userSettings: {},
      folders: [{ path: it.dir, settings: {} }],
    };
    await rpc.sendRequest('window/announce', facts);
    await rpc.sendNotification('window/documents', { paths: [join(it.dir, 'src/app/ui.cljs')] });
    // Its answer shows that the notification has been handled.
    await rpc.sendRequest('window/announce', facts);
    expect((await it.agent.call('clojure_load_file', { filePath: 'src/app/ui.cljs' })).error).toContain(
      'undeclared Var',
    );
  });

  test('a session that an agent switches is followed there and back, for that agent alone', async () => {
    await onJvm(`(${API}/repl :app)`, { who: 'switcher' });
    expect((await onJvm('(nope)', { who: 'switcher' })).error).toContain('undeclared Var');
    expect((await onJvm('(+ 1 1)')).result).toBe('2');
    await onJvm(':cljs/quit', { who: 'switcher' });
    expect(await onJvm('(+ 1 1)', { who: 'switcher' })).toMatchObject({ result: '2', ns: 'user' });
  });

  test("a build's session stays the build's after :cljs/quit", async () => {
    await inApp(':cljs/quit');
    expect((await inApp('0')).result).toBe('4');
  });

  test("symbols are looked up in the build's compiler", async () => {
    const input = { clojureSymbol: 'lib/twice', replSessionKey: 'shadow:app' };
    expect(await it.agent.call('clojure_symbol_info', input)).toMatchObject({ doc: 'Doubles.', 'arglists-str': '[n]' });
  });

  test('code for a build whose watch has stopped does not run on the JVM', async () => {
    await onJvm(`(swap! ${API}/builds dissoc :app)`);
    for (let n = 0; n < 2; n++) expect((await inApp('(def leaked 1)')).isError).toBe(true);
    expect((await onJvm("(resolve 'cljs.user/leaked)")).result).toBe('nil');
  });
});

describe.runIf(hasJvm())('on Babashka', () => {
  const it = served({ 'bb.edn': '{}' }, startBabashka);

  test('it is found with no port file', async () => {
    expect(await it.agent.evaluate('(+ 1 2)')).toMatchObject({ result: '3', 'session-key': 'bb' });
  });

  test('each caller keeps its *1, through our own work too', async () => {
    await it.agent.evaluate(':mine');
    await it.agent.evaluate(':theirs', { who: 'other' });
    const failed = await it.agent.evaluate('(binding [*out* *out*] (/ 1 0))', { namespace: 'clojure.set' });
    expect(failed.error).toContain('Divide by zero');
    expect(failed).not.toHaveProperty('stderr');
    expect((await it.agent.evaluate('[*1 (ex-message *e)]')).result).toBe('[:mine "Divide by zero"]');
  });

  test('code gets its stdin, then end-of-file', async () => {
    expect((await it.agent.evaluate('(read-line) [*1 (read-line)]', { stdin: 'a\nb\n' })).result).toBe('["a" "b"]');
    expect((await it.agent.evaluate('(read-line)')).result).toBe('nil');
  });

  test('print limits cut the value, and do not reach lazy code', async () => {
    expect((await it.agent.evaluate('(range)', { maxLength: 2 })).result).toBe('(0 1 ...)');
    expect((await it.agent.evaluate('(for [_ [1]] (count (str (vec (range 30)))))')).result).toBe('(81)');
  });

  test('a caller that is stuck does not hold up another', async () => {
    await it.agent.evaluate('(def gate (promise))');
    expect((await it.agent.evaluate('@gate', { who: 'stuck', timeoutMs: 300 })).status).toBe('running');
    expect((await it.agent.evaluate('(deliver gate :open) 1')).result).toBe('1');
    await expect.poll(async () => (await it.agent.evaluate('*1', { who: 'stuck' })).result, SOON).toBe(':open');
  });
});

describe.runIf(hasJvm())('with cider-nrepl', () => {
  const it = served({ 'src/my file.clj': '' }, startCider);

  test('ClojureDocs answers', async () => {
    expect((await it.agent.call('clojuredocs_info', { clojureSymbol: 'map' })).examples).toEqual(['(map inc [1])']);
    expect((await it.agent.call('clojuredocs_info', { clojureSymbol: 'nope' })).error).toContain('No ClojureDocs');
  });

  test('a file is a path, and the classes of a Java member are bounded', async () => {
    expect((await it.agent.call('clojure_symbol_info', { clojureSymbol: 'f' })).file).toMatch(
      /^[^:]*src\/my file.clj$/,
    );
    expect((await it.agent.call('clojure_symbol_info', { clojureSymbol: '.toString' })).text.length).toBeLessThan(1000);
  });
});

describe('on a server of an unknown dialect', () => {
  const received: any[] = [];

  /** As Basilisp's: it does not answer our first question. */
  async function startUnknown(dir) {
    const server = createServer((socket) => {
      const decoder = new Decoder((message: any) => {
        const send = (reply) => socket.write(encode({ ...reply, id: message.id }));
        received.push(message);
        if (/calva-bd/.test(message.code)) return;
        if (/nope/.test(message.code)) [{ err: 'unable to resolve nope\n' }, { ex: 'Exception' }].forEach(send);
        else if (message.op === 'eval') send({ value: '42', ns: 'user' });
        send({ 'new-session': 'one', status: ['done'] });
      });
      socket.on('data', (chunk) => decoder.push(chunk)).on('error', () => {});
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    write(dir, { '.nrepl-port': String((server.address() as any).port) });
    return { stop: () => server.close() };
  }

  const it = served({ 'test/a_test.clj': '(ns a-test) (clojure.test/deftest t)' }, startUnknown);

  test('code goes as written, and the first reply says what is lacking', async () => {
    const first = await it.agent.evaluate('(answer)');
    expect(first).toMatchObject({ result: '42', notes: [expect.stringContaining('no print limits')] });
    expect(received.at(-1).code).toBe('(answer)');
    expect(await it.agent.evaluate('(answer)')).not.toHaveProperty('notes');
    expect(await it.agent.evaluate('(nope)')).toMatchObject({ status: 'error', error: 'unable to resolve nope' });
  });

  test('a test run is refused', async () => {
    expect((await it.agent.call('clojure_run_tests')).error).toMatch(/no print limits.*test runs/);
  });
});
