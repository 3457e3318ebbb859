import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { write } from '../support/product';
import { startJvm } from '../support/repls';
import { served, SOON } from '../support/served';

describe.runIf(hasJvm())('on the JVM, where each caller has its own session', () => {
  const it = served({ 'src/slow.clj': '(ns slow) (Thread/sleep 300) (def v 1)' }, startJvm);
  const sessionCount = async () =>
    Number((await it.agent.evaluate("(count @@#'nrepl.middleware.session/sessions)")).result);

  test('callers that start at once never meet a half-loaded namespace', async () => {
    const callers = [...Array(12).keys()].map(async (n) => {
      await sleep(n * 20);
      return (await it.agent.evaluate(n % 2 ? '1' : 'v', { who: `w${n}`, namespace: n % 2 ? 'user' : 'slow' })).result;
    });
    expect(await Promise.all(callers)).toEqual(Array(12).fill('1'));
  });

  test('the deadline interrupts, and returns the output so far', async () => {
    const reply = await it.agent.evaluate('(do (println "a") (Thread/sleep 60000))', { timeoutMs: 1500 });
    expect(reply).toMatchObject({ status: 'interrupted', stdout: 'a\n', isError: true });
    expect((await it.agent.evaluate('(* 6 7)')).result).toBe('42');
  });

  test('a busy loop has really stopped when the reply says so', async () => {
    await it.agent.evaluate('(def n (atom 0))');
    const reply = await it.agent.evaluate('(loop [] (swap! n inc) (recur))', { timeoutMs: 300 });
    const still = await it.agent.evaluate('(let [a @n] (Thread/sleep 100) (= a @n))');
    expect([reply.status, still.result]).toBeOneOf([
      ['interrupted', 'true'],
      ['running', 'false'],
    ]);
  });

  test('a thread that cannot be stopped is reported as running, and the next evaluation works', async () => {
    await it.agent.evaluate('(def go (atom true))');
    const reply = await it.agent.evaluate('(while @go (try (Thread/sleep 60000) (catch Throwable _)))', {
      timeoutMs: 1500,
    });
    expect(reply.status).toBe('running');
    expect(reply.notes.join()).toContain('-Djdk.attach.allowAttachSelf');
    expect((await it.agent.call('clojure_interrupt')).note).toContain('may still run');
    expect((await it.agent.evaluate('(reset! go false)')).result).toBe('false');
  });

  test("cancelling interrupts only that caller's work", async () => {
    await it.agent.evaluate('(def stage (atom nil))');
    const other = it.agent.evaluate('(while (not= @stage :woken) (Thread/sleep 10)) :unharmed', { who: 'other' });
    const code = '(try (reset! stage :asleep) (Thread/sleep 60000) (catch Exception _ (reset! stage :woken)))';
    const stage = async () => (await it.agent.evaluate('@stage', { who: 'third' })).result;
    const cancel = new AbortController();
    const cancelled = it.agent.call('clojure_evaluate_code', { code }, { signal: cancel.signal });
    await expect.poll(stage, SOON).toBe(':asleep');
    cancel.abort();
    await expect(cancelled).rejects.toThrow();
    await expect.poll(stage, SOON).toBe(':woken');
    expect((await other).result).toBe(':unharmed');
  });

  test('background work leaves its caller free, and clojure_interrupt stops it', async () => {
    expect((await it.agent.evaluate('(Thread/sleep 60000)', { background: true })).status).toBe('running');
    expect((await it.agent.evaluate('1')).result).toBe('1');
    expect((await it.agent.call('clojure_interrupt', { who: 'other' })).stopped).toBe(false);
    expect((await it.agent.call('clojure_interrupt')).stopped).toBe(true);
  });

  test('callers with one name do not share *1, and an error leaves it alone', async () => {
    const twin = await it.home.connect(it.dir);
    await it.agent.evaluate(':mine');
    await twin.evaluate(':theirs');
    await it.agent.evaluate('(/ 1 0)');
    expect((await it.agent.evaluate('[*1 (ex-message *e)]')).result).toBe('[:mine "Divide by zero"]');
  });

  test("a long session's class loaders do not pile up, and it keeps its values and added libraries", async () => {
    const evaluate = async (code) => (await it.agent.evaluate(code, { who: 'veteran' })).result;
    const loader = '(.getContextClassLoader (Thread/currentThread))';
    write(it.dir, { 'added/extra.clj': '(ns extra) (def v 7)' });
    await evaluate(`(.addURL ${loader} (.toURL (.toURI (java.io.File. "added")))) 1 2 3`);
    const step = '(if (= [*2 *3] [(- *1 1) (- *1 2)]) (inc *1) :lost)';
    expect(await evaluate(step.repeat(250))).toBe('253');
    expect(
      Number(await evaluate(`(count (take-while some? (iterate #(some-> % .getParent) ${loader})))`)),
    ).toBeLessThan(120);
    expect(await evaluate("(require 'extra) [extra/v *e]")).toBe('[7 nil]');
  });

  test('nor do they in a session that only runs tests', async () => {
    const depth = '(count (take-while some? (iterate #(some-> % .getParent) (clojure.lang.RT/baseLoader))))';
    write(it.dir, {
      'test/depth_test.clj': `(ns depth-test (:use clojure.test)) (deftest shallow (is (< ${depth} 20)))`,
    });
    const run = () => it.agent.call('clojure_run_tests', { namespaces: ['depth-test'], who: 'watcher' });
    for (let n = 0; n < 15; n++) expect((await run()).summary).toMatchObject({ pass: 1 });
  });

  test('sessions are bounded, and closed when their client leaves', async () => {
    const before = await sessionCount();
    const crowd = await it.home.connect(it.dir);
    for (let n = 0; n < 80; n++) await crowd.evaluate('1', { who: `agent-${n}` });
    await expect.poll(sessionCount, SOON).toBeLessThanOrEqual(64);
    await crowd.close();
    await expect.poll(sessionCount, SOON).toBeLessThanOrEqual(before);
  });

  test('stdin is read, then ends, and none is left over', async () => {
    expect((await it.agent.evaluate('(str "got:" (read-line))', { stdin: 'a\nb\n' })).result).toBe('"got:a"');
    expect((await it.agent.evaluate('(str "got:" (read-line))')).result).toBe('"got:"');
    expect((await it.agent.evaluate('[(read-line) (slurp *in*)]', { stdin: 'c\nd' })).result).toBe('["c" "d"]');
    expect((await it.agent.evaluate('(read-line)', { stdin: 'e' })).result).toBe('"e"');
  });

  test('a session that no longer answers is replaced', async () => {
    await it.agent.evaluate("(.close (get @(:session nrepl.middleware.interruptible-eval/*msg*) #'*in*))");
    expect((await it.agent.evaluate('1', { timeoutMs: 100 })).notes.join()).toContain('did not answer');
    expect((await it.agent.evaluate('2')).result).toBe('2');
  });

  test('a session that another client has closed is replaced, and the code runs once', async () => {
    await it.agent.evaluate('(def runs (atom 0))');
    for (const namespace of ['user', 'clojure.set']) {
      const { result: id } = await it.agent.evaluate(
        `(:id (meta (:session nrepl.middleware.interruptible-eval/*msg*)))`,
      );
      await it.agent.evaluate(`(swap! @#'nrepl.middleware.session/sessions dissoc ${id}) nil`, { who: 'closer' });
      await it.agent.evaluate('(swap! user/runs inc)', { namespace });
    }
    expect((await it.agent.evaluate('@runs')).result).toBe('2');
  });

  test('code whose namespace has been removed is never passed off as run', async () => {
    const evaluate = (code) => it.agent.evaluate(code, { who: 'remover' });
    await evaluate('(ns doomed)');
    expect((await evaluate("(remove-ns 'doomed) (+ 1 2)")).error).toContain('doomed does not exist');
    expect(await evaluate('(+ 1 2)')).toMatchObject({ result: '3', ns: 'user' });
  });

  test('a flood of output gives its head, tail and a count, while others are answered', async () => {
    const flood = it.agent.evaluate('(dotimes [i 200000] (println i "abcdefghijklmnopqrstuvwxyz"))', {
      timeoutMs: 100_000,
    });
    expect((await it.agent.evaluate('1', { who: 'other' })).result).toBe('1');
    const { stdout, text } = await flood;
    const [marker, cut] = /\n…\[(\d+) characters cut\]…\n/.exec(stdout)!;
    expect(stdout).toMatch(/^0 abc.*\n199999 abc\w+\n$/s);
    expect(stdout.length - marker.length + Number(cut)).toBe(1_088_890 + 200_000 * 28);
    expect(text.length).toBeLessThan(20_000);
  }, 120_000);

  test('an infinite value returns even with no limits', async () => {
    const reply = await it.agent.evaluate('(repeat (apply str (repeat 1000 "x")))', { maxLength: 0 });
    expect(reply.notes).toContain('Printing the value was stopped at 8 MB.');
  });

  test('output that comes after the evaluation is logged under its evaluator', async () => {
    await it.agent.evaluate('(future (Thread/sleep 200) (println "late")) nil', { who: 'early' });
    const late = async () =>
      (await it.agent.call('clojure_repl_output_log', { category: 'evaluationOutput', who: 'early' })).entries;
    await expect.poll(late, SOON).toMatchObject([{ text: 'late\n', 'repl-session-key': 'clj' }]);
  });

  test('long calls send progress', async () => {
    const updates: number[] = [];
    await it.agent.call(
      'clojure_evaluate_code',
      { code: '(Thread/sleep 1300)' },
      { onprogress: ({ progress }) => updates.push(progress) },
    );
    expect(updates[0]).toBe(1);
  });
});

describe.runIf(hasJvm())('on the JVM that lets nREPL attach its agent', () => {
  const it = served({}, (dir) => startJvm(dir, ['-Djdk.attach.allowAttachSelf']));

  test('a busy loop is stopped, on any Java', async () => {
    await it.agent.evaluate('(def n (atom 0))');
    expect((await it.agent.evaluate('(loop [] (swap! n inc) (recur))', { timeoutMs: 300 })).status).toBe('interrupted');
    expect((await it.agent.evaluate('(let [a @n] (Thread/sleep 100) (= a @n))')).result).toBe('true');
  });
});
