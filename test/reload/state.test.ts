// What a reload must leave alone, and what it must not let a test rely on.
import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { contents, write } from '../support/product';
import { served } from '../support/served';
import { REPLS, testFile, verdictOf } from './support';

/** Several copies of one small running program. */
const PREFIXES = ['ran', 'edited', 'unseen', 'restarted'];
const appFiles = (prefix) => ({
  [`src/${prefix}/shapes.cljc`]: `(ns ${prefix}.shapes)
(defprotocol Shape (area [this]))
(defonce started (atom 0))
(def visits (atom []))
(defn plain [] 1)`,
  [`src/${prefix}/app.cljc`]: `(ns ${prefix}.app (:require [${prefix}.shapes :as shapes]))
(defrecord Square [side] shapes/Shape (area [_] (* side side (shapes/plain))))
(def squares (atom [(->Square 2)]))`,
  [`test/${prefix}/shapes_test.cljc`]: testFile(
    `${prefix}.shapes-test`,
    `[${prefix}.shapes :as shapes]`,
    '(deftest plain (is (= 1 (shapes/plain))))',
  ),
});

describe.each(REPLS)('on %s', (kind, start) => {
  const it = served(Object.assign({}, ...PREFIXES.map(appFiles)), start);
  const run = (name) => it.agent.call('clojure_run_tests', { namespaces: [name] });
  const value = async (code, namespace = 'user') => {
    const reply = await it.agent.evaluate(code, { namespace });
    return reply.result ?? reply.text;
  };
  const change = (path, old, changed) => write(it.dir, { [path]: contents(it.dir, path).replace(old, changed) });
  const lib = (name, source, check) =>
    write(it.dir, {
      [`src/${name}.cljc`]: `(ns ${name})\n${source}`,
      [`test/${name}_test.cljc`]: testFile(`${name}-test`, `[${name} :as lib]`, `(deftest works (is ${check}))`),
    });

  test.each(['unseen', 'edited', 'ran', 'restarted'])(
    "the running program's state outlives a change to a plain function (%s)",
    async (prefix) => {
      const [path, tests] = [`src/${prefix}/shapes.cljc`, `${prefix}.shapes-test`];
      await value(`(require '${prefix}.app)`);
      await value(
        '(swap! shapes/started inc) (swap! shapes/visits conj :home) (swap! squares conj (->Square 3))',
        `${prefix}.app`,
      );
      await value('(defn mine [] :scratch)', `${prefix}.shapes`);
      if (prefix === 'ran' || prefix === 'restarted') {
        await run(tests);
        utimesSync(join(it.dir, path), new Date(), new Date());
        expect(await run(tests)).not.toHaveProperty('reloaded');
      }
      if (prefix === 'restarted') await it.home.cli(['restart']);
      if (prefix === 'edited')
        await it.agent.edit([{ type: 'patch', filePath: path, oldText: '[] 1', newText: '[] 10' }]);
      else change(path, '[] 1', '[] 10');

      const reply = await run(tests);
      expect(reply).toMatchObject({ summary: { fail: 1 }, reloaded: [path] });
      const state = '[@shapes/started @shapes/visits (mapv shapes/area @squares) (shapes/mine)]';
      expect(await value(state, `${prefix}.app`)).toBe('[1 [:home] [40 90] :scratch]');
    },
  );

  test('a changed protocol, loaded with the edit, is followed by its implementers', async () => {
    const edit = {
      type: 'patch',
      filePath: 'src/ran/shapes.cljc',
      oldText: '(area [this])',
      newText: '(area [this]) (sides [this])',
    };
    expect((await it.agent.edit([edit], { load: true })).load).toMatchObject([
      { status: 'ok', reloaded: ['src/ran/app.cljc'] },
    ]);
    expect(await value('(shapes/area (->Square 1))', 'ran.app')).toBe('10');
  });

  test("a test leaves the program's atoms as it found them, except a defonce", async () => {
    lib('wiped', '(def db (atom {}))\n(defonce runs (atom 0))', '(and (reset! lib/db {:test 1}) (swap! lib/runs inc))');
    await value('(swap! db assoc :user 1)', 'wiped');
    expect((await run('wiped-test')).status).toBe('ok');
    expect(await value('[@db @runs]', 'wiped')).toBe('[{:user 1} 1]');
  });

  test('a load that fails after a declare is not taken for a redefinition', async () => {
    lib('declared', '(declare f)\n(def n 1)\n(defn f [] n)', '(= 1 (lib/f))');
    await run('declared-test');
    change('src/declared.cljc', '(declare f)\n(def n 1)', '(declare f g)\n(def n (nope))');
    expect(verdictOf(await run('declared-test'))).toBe('does not load');
    change('src/declared.cljc', '(nope)', '1');
    expect(await run('declared-test')).toEqual(expect.not.objectContaining({ notes: expect.anything() }));
  });

  test.runIf(kind === 'jvm')('a var that has become private in a load by the user is not used', async () => {
    lib('hidden', '(defn f [] 1)', '(= 1 (lib/f))');
    await run('hidden-test');
    change('src/hidden.cljc', 'defn', 'defn-');
    await value("(require 'hidden :reload)");
    expect(verdictOf(await run('hidden-test'))).toBe('does not load');
    change('src/hidden.cljc', 'defn-', 'defn');
    expect(verdictOf(await run('hidden-test'))).toBe('passes');
  });

  test.runIf(kind === 'jvm')('a var that was made anew by hand is followed by its users', async () => {
    lib('anew', '(defn f [] 1)', '(= 1 (lib/f))');
    await run('anew-test');
    await value("(ns-unmap 'anew 'f) (require 'anew :reload)");
    change('src/anew.cljc', '[] 1', '[] 2');
    expect(verdictOf(await run('anew-test'))).toBe('fails');
  });

  test('a function that is fixed only in the REPL fails, and is named', async () => {
    lib('fixed', '(defn f [] 2)', '(= 1 (lib/f))');
    await run('fixed-test');
    for (const fix of ['(defn f [] 1)', "(alter-var-root #'f (constantly (fn [] 1)))"]) {
      await value(fix, 'fixed');
      expect(await run('fixed-test')).toMatchObject({
        summary: { fail: 1 },
        notes: [expect.stringContaining('fixed/f')],
      });
    }
  });

  test('a function, method, test or namespace that no file has does not count, and lives on', async () => {
    lib('needy', '(defmulti m identity)\n(defn f [] 1)', '(= 1 (lib/f))');
    await run('needy-test');
    await value('(defn helper [] 1) (defmethod m :a [_] 1) (ns ghost) (def n 1)', 'needy');
    await value('(deftest mine (is false))', 'needy-test');
    expect(await run('needy-test')).toMatchObject({
      summary: { test: 1, fail: 0 },
      notes: [expect.stringContaining('needy-test/mine')],
    });

    for (const [source, named] of [
      ['(defn f [] (helper))', 'needy/helper is defined only in the REPL'],
      ['(defn f [] (m :a))', 'needy/m :a is defined only in the REPL'],
      ["(require 'ghost) (defn f [] ghost/n)", 'ghost, which exists only in the REPL'],
    ]) {
      lib('needy', `(defmulti m identity)\n${source}`, '(= 1 (lib/f))');
      const reply = await run('needy-test');
      expect(verdictOf(reply)).not.toBe('passes');
      expect(reply.text).toContain(named);
    }
    expect(await value('[(helper) (m :a) ghost/n]', 'needy')).toBe('[1 1 1]');
  });

  test('a first load evaluates each form once, and a new function no other', async () => {
    lib('counted', '(println (* 6 7))', 'true');
    expect((await run('counted-test')).stdout.trim()).toBe('42');
    lib('counted', '(defn added [])\n(println (* 6 7))', 'true');
    expect(await run('counted-test')).not.toHaveProperty('stdout');
  });

  test('a load that fails leaves the running code as it was', async () => {
    lib('steady', '(defmulti m identity)\n(defmethod m :a [_] 1)\n(defn f [] (m :a))', '(= 1 (lib/f))');
    await run('steady-test');
    change('src/steady.cljc', '[_] 1', '[_] (nope)');
    expect(verdictOf(await run('steady-test'))).toBe('does not load');
    expect(await value('(steady/f)')).toBe('1');
  });

  test('a defonce keeps its atom when its form changes, and that is said', async () => {
    lib('once', '(defonce n (atom 1))', '(= 1 @lib/n)');
    await run('once-test');
    change('src/once.cljc', '1', '2');
    expect(await run('once-test')).toMatchObject({
      summary: { pass: 1 },
      notes: [expect.stringContaining('once/n kept')],
    });
  });

  test('a deleted file takes its namespace with it', async () => {
    lib('gone', '(def n 1)', '(= 1 lib/n)');
    await run('gone-test');
    rmSync(join(it.dir, 'src/gone.cljc'));
    expect(verdictOf(await run('gone-test'))).toBe('does not load');
    lib('gone', '(def n 1)', '(= 1 lib/n)');
    expect(verdictOf(await run('gone-test'))).toBe('passes');
  });

  test('a load with no file brings in every change, and a load of one runs its expressions again', async () => {
    for (const name of ['needy', 'steady'])
      write(it.dir, { [`src/${name}.cljc`]: `(ns ${name}) (defn f [] :new) (println "hello")` });
    const { reloaded } = await it.agent.call('clojure_load_file');
    expect(reloaded).toEqual(expect.arrayContaining(['src/needy.cljc', 'src/steady.cljc']));
    expect(await value('[(needy/f) (steady/f)]')).toBe('[:new :new]');
    expect((await it.agent.call('clojure_load_file')).notes).toEqual(['The REPL already agrees with the files.']);
    expect((await it.agent.call('clojure_load_file', { filePath: 'src/needy.cljc' })).stdout.trim()).toBe('hello');
  });

  test('load: true evaluates no build file', async () => {
    const reply = await it.agent.edit([{ type: 'create', filePath: 'project.clj', content: '(defproject a "1")' }], {
      load: true,
    });
    expect(reply.note).toContain('Nothing was loaded');
    rmSync(join(it.dir, 'project.clj'));
  });

  test.runIf(kind === 'jvm')("a loaded function's source can be shown, also after it has moved", async () => {
    for (const above of ['', '\n(def a 1)\n']) {
      write(it.dir, { 'src/shown.clj': `(ns shown)${above}\n(defn f [] :here)` });
      await it.agent.call('clojure_load_file', { filePath: 'src/shown.clj' });
      expect(await value("(require 'clojure.repl) (clojure.repl/source-fn 'shown/f)")).toBe('"(defn f [] :here)"');
    }
  });

  test.runIf(kind === 'jvm')('a server is not started twice', async () => {
    lib(
      'server',
      '(defn backlog [] 1)\n(def socket (java.net.ServerSocket. 0 (backlog) (java.net.InetAddress/getLoopbackAddress)))',
      'lib/socket',
    );
    await run('server-test');
    const port = await value('(.getLocalPort server/socket)');
    change('src/server.cljc', '[] 1', '[] 2');
    expect((await run('server-test')).notes).toEqual([expect.stringContaining('server/socket kept')]);
    expect(await value('(.getLocalPort server/socket)')).toBe(port);
  });
});
