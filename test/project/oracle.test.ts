// Holds clojure_find against tools.analyzer.jvm, which expands every macro, on real libraries.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, it } from 'vitest';
import { Search } from '../../daemon/project/search/find';
import { hasCorpus, sourcesOf } from '../support/corpus';
import { clojureClasspath, has, hasJvm } from '../support/needs';
import { project, run } from '../support/product';
import { open } from './opened';

/** Set ORACLE_LIBRARIES to the names of other jars in /usr/share/java, for a wider run. */
const LIBRARIES = (process.env.ORACLE_LIBRARIES ?? 'instaparse test.check').split(' ');
const jarOf = (name) => `/usr/share/java/${name}.jar`;
const ANALYZER = [
  'tools.analyzer',
  'tools.analyzer.jvm',
  'tools.reader',
  'core.memoize',
  'core.cache',
  'data.priority-map',
  'asm',
].map(jarOf);
const canRun = hasJvm() && hasCorpus() && has(ANALYZER.every(existsSync), "Debian's libtools-analyzer-jvm-clojure");

it.runIf(canRun)('finds each use that the analyzer sees, and no local or other var', { timeout: 300_000 }, async () => {
  const sources = sourcesOf(LIBRARIES).filter(({ path }) => !/^META-INF|\.cljs$|^cljs/.test(path));
  const folder = project(Object.fromEntries(sources.map(({ path, text }) => [`src/${path}`, text])));
  const classPath = [clojureClasspath, ...ANALYZER, ...LIBRARIES.map(jarOf)].join(delimiter);
  const { code, stdout, stderr } = await run('java', [
    ...['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-cp', classPath, 'clojure.main'],
    ...[join(import.meta.dirname, 'resolved-symbols.clj'), ...sources.map(({ path }) => path)],
  ]);
  const seen = new Set(stdout.trim().split('\n'));
  const claims = [...seen]
    .map((line) => line.split(' '))
    .map(([file, line, name, meaning]) => ({ place: `src/${file} ${line}`, name, meaning }));
  const claimed = new Set(claims.map(({ place, name }) => `${place} ${name}`));

  const opened = open(folder);
  const index = await opened.index();
  const vars = new Set(claims.map(({ meaning }) => meaning).filter((meaning) => meaning?.includes('/')));
  const [missed, wrong]: string[][] = [[], []];
  let uses = 0;
  for (const symbol of vars) {
    const page = await new Search(opened, index, { offset: 0, context: 0, maxLength: Infinity }).symbol(symbol);
    const rows = new Map<string, string>();
    let file = '';
    for (const row of page.split('\n').slice(1)) {
      if (/^\d+ /.test(row)) rows.set(`${file} ${parseInt(row)}`, row);
      else file = row;
    }
    const places = new Set(claims.filter(({ meaning }) => meaning === symbol).map(({ place }) => place));
    uses += places.size;
    missed.push(...[...places].filter((place) => !rows.has(place)).map((place) => `${symbol} ${place}`));
    for (const [place, row] of rows) {
      const isContradicted = !places.has(place) && claimed.has(`${place} ${symbol.slice(symbol.indexOf('/') + 1)}`);
      if (isContradicted && !row.endsWith(';; unsure')) wrong.push(`${symbol} ${place}: ${row}`);
    }
  }
  if (process.env.ORACLE_LIBRARIES) console.log(`${uses} uses of ${vars.size} vars`);
  expect(code, stderr).toBe(0);
  expect(uses).toBeGreaterThan(2000);
  expect({ missed, wrong }).toEqual({ missed: [], wrong: [] });
});
