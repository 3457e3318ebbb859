import { appendFileSync, linkSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Watcher } from '../../daemon/project/files/watcher';
import { Analyser } from '../../daemon/project/model/source-file';
import { project, scratch, write } from '../support/product';
import { open } from './opened';

const listed = async (opened, options?) => (await opened.index(options)).files.map(({ path }) => opened.display(path));
const rootsOf = async (files) => {
  const opened = open(write(scratch(), files));
  return (await opened.index()).roots.map(({ path, isTest }) => opened.display(path) + (isTest ? ' (tests)' : ''));
};

afterEach(() => void vi.restoreAllMocks());

describe('the files of a folder', () => {
  it("are decided by .gitignore and the source roots, never by a folder's name", async () => {
    const dir = project({
      'deps.edn': '{:paths ["src" "resources" "target/classes"]}',
      '.gitignore': '\uFEFFout/\r\n/target\r\nscratch.clj\r\n',
      'src/app/adapter/out/db.clj': '(ns app.adapter.out.db)',
      'classes/kept.clj': '(ns kept)',
      'scratch.clj': '(ns scratch)',
      'out/app/main.cljs': '(ns app.main)',
      'resources/public/out/app/main.cljs': '(ns app.main)',
      'target/classes/app/adapter/out/db.clj': '(ns app.adapter.out.db)',
      'target/classes/app/generated.clj': '(ns app.generated)',
      'tools/.gitignore': '*.clj\n!kept.clj',
      'tools/kept.clj': '',
      'tools/dropped.clj': '',
      'vendor/module/.git': 'gitdir: ../../.git/modules/module',
      'vendor/module/a.clj': '',
      'vendor/other/.git': 'gitdir: ../../.git/worktrees/other',
      'vendor/other/a.clj': '',
      'package.json': '{}',
      'node_modules/lib/a.cljs': '',
      '.clj-kondo/hooks/app.clj': '(ns hooks.app)',
    });
    expect(await listed(open(dir))).toEqual([
      'classes/kept.clj',
      'src/app/adapter/out/db.clj',
      'target/classes/app/generated.clj',
      'tools/kept.clj',
      'vendor/module/a.clj',
    ]);
  });

  it("follow the repository's rules from above the folder", async () => {
    const repository = write(scratch(), { '.git/info/exclude': 'a.clj', '.gitignore': 'b.clj' });
    const dir = write(join(repository, 'module'), { 'a.clj': '', 'b.clj': '', 'c.clj': '' });
    expect(await listed(open(dir))).toEqual(['c.clj']);
  });

  it('include the code of a :local/root sibling, and nothing else of it', async () => {
    const dir = write(scratch(), {
      'app/deps.edn': '{:deps {my/lib {:local/root "../lib"}} :paths ["src" ".."]}',
      'lib/deps.edn': '{}',
      'lib/src/lib/core.clj': '(ns lib.core)',
      'lib/src/profiles.clj': '{:password "x"}',
      'other/a.clj': '(ns a)',
    });
    const opened = open(join(dir, 'app'));
    expect((await opened.index()).namespaces).toEqual(['lib.core']);
    expect(await listed(opened)).toHaveLength(1);
    write(dir, { 'lib/deps.edn': '{:paths ["source"]}', 'lib/source/lib/next.clj': '(ns lib.next)' });
    expect((await opened.index()).namespaces).toEqual(['lib.next']);
  });
});

it.each([
  [{ 'deps.edn': '{}' }, ['src']],
  [
    { 'deps.edn': '{:paths [:main "a"] #_#_:paths ["no"] :aliases {:main ["b"] :t {:extra-paths ["test"]}}}' },
    ['b', 'a', 'test (tests)'],
  ],
  [
    {
      'project.clj':
        '(def v "1")\n(defproject a v :test-paths ["checks"] :profiles {:dev {:source-paths ^:replace ["dev"]}})',
    },
    ['src', 'checks (tests)', 'dev'],
  ],
  [{ 'shadow-cljs.edn': '{:source-paths ["src/main" "src/test"]}' }, ['src/main', 'src/test (tests)']],
  [{ 'bb.edn': '{:paths ["bb"]}', 'web/nbb.edn': '{:paths ["cljs"]}' }, ['bb', 'web/cljs']],
  [{ 'deps.edn': '{:paths ["src"' }, ['src']],
])('reads the source roots of %j', async (files, roots) => expect(await rootsOf(files)).toEqual(roots));

it('gives a namespace the file that the class path, or else the subproject, gives it', async () => {
  const dir = project({
    'deps.edn': '{:aliases {:prod {:extra-paths ["env/prod"]} :test {:extra-paths ["env/test"]}}}',
    'env/prod/app/env.clj': '(ns app.env)',
    'env/test/app/env.clj': '(ns app.env)',
    'web/deps.edn': '{}',
    'web/src/app/env.cljc': '(ns app.env)',
  });
  const opened = open(dir);
  const index = await opened.index();
  const fileOf = (platform, where) => opened.display(index.fileOf('app.env', platform, where)!.path);
  expect(fileOf('clj', { classPath: [join(dir, 'env/test')] })).toBe('env/test/app/env.clj');
  expect(fileOf('clj', { from: join(dir, 'web/src/app/main.clj') })).toBe('web/src/app/env.cljc');
  expect(fileOf('cljs', {})).toBe('web/src/app/env.cljc');
});

it.skipIf(process.platform === 'win32')('follows a link in a source root, but shows nothing behind it', async () => {
  const [dir, outside] = [project({ 'src/a.clj': '(ns a)' }), write(scratch(), { 'b.clj': '(ns shared.b)' })];
  symlinkSync(outside, join(dir, 'src/shared'));
  const opened = open(dir);
  const { path } = (await opened.index()).fileOf('shared.b', 'clj')!;
  expect([path, opened.mayShow(path)]).toEqual([join(outside, 'b.clj'), false]);
  rmSync(join(dir, 'src/shared'));
  expect((await opened.index()).namespaces).toEqual(['a']);
});

it('reports the progress of a long refresh, and drops an idle index', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const dir = project({ 'src/a.clj': '(ns a)', 'src/b.clj': '(ns b)' });
  const opened = open(dir);
  const { analyse } = Analyser.prototype;
  vi.spyOn(Analyser.prototype, 'analyse').mockImplementation(function (this: Analyser, ...args) {
    vi.advanceTimersByTime(2000);
    return analyse.apply(this, args);
  });
  const messages: string[] = [];
  const first = await opened.index({ progress: (message) => messages.push(message) });
  expect(messages.at(-1)).toMatch(/^Indexing the project: \d of 3 files$/);
  vi.advanceTimersByTime(31 * 60_000);
  expect((await opened.index()).files[0]).not.toBe(first.files[0]);
});

it('shows planned texts without keeping them', async () => {
  const dir = project({ 'src/a.clj': '(ns a) (def x 1)', 'src/b.clj': '(ns b (:require a))' });
  const opened = open(dir);
  const index = await opened.index();
  const planned = await index.withTexts(
    new Map([
      [join(dir, 'src/b.clj'), undefined],
      [join(dir, 'src/c.clj'), '(ns c (:require [a]))'],
    ]),
  );
  expect(planned.dependentsOf('a').map(({ namespace }) => namespace)).toEqual(['c']);
  expect((await opened.index()).dependentsOf('a').map(({ namespace }) => namespace)).toEqual(['b']);
});

describe.each(['watched', 'polled'])('a %s folder', (mode) => {
  function start(files) {
    if (mode === 'polled') vi.spyOn(Watcher.prototype, 'add').mockReturnValue(false);
    const dir = project(files);
    const opened = open(dir);
    const texts = async () => (await opened.index()).files.map(({ path, text }) => `${opened.display(path)} ${text}`);
    return { dir, opened, texts };
  }

  it('shows each write at once, also one that keeps the size and the time', async () => {
    const { dir, texts } = start({});
    for (let i = 100; i < 200; i++) {
      write(dir, { 'src/a.clj': `${i}` });
      utimesSync(join(dir, 'src/a.clj'), 1, 1);
      expect(await texts()).toEqual([`src/a.clj ${i}`]);
    }
  });

  it('follows directories that are replaced, moved, removed and ignored', async () => {
    const { dir, texts } = start({ 'lib/x/a.clj': '1' });
    await texts();
    rmSync(join(dir, 'lib'), { recursive: true });
    mkdirSync(join(dir, 'lib/x'), { recursive: true });
    expect(await texts()).toEqual([]);
    write(dir, { 'lib/x/a.clj': '2' });
    expect(await texts()).toEqual(['lib/x/a.clj 2']);
    renameSync(join(dir, 'lib'), join(dir, 'moved'));
    expect(await texts()).toEqual(['moved/x/a.clj 2']);
    write(dir, { '.gitignore': 'x' });
    expect(await texts()).toEqual([]);
    write(dir, { '.gitignore': 'y' });
    expect(await texts()).toEqual(['moved/x/a.clj 2']);
  });

  it('misses nothing in a flood of writes', async () => {
    const { dir, texts } = start({ 'src/a.clj': '1', 'one.log': '', 'two.log': '' });
    await texts();
    for (let i = 0; i < 20_000; i++) appendFileSync(join(dir, i % 2 ? 'one.log' : 'two.log'), '.');
    write(dir, { 'src/a.clj': '2' });
    expect(await texts()).toEqual(['src/a.clj 2']);
  });

  it.skipIf(process.platform === 'win32')('sees a write through a hard link, and follows no other link', async () => {
    const { dir, texts } = start({});
    const outside = write(scratch(), { 'a.clj': '1' });
    linkSync(join(outside, 'a.clj'), join(dir, 'a.clj'));
    symlinkSync(outside, join(dir, 'link'));
    await texts();
    write(outside, { 'a.clj': '2' });
    expect(await texts()).toEqual(['a.clj 2']);
  });

  it('keeps the files that did not change, and follows :lint-as', async () => {
    const { dir, opened } = start({ '.gitignore': '.clj-kondo', 'src/a.clj': '(ns a) (m/function f [x] x)' });
    const file = async () => (await opened.index()).file(join(dir, 'src/a.clj'))!;
    const first = await file();
    write(dir, { 'src/b.clj': '(ns b)' });
    expect(await file()).toBe(first);
    write(dir, { '.clj-kondo/config.edn': '{:lint-as {m/function clojure.core/defn}}' });
    expect((await file()).analyses[0]!.definitions.map(({ name }) => name)).toEqual(['f']);
  });
});
