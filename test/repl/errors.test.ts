// How an evaluation fails, and what cannot break a session.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { scratch, write } from '../support/product';
import { startJvm, startNbb } from '../support/repls';
import { served } from '../support/served';

const FILES = {
  'src/shop/order.cljc': `(ns shop.order (:require [vendor.db :as db]))
(defn save [id]
  (try (db/insert id)
       (catch #?(:cljs :default :default Exception) e
         (throw (ex-info "not saved" {:id id} e)))))
`,
  'src/shop/tax.cljc': '(ns shop.tax)\n(defn rate "Per cent." [] 19)\n',
  'src/shop/unloaded.cljc': '(ns shop.unloaded)\n(defn fee [] 1)\n',
};
const LIBRARY = {
  'vendor/db.cljc': '(ns vendor.db)\n(defn insert [id]\n  (throw (ex-info "duplicate key" {:table :orders})))\n',
};

/** On the class path, but outside the project. */
const withLibrary = (start) => (dir) => {
  symlinkSync(write(scratch(), LIBRARY), join(dir, 'test'));
  return start(dir);
};
const [nbb, jvm] = [withLibrary(startNbb), withLibrary(startJvm)];

describe.each([['nbb', nbb], ...(hasJvm() ? [['the JVM', jvm] as const] : [])] as const)('on %s', (_, start) => {
  const it = served(FILES, start);

  test("each cause has its own data, and the project's frames come first", async () => {
    const reply = await it.agent.evaluate('(save 7)', { namespace: 'shop.order' });
    expect(reply.error).toMatch(
      /^\S*ExceptionInfo: not saved\nex-data: \{:id 7\}\nCaused by: \S*ExceptionInfo: duplicate key\nex-data: \{:table :orders\}\nat shop.order\/save \(src\/shop\/order.cljc:\d\)/,
    );
    expect(reply).not.toHaveProperty('stderr');
  });

  test('the last file that was loaded is not blamed', async () => {
    await it.agent.call('clojure_load_file', { filePath: 'src/shop/tax.cljc' });
    expect((await it.agent.evaluate('(nope)')).error).not.toMatch(/tax|form-init|NO_SOURCE/);
  });

  test('a namespace that was entered but not loaded says to load it', async () => {
    const { error } = await it.agent.evaluate('(ns shop.unloaded) (fee)', { who: 'hasty' });
    expect(error).toMatch(/src\/shop\/unloaded.cljc defines fee.*clojure_load_file/);
  });

  test('in-ns counts after a comment', async () => {
    expect(
      (await it.agent.evaluate("; go\n(in-ns 'aa) (clojure.core/str clojure.core/*ns*)", { who: 'w' })).result,
    ).toBe('"aa"');
  });

  test('our own work leaves *1, *2, *3 and *e alone', async () => {
    await it.agent.evaluate(':c :b :a (throw (ex-info "mine" {}))');
    await it.agent.evaluate('1', { namespace: 'no.such', who: 'other' });
    expect((await it.agent.evaluate('[*1 *2 *3 (ex-message *e)]')).result).toBe('[:a :b :c "mine"]');
  });

  if (start !== jvm) return;

  test("a library's frames follow the project's", async () => {
    expect((await it.agent.evaluate('(shop.order/save 1)')).error).toMatch(/order.cljc:3\).*\nat vendor.db\/insert/s);
  });

  test('what the code wrote to stderr stays', async () => {
    const reply = await it.agent.evaluate('(do (binding [*out* *err*] (print "mine")) (/ 1 0))');
    expect(reply).toMatchObject({ stderr: 'mine', error: expect.stringContaining('Divide by zero') });
  });

  test.each(['(.interrupt (Thread/currentThread))', '(.close *in*)', '(map #(.interrupt %) [(Thread/currentThread)])'])(
    'the session outlives %s',
    async (code) => {
      expect((await it.agent.evaluate(code)).status).toBe('ok');
      expect((await it.agent.evaluate('(+ 1 1)')).result).toBe('2');
    },
  );

  test('stdin that one call left is not read by the next', async () => {
    expect((await it.agent.evaluate('(read) [*1 (read)]', { stdin: '1 2 3' })).result).toBe('[1 2]');
    expect((await it.agent.evaluate('(read-line)', { stdin: 'fresh' })).result).toBe('"fresh"');
  });

  test('a namespace that was never required says so', async () => {
    write(it.dir, { 'src/shop/fresh.clj': '(ns shop.fresh) (def a 1)' });
    expect((await it.agent.evaluate('shop.fresh/a')).error).toContain('shop.fresh is not loaded. Require it first.');
  });

  test('a loaded function has its source', async () => {
    await it.agent.call('clojure_load_file', { filePath: 'src/shop/tax.cljc' });
    const { stdout } = await it.agent.evaluate("(require 'clojure.repl) (clojure.repl/source shop.tax/rate)");
    expect(stdout).toBe('(defn rate "Per cent." [] 19)\n');
  });
});

describe.runIf(hasJvm())('on the JVM in a container', () => {
  // It says that it runs in a folder which exists here too, with other files.
  const elsewhere = write(scratch(), { 'unrelated.txt': '' });
  const files = {
    'scripts/go.clj': '(ns go)\n(def here *file*)\n(defn fail [] (/ 1 0))\n',
    'src/user.clj': `(System/setProperty "user.dir" "${elsewhere}")`,
  };
  const it = served(files, startJvm);

  test("its paths are the container's, and ours are the project's", async () => {
    await it.agent.call('clojure_load_file', { filePath: 'scripts/go.clj' });
    expect((await it.agent.evaluate('go/here')).result).toBe(`"${elsewhere}/scripts/go.clj"`);
    expect((await it.agent.evaluate('(go/fail)')).error).toContain('at go/fail (scripts/go.clj:3)');
  });
});
