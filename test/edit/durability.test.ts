// The built product, beside crashes, restarts and other programs.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { contents, project, write } from '../support/product';
import { freshHome } from '../support/served';

const isWindows = process.platform === 'win32';
const setA = (filePath, value) => ({ type: 'replace', filePath, name: 'a', newForm: `(def a ${value})` });

test('a batch of 400 files that is killed while swapping is whole or undone at the next start', async () => {
  const names = [...Array(400).keys()].map((n) => `src/f${n}.clj`);
  const [home, dir] = [freshHome(), project(Object.fromEntries(names.map((name) => [name, '(def a 1)\n'])))];
  const agent = await home.connect(dir);
  const { pid } = await home.status();
  const watcher = fs.watch(join(dir, 'src'), (_, name) => {
    if (name !== 'f0.clj') return;
    watcher.close();
    process.kill(pid, 'SIGKILL');
  });
  await Promise.all([once(watcher, 'close'), agent.edit(names.map((name) => setA(name, 2))).catch(() => undefined)]);
  await home.cli(['edits'], { cwd: dir });
  expect(new Set(names.map((name) => contents(dir, name))).size).toBe(1);
  expect(fs.readdirSync(join(dir, 'src'))).toHaveLength(400);
});

test.skipIf(isWindows)("none of another program's appends is lost during edits", async () => {
  const dir = project({ 'a.clj': '(def a 0)\n' });
  const agent = await freshHome().connect(dir, { env: { PATH: '' } });
  const script = `let n = 0;
    setInterval(() => require('fs').appendFileSync('a.clj', ';; ' + n++ + '\\n'), 2);
    process.stdin.on('data', () => process.exit(fs.writeFileSync('count', String(n))));
    console.log('ready');`;
  const appender = spawn(process.execPath, ['-e', script], { cwd: dir });
  onTestFinished(() => void appender.kill());
  await once(appender.stdout, 'data');
  let applied = 0;
  for (let n = 1; n <= 200; n++) if (!(await agent.edit([setA('a.clj', n)])).isError) applied = n;
  appender.stdin.write('stop');
  await once(appender, 'exit');
  const numbers = () => (contents(dir, 'a.clj').match(/(?<=;; )\d+/g) ?? []).map(Number).sort((a, b) => a - b);
  await expect.poll(numbers, { timeout: 15_000 }).toEqual([...Array(Number(contents(dir, 'count'))).keys()]);
  expect([applied > 0, contents(dir, 'a.clj').split('\n', 1)[0]]).toEqual([true, `(def a ${applied})`]);
});

test('edits are listed, shown and undone after a crash, from a private journal', async () => {
  const [home, dir, other] = [freshHome(), project({ 'a.clj': '(def a 1)\n' }), project()];
  const agent = await home.connect(dir, { name: 'claude' });
  const first = (await agent.edit([setA('a.clj', 2), { type: 'create', filePath: 'b/b.clj', content: '(b)' }]))[
    'edit-id'
  ];
  const second = (await agent.edit([setA('a.clj', '"\x1b[2J"')], { who: 'helper' }))['edit-id'];
  await agent.close();
  await home.kill();
  const cli = (...args) => home.cli(args, { cwd: dir });
  const when = String.raw`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`;
  expect((await cli('edits')).stdout).toMatch(
    new RegExp(`^${second}  ${when}  helper  a.clj\n${first}  ${when}  claude  a.clj, b/b.clj\n$`),
  );
  expect((await home.cli(['edits', '--json'], { cwd: other })).stdout).toBe('[]\n');
  expect((await cli('edits', second)).stdout).toContain('+++ a.clj\n@@ -1 +1 @@\n-(def a 2)\n+(def a "\\u001b[2J")');
  const journal = join(home.dir, 'edits');
  const modes = [journal, join(journal, fs.readdirSync(journal)[0])].map((path) => fs.statSync(path).mode & 0o777);
  if (!isWindows) expect(modes).toEqual([0o700, 0o600]);

  expect(await cli('undo', first)).toMatchObject({ code: 1, stderr: expect.stringContaining('has changed since') });
  expect(await cli('undo')).toMatchObject({ code: 0, stdout: `Edit ${second} is undone:\n  a.clj\n` });
  const again = await home.connect(dir, { name: 'claude' });
  expect((await again.call('clojure_undo_edit')).remedy).toContain(first);
  expect((await again.call('clojure_undo_edit', { editId: first })).isError).toBe(false);
  expect([contents(dir, 'a.clj'), fs.existsSync(join(dir, 'b'))]).toEqual(['(def a 1)\n', false]);
  expect(await cli('undo')).toMatchObject({ code: 1, stderr: expect.stringContaining('no edit to undo') });
});

test('a record of format 1 can be undone', async () => {
  const [home, dir] = [freshHome(), project({ 'a.clj': '(ns a)\n(def a 2)\n' })];
  const path = join(dir, 'a.clj');
  const actor = { callerId: 'c', who: 'w' };
  const heading = { format: 1, id: '0000000a', time: 1700000000000, actor, folder: dir, paths: [path] };
  const hunks = [{ start: 7, line: 2, before: '(def a 1)\n', after: '(def a 2)\n' }];
  const digest = createHash('sha1').update(contents(dir, 'a.clj')).digest('base64');
  const lines = [heading, [{ path, hunks, digest }]].map((line) => `${JSON.stringify(line)}\n`);
  write(home.dir, { 'edits/1700000000000-0000000a.jsonl': lines.join('') });
  await home.cli(['undo'], { cwd: dir });
  expect(contents(dir, 'a.clj')).toBe('(ns a)\n(def a 1)\n');
});

test('a file that is planned in a worker is edited, refused and undone like any other', async () => {
  const text = `(def a 1)\n${'(def filler "é")\n'.repeat(150_000)}`;
  const dir = project({ 'a.clj': text });
  const agent = await freshHome().connect(dir, { env: { PATH: '' } });
  expect((await agent.edit([{ ...setA('a.clj', 2), name: 'b' }])).edits[0].error).toContain('No form defines');
  const reply = await agent.edit([setA('a.clj', 2), { type: 'append', filePath: 'a.clj', code: '(z)' }]);
  expect(reply.files[0].edits).toEqual([
    { index: 0, lines: '1' },
    { index: 1, lines: '150003' },
  ]);
  expect(contents(dir, 'a.clj') === `${text.replace('1', '2')}\n(z)\n`).toBe(true);
  await agent.call('clojure_undo_edit');
  expect(contents(dir, 'a.clj') === text).toBe(true);
});
