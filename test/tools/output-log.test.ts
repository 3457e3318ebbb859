import { appendFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { contents } from '../support/product';
import { startNbb } from '../support/repls';
import { served } from '../support/served';
import { openWindow } from '../support/window';

describe('a ring', () => {
  const it = served();
  const log = (input) => it.agent.call('clojure_repl_output_log', input);
  let window;
  beforeAll(async () => {
    window = await openWindow(it.home, [it.dir]);
    await window.emit([
      { category: 'evaluatedCode', text: '(inc 1)', who: 'ann', replSessionKey: 'clj' },
      { category: 'evaluationResults', text: '2', who: 'ann' },
      { category: 'evaluationErrorOutput', text: 'Boom at :output/line', who: 'ui' },
    ]);
  });

  test.each([
    [{}, [1, 2, 3]],
    [{ limit: 2 }, [2, 3]],
    [{ sinceLine: 0, limit: 2 }, [1, 2]],
    [{ who: 'ui' }, [3]],
    [{ category: 'evaluatedCode' }, [1]],
    [{ contains: 'Boom' }, [3]],
    [{ sinceLine: 3 }, []],
  ])('filters by %j', async (input, lines) =>
    expect((await log(input)).entries.map(({ line }) => line)).toEqual(lines),
  );

  // prettier-ignore
  test.each([
    ['[:find [(pull ?e [*]) ...] :in $ ?since :where [?e :output/line ?l] [(> ?l ?since)]]', [1], [{ line: 2, text: '2', who: 'ann' }, { line: 3 }]],
    ['[:find (pull ?e [:output/text :output/repl-session-key]) . :where [?e :output/category "evaluatedCode"]]', [], { text: '(inc 1)', 'repl-session-key': 'clj' }],
    ['[:find (max ?l) . :where [_ :output/line ?l]]', [], 3],
    ['[:find [(max ?l) (min ?l)] :where [_ :output/line ?l]]', [], [3, 1]],
    ['[:find (count ?e) ?w :where [?e :output/who ?w]]', [], [[1, 'ui'], [2, 'ann']]],
    ['[:find [?e ...] :where [?e :output/text ?t] [(re-find #"(?i)^boom\\s" ?t)]]', [], [3]],
    ['{:find [?e] :in [$ ?w] :where [[?e :output/who ?w] [?e :output/text ?t] (not [(re-find #"\\(" ?t)])]}', ['ann'], [[2]]],
    ['[:find [?e ...] :where [?e :output/text ?t] [(clojure.string/includes? ?t ":output/line")]]', [], [3]],
  ])('answers %s', async (query, inputs, result) => {
    expect({ result: JSON.parse((await log({ query, inputs })).text) }).toMatchObject({ result });
  });

  test('names the fault in a bad query', async () => {
    expect((await log({ query: '[:find ?e :where' })).error).toContain('does not read');
    expect((await log({ query: '[:find ?x :where [?e :output/line]]' })).error).toContain('?x');
    expect((await log({ query: '[:find ?e :where [(re-find #"(" ?e)]]' })).error).toMatch(
      /^Invalid regular expression/,
    );
  });

  test('keeps the newest 100,000, and tells a reader what it missed', async () => {
    await window.emit([...Array(100_500).keys()].map((n) => ({ category: 'otherOutput', text: `line ${n}` })));
    const page = await log({ sinceLine: 3, limit: 5000 });
    expect(page).toMatchObject({ dropped: 500, more: true, 'last-line': page.entries.at(-1).line });
    expect(page).not.toHaveProperty('cut');
    expect(page.entries[0].text).toBe('line 500');
    expect((await log({ query: '[:find (count ?e) . :where [?e :output/line]]' })).value).toBe(100_000);
  });

  test('stops a runaway query, which delays nobody', async () => {
    let ended = false;
    const runaway = log({ query: '[:find ?a ?b :where [?a :output/line] [?b :output/line]]' }).finally(
      () => (ended = true),
    );
    expect([(await log({ limit: 1 })).entries.length, ended]).toEqual([1, false]);
    expect((await runaway).error).toContain('stopped at its limit');
  });

  test('is bounded in bytes', async () => {
    await window.emit(Array(40).fill({ category: 'otherOutput', text: 'x'.repeat(1 << 20) }));
    expect((await it.home.status()).folders[0].ring).toEqual({ entries: 32, bytes: 32 << 20 });
  });
});

describe('the history', () => {
  const it = served({}, startNbb);
  const entries = async () =>
    JSON.parse((await it.home.cli(['call', 'clojure_repl_output_log'], { cwd: it.dir })).stdout).entries;
  const texts = async () => (await entries()).map(({ text }) => text);
  const stored = () => join(it.home.dir, 'output');
  const file = () =>
    join(
      stored(),
      readdirSync(stored()).find((name) => name.endsWith('.jsonl'))!,
    );
  const evaluate = (code) => it.home.cli(['eval', code], { cwd: it.dir });

  test("keeps agents' code across a crash, privately, and nothing else; line numbers only rise", async () => {
    await evaluate('(* 111 5)');
    await (await openWindow(it.home, [it.dir])).emit([{ category: 'evaluatedCode', text: '(typed)', who: 'ui' }]);
    const last = (await entries()).at(-1).line;
    await it.home.kill();
    expect(await texts()).toEqual(['(* 111 5)']);
    expect(contents('/', file())).not.toMatch(/"555"|typed/);
    expect(statSync(file()).mode & 0o077).toBe(0);
    await evaluate('2');
    expect((await entries())[1].line).toBeGreaterThan(last);
  });

  test('a torn last record loses only itself', async () => {
    appendFileSync(file(), '{"line":99999,"te');
    await it.home.cli(['restart']);
    await evaluate('3');
    await it.home.cli(['restart']);
    expect(await texts()).toEqual(['(* 111 5)', '2', '3']);
  });

  test('format 1 opens, and its newest 10,000 are kept', async () => {
    const records = [...Array(10_005).keys()].map(
      (n) => `{"line":${n + 1},"category":"evaluatedCode","text":"${n}","who":"a","timestamp":1}\n`,
    );
    writeFileSync(file(), `{"format":1,"folder":"x"}\n${records.join('')}`);
    await it.home.cli(['restart']);
    expect((await texts()).at(-1)).toBe('10004');
    expect((await it.home.status()).folders[0].ring.entries).toBe(10_000);
  });

  test('a file that cannot be read is set aside', async () => {
    writeFileSync(file(), '{"format":99}\nprecious\n');
    await it.home.cli(['restart']);
    expect(await texts()).toEqual([]);
    expect(
      contents(
        stored(),
        readdirSync(stored()).find((name) => name.includes('unreadable')),
      ),
    ).toContain('precious');
  });

  test('`output --clear` erases it', async () => {
    await evaluate('4');
    await it.home.cli(['output', '--clear'], { cwd: it.dir });
    await it.home.cli(['restart']);
    expect(await texts()).toEqual([]);
  });
});
