import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contents, DIST, project, run, scratch, write } from '../support/product';
import { freshHome, served } from '../support/served';

const it = served();
const setA = (filePath, value = 2) => ({ type: 'replace', filePath, name: 'a', newForm: `(def a ${value})` });
const onUnix = test.skipIf(process.platform === 'win32');
const refusal = async (edit) => (await it.agent.edit([edit])).edits[0];

onUnix('keeps the mode and symbolic links, in a path with spaces', async () => {
  write(it.dir, { 'my src/réal.clj': '(def a 1)' });
  fs.chmodSync(join(it.dir, 'my src/réal.clj'), 0o750);
  fs.symlinkSync('my src/réal.clj', join(it.dir, 'link.clj'));
  await it.agent.edit([setA('link.clj')]);
  expect(contents(it.dir, 'my src/réal.clj')).toBe('(def a 2)');
  expect(fs.lstatSync(join(it.dir, 'link.clj')).isSymbolicLink()).toBe(true);
  expect(fs.statSync(join(it.dir, 'link.clj')).mode & 0o777).toBe(0o750);
});

test.each([
  ['latin1.clj', Buffer.from('(def a "é")', 'latin1'), 'latin1.clj is not UTF-8'],
  ['utf16.clj', Buffer.from('(def a 1)', 'utf16le'), 'utf16.clj is not UTF-8'],
  ['cr.clj', '(def a 1)\r(def b 2)\r', 'CR alone'],
  ['other.py', '(def a 1)', 'not a Clojure file'],
  ['huge.clj', `(def a 1)${' '.repeat(21 << 20)}`, 'limit of 20 MB'],
])('refuses %s', async (name, content, error) => {
  write(it.dir, { [name]: content });
  expect((await refusal(setA(name))).error).toContain(error);
  expect(fs.readFileSync(join(it.dir, name)).equals(Buffer.from(content))).toBe(true);
});

test('refuses a read-only file', async () => {
  write(it.dir, { 'locked.clj': '(def a 1)' });
  fs.chmodSync(join(it.dir, 'locked.clj'), 0o444);
  expect((await refusal(setA('locked.clj'))).error).toContain('read-only');
});

test('names the real file for a misspelt one', async () => {
  write(it.dir, { 'src/my_shop/line_item.clj': '(def a 1)' });
  expect((await refusal(setA('src/my-shop/line-item.clj'))).remedy).toBe('Did you mean src/my_shop/line_item.clj?');
});

onUnix("stays inside the workspace, whatever links or the project's settings say", async () => {
  const outside = write(scratch(), { 'a.clj': '(def a 1)' });
  write(it.dir, {
    '.vscode/settings.json': JSON.stringify({ 'calva-backseat-driver.editor.additionalRoots': [outside] }),
  });
  fs.symlinkSync(outside, join(it.dir, 'out'));
  fs.symlinkSync(join(outside, 'new.clj'), join(it.dir, 'dangling.clj'));
  for (const filePath of [join(outside, 'a.clj'), 'out/a.clj', 'out/new/b.clj', '../a.clj', 'dangling.clj']) {
    expect((await refusal({ type: 'create', filePath, content: '1', overwrite: true })).error).toMatch(/outside|link/);
    expect((await it.agent.call('clojure_read_forms', { filePath })).isError).toBe(true);
  }
  expect([fs.readdirSync(outside), contents(outside, 'a.clj')]).toEqual([['a.clj'], '(def a 1)']);
});

test('undo removes what create made, and refuses to lose a later change', async () => {
  await it.agent.edit([{ type: 'create', filePath: 'new/deep/a.clj', content: '(def a 1)\n' }]);
  const { 'edit-id': editId } = await it.agent.edit([setA('new/deep/a.clj')]);
  await it.agent.edit([setA('new/deep/a.clj', 3)], { who: 'other' });
  expect((await it.agent.call('clojure_undo_edit', { editId })).error).toContain('has changed since');
  for (const input of [{ who: 'other' }, {}, {}])
    expect((await it.agent.call('clojure_undo_edit', input)).isError).toBe(false);
  expect(fs.existsSync(join(it.dir, 'new'))).toBe(false);
});

test('concurrent edits from two folders lose nothing', async () => {
  write(it.dir, { 'sub/deps.edn': '{}', 'sub/a.clj': '' });
  const inner = await it.home.connect(join(it.dir, 'sub'));
  const append = (n) =>
    (n % 2 ? inner : it.agent).edit([{ type: 'append', filePath: join(it.dir, 'sub/a.clj'), code: `(def a${n})` }]);
  await Promise.all([...Array(60).keys()].map(append));
  expect(new Set(contents(it.dir, 'sub/a.clj').match(/a\d+/g)).size).toBe(60);
});

test('a batch past the limit is refused', async () => {
  expect((await it.agent.edit(Array(1001).fill(setA('a.clj')))).error).toContain('limit of 1000');
});

test('too much broken code for one file is refused', async () => {
  write(it.dir, { 'slips.clj': '' });
  const append = { type: 'append', filePath: 'slips.clj', code: `(do${'\n  (f x)'.repeat(10_000)}` };
  expect((await it.agent.edit(Array(4).fill(append))).edits[0].error).toContain('256,000');
});

test('a batch of 1,000 files gives a bounded reply', async () => {
  const edits = [...Array(1000).keys()].map((n) => ({ type: 'create', filePath: `many/f${n}.clj`, content: '(a)' }));
  const reply = await it.agent.edit(edits);
  expect(reply).toMatchObject({ summary: '1000 edits applied to 1000 files', cut: expect.any(String) });
  expect(reply.text.length).toBeLessThan(20_000);
});

onUnix.each(['journal', 'file'])(
  'a write to the %s that fails, as on a full disk, leaves all as it was',
  async (failing) => {
    const home = freshHome();
    const large = `"${'x'.repeat(5 << 20)}"`;
    const b = failing === 'file' ? `(def a 1)\n${large}` : '(def a 1)';
    const dir = project({ 'a.clj': '(def a 1)', 'b.clj': b });
    // The daemon inherits a limit on the size of the files that it writes.
    await run('bash', ['-c', 'ulimit -f 4096; "$0" "$1" restart', process.execPath, join(DIST, 'calva-bd.js')], {
      env: home.env,
    });
    const agent = await home.connect(dir);
    const create = { type: 'create', filePath: 'made/c.clj', content: '1' };
    const reply = await agent.edit([setA('a.clj'), create, setA('b.clj', failing === 'file' ? 2 : (large as any))]);
    expect(reply.error).toMatch(/no file was changed.*EFBIG/);
    expect([contents(dir, 'a.clj'), contents(dir, 'b.clj') === b]).toEqual(['(def a 1)', true]);
    expect(fs.readdirSync(dir).sort()).toEqual(['.calva', 'a.clj', 'b.clj', 'deps.edn']);
    expect((await agent.edit([setA('a.clj')])).text).toContain('1 edit applied');
  },
);

onUnix('reports only the diagnostics that an edit added', async () => {
  // Prints findings in the format of clj-kondo's JSON output, one for each line with `oops`.
  const linter = `#!${process.execPath}
    const findings = require('fs').readFileSync(0, 'utf8').split('\\n').flatMap((line, i) =>
      line.includes('oops') ? [{ row: i + 1, level: 'error', message: 'Unresolved symbol: oops' }] : []);
    console.log(JSON.stringify({ findings }));
    process.exitCode = findings.length ? 3 : 0;`;
  const bin = write(scratch(), { 'clj-kondo': linter });
  fs.chmodSync(join(bin, 'clj-kondo'), 0o755);
  write(it.dir, { 'lint.clj': '(def a 1)\n(def b oops)\n' });
  const agent = await it.home.connect(it.dir, { env: { PATH: bin } });
  expect((await agent.edit([setA('lint.clj')])).files[0].diagnostics).toBe('none added');
  const added = await agent.edit([setA('lint.clj', 'oops' as any)]);
  expect(added.files[0].diagnostics).toEqual([{ line: 1, severity: 'error', message: 'Unresolved symbol: oops' }]);
  const without = await it.home.connect(it.dir, { env: { PATH: scratch() } });
  expect((await without.edit([setA('lint.clj')])).files[0].diagnostics).toBe('none added');
});

test.each(['tax-rate.clj', 'src/tax-rate.clj'])('creating %s gives the right file name, once', async (filePath) => {
  const { text } = await it.agent.edit([{ type: 'create', filePath, content: '(ns tax-rate)' }]);
  expect([text.match(/tax_rate\.clj/g), contents(it.dir, filePath)]).toEqual([['tax_rate.clj'], '(ns tax-rate)\n']);
});

test.each(['project.clj', 'deps.edn'])('load does not evaluate %s', async (name) => {
  const content = name === 'deps.edn' ? '{}' : '(defproject a "1")';
  const reply = await it.agent.edit([{ type: 'create', filePath: `built/${name}`, content }], { load: true });
  expect([reply.load, reply.note]).toEqual([undefined, expect.stringContaining('not evaluated')]);
});
