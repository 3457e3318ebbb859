import { describe, expect, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { write } from '../support/product';
import { startJvm } from '../support/repls';
import { served } from '../support/served';

describe.runIf(hasJvm())('with a JVM REPL', () => {
  const it = served(
    {
      'src/app/core.clj':
        '(ns app.core (:require [clojure.string :as str]))\n(defn words "Splits." [s] (str/split s #" "))\n',
    },
    startJvm,
  );
  const call = (tool, input) => it.agent.call(`clojure_${tool}`, input);
  const read = async (filePath, input = {}) => (await call('read_forms', { filePath, ...input })).text;

  test('a var is described before it is loaded, and at its present line after', async () => {
    const input = { clojureSymbol: 'app.core/words' };
    expect(await call('symbol_info', input)).toMatchObject({ doc: 'Splits.', line: 2, loaded: false });
    await it.agent.evaluate("(require 'app.core)");
    write(it.dir, {
      'src/app/core.clj': '(ns app.core (:require [clojure.string :as str]))\n\n(defn words [s] (str/split s #" "))\n',
    });
    const loaded = await call('symbol_info', input);
    expect([loaded.file, loaded.line, loaded.loaded]).toEqual(['src/app/core.clj', 3, undefined]);
  });

  test("a dependency's source is the one that the REPL shows, at the line that it says", async () => {
    for (const name of ['clojure.string/split', 'clojure.core/proxy']) {
      const { source, file, line } = await call('symbol_info', { clojureSymbol: name, source: true });
      const { stdout, result } = await it.agent.evaluate(
        `(require 'clojure.repl) (clojure.repl/source ${name}) (:line (meta #'${name}))`,
      );
      expect([`${source}\n`, `${line}`]).toEqual([stdout, result]);
      expect(await read(`${file}:${line}`)).toContain(`${line} | ${source.split('\n')[0]}`);
    }
  });

  test("a jar's file is read by any of its names, and never written", async () => {
    const { result } = await it.agent.evaluate('(symbol (str (clojure.java.io/resource "clojure/set.clj")))');
    const outline = await read('clojure.set');
    expect(outline).toMatch(/^;; clojure[-\d.]*\.jar:clojure\/set.clj: \d+ lines, read-only\n[^]*defn union/);
    expect([await read(result), await read('clojure/set.clj')]).toEqual([outline, outline]);
    expect((await it.agent.edit([{ type: 'delete', filePath: result, name: 'union' }])).isError).toBe(true);
    expect(await read('/usr/share/java/ring-core.jar:ring/util/response.clj')).toContain('not on the class path');
  });

  test("a search shows a dependency's definition, and its uses when asked", async () => {
    const find = async (input) => (await call('find', input)).text;
    expect(await find({ symbol: 'str/split' })).toMatch(
      /^;; clojure.string\/split: 1 definition, 1 use\n.*\.jar:clojure\/string.clj\n\d+ \(defn split\nsrc\/app\/core.clj\n/,
    );
    expect(await find({ symbol: 'str/split', dependencies: true })).toMatch(/string.clj\n[^]*split-lines: /);
    expect(await find({ text: '(defrecord Server', paths: ['nrepl'] })).toContain('.jar:nrepl/server.clj\n');
    expect(await find({ paths: ['nrepl'] })).toMatch(/\nnrepl.server .*\.jar:nrepl\/server.clj ;; Default server/);
  });
});
