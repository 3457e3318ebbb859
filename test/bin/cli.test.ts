import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DIST, project, scratch, write } from '../support/product';
import { startNbb } from '../support/repls';
import { freshHome, served, SOON } from '../support/served';
import { openWindow } from '../support/window';

describe('with a REPL', () => {
  const it = served({ 'a.clj': '(def a 1)' }, startNbb);
  const cli = (args, options = {}) => it.home.cli(args, { cwd: it.dir, ...options });

  test('status is a tree', async () => {
    const window = await openWindow(it.home, [it.dir]);
    onTestFinished(() => void window.close());
    expect(
      (await cli(['status'])).stdout
        .replaceAll(it.dir, 'DIR')
        .replace(/\d[\d.]*/g, 'N')
        .split('\n'),
    ).toEqual([
      'calva-bd N (pid N, up N s, N MB)',
      '└─ window test (pid N, no Calva)',
      '   └─ DIR: port N',
      '      ├─ REPL cljs through nrepl',
      '      ├─ client test-agent (pid N)',
      '      └─ output N entries, N kB',
      '',
    ]);
  });

  test.each([
    [['eval', '(println "a") 1'], '', 0, 'a\n1\n'],
    [['eval', '-'], '\uFEFF(inc 1)\r\n', 0, '2\n'],
    [['eval', '(nope)'], '', 1, ''],
    [['call', 'clojure_read_forms', '-'], '{"filePath": "a.clj"}', 0, ';; a.clj: 1 line\n1 def a\n'],
    [['call', 'clojure_read_forms', '{'], '', 2, ''],
    [['eval'], '', 2, ''],
    [['nonsense'], '', 2, ''],
  ])('%j', async (args, input, code, stdout) => expect(await cli(args, { input })).toMatchObject({ code, stdout }));

  test('control characters do not reach the terminal', async () => {
    const printed = [
      await cli(['eval', '(println "\\u001b[2J\\u009b\\r")']),
      await cli(['output']),
      await cli(['call', 'clojure_repl_output_log']),
    ];
    for (const { stdout } of printed)
      expect(stdout.replaceAll('\n', '')).toMatch(/^\P{Cc}*\\u001b\[2J\\u009b\P{Cc}*$/u);
  });

  test.each([
    ['output', /\[ann\] cljs> \(inc 41\)\n=> 42\n/, () => it.agent.evaluate('(inc 41)', { who: 'ann' })],
    ['logs', /Serving .*followed/, () => cli(['up', join(write(scratch(), { 'followed/deps.edn': '' }), 'followed')])],
  ])('%s -f follows', async (command, expected, act) => {
    const child = spawn(process.execPath, [join(DIST, 'calva-bd.js'), command, '-f'], {
      cwd: it.dir,
      env: it.home.env,
    });
    onTestFinished(() => void child.kill());
    let seen = '';
    child.stdout.on('data', (chunk) => (seen += chunk));
    await expect.poll(() => seen, SOON).not.toBe('');
    await act();
    await expect.poll(() => seen, SOON).toMatch(expected);
  });

  test('every command has help with an example', async () => {
    const commands = (await cli(['--help'])).stdout.split('Commands:')[1].match(/^ {2}(?!help)\w+/gm)!;
    expect(commands).toHaveLength(18);
    for (const name of commands.map((line) => line.trim()))
      expect((await cli([name, '--help'])).stdout).toContain(`Example:\n  calva-bd ${name}`);
  });
});

test('status starts nothing', async () => {
  expect(await freshHome().cli(['status', '--json'])).toEqual({ code: 1, stdout: '{"running":false}\n', stderr: '' });
});

test('doctor tells each broken link apart', async () => {
  const [home, dir] = [freshHome(), project()];
  const finding = async (options = {}) =>
    /^fail +(.*)\nfix/m.exec((await home.cli(['doctor'], { cwd: dir, ...options })).stdout)?.[1];
  expect(await finding()).toBe('The daemon is not running.');
  write(home.dir, { 'calva-mcp-server.js': '// somebody else' });
  expect(await finding()).toContain("original extension's relay");
  await home.cli(['setup', 'eca', '--print'], { cwd: dir });
  await home.cli(['restart']);
  // What a sandbox does to a process that it keeps from Unix sockets.
  const denied =
    "require('net').Socket.prototype.connect = function () { return this.destroy(Object.assign(Error(), { code: 'EPERM' })) }";
  const env = { NODE_OPTIONS: `--require ${join(write(scratch(), { 'deny.js': denied }), 'deny.js')}` };
  expect(await finding({ env })).toContain("may not use the daemon's socket");
  write(dir, { '.calva/mcp-server/port': '1' });
  expect(await finding()).toContain('is stale');
  await home.cli(['up', dir]);
  expect(await finding()).toBe('No REPL is connected.');
  await openWindow(home, [dir]);
  expect(await finding()).toContain('Calva is not active');
  await home.cli(['up', dir, '--nbb']);
  expect((await home.cli(['doctor'], { cwd: dir })).code).toBe(0);
  write(dir, { '.vscode/settings.json': '{"calva-backseat-driver": {"enableMcpReplEvaluation": false}}' });
  expect(await finding()).toBe('Evaluation is turned off.');
});
