import { existsSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { has } from '../support/needs';
import { contents, isAlive, ROOT, scratch, write } from '../support/product';
import { startNbb } from '../support/repls';
import { freshHome, SOON } from '../support/served';

const SLOW = 120_000;
const TOOL_DIRS = ['clojure-cli', 'leiningen', 'jdk-21'].map((name) => join(ROOT, '.cache', name, 'bin'));
const LEIN_JAR = join(ROOT, '.cache/leiningen/lib/leiningen/libexec/leiningen-2.12.0-standalone.jar');
const hasBuildTools = has(TOOL_DIRS.every(existsSync), 'the Clojure CLI, Leiningen and JDK 21 in .cache');

/** An environment in which both tools work offline: Leiningen's own jar holds Clojure and nREPL. */
function offline() {
  const [repository, config] = [scratch(), scratch()];
  for (const coordinates of ['org.clojure clojure 1.12.5', 'nrepl nrepl 1.3.1', 'org.nrepl incomplete 0.1.0']) {
    const [group, name, version] = coordinates.split(' ');
    const base = join(...group.split('.'), name, version, `${name}-${version}`);
    const ids = `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
    write(repository, { [`${base}.pom`]: `<project><modelVersion>4.0.0</modelVersion>${ids}</project>` });
    symlinkSync(LEIN_JAR, join(repository, `${base}.jar`));
  }
  write(config, {
    'deps.edn': `{:mvn/local-repo "${repository}" :mvn/repos {"central" nil "clojars" nil}}`,
    'profiles.clj': `{:user {:local-repo "${repository}" :offline? true}}`,
  });
  const PATH = [...TOOL_DIRS, process.env.PATH].join(delimiter);
  return { PATH, CLJ_CONFIG: config, LEIN_HOME: config, CONDA_PREFIX: join(ROOT, '.cache/leiningen') };
}

const SOURCES = {
  'src/shop/cart.clj': '(ns shop.cart)\n(defn total [] 3)\n',
  'dev/helper.clj': '(ns helper)\n(def mode :dev)\n',
  'test/shop/cart_test.clj':
    '(ns shop.cart-test (:require [clojure.test :refer [deftest is]] [shop.cart :as cart]))\n(deftest adds (is (= 3 (cart/total))))\n',
};
const BUILDS = {
  deps: {
    'deps.edn':
      '{:aliases {:dev {:extra-paths ["dev"]}\n :test {:extra-paths ["test"] :main-opts ["-m" "no.such.runner"]}}}',
  },
  lein: {
    'project.clj':
      '(defproject shop "1" :dependencies [[org.clojure/clojure "1.12.5"]] :profiles {:dev {:source-paths ["dev"]}})',
  },
};

const start = (agent, input = {}) => agent.call('clojure_start_repl', input, { timeout: SLOW });
const nbbProject = () => write(scratch(), { 'nbb.edn': '{}' });
const nbbPid = async (agent) => Number((await agent.evaluate('js/process.pid')).result);
const socketsIn = (home) => readdirSync(home.dir).filter((name) => name.endsWith('.sock') && name !== 'daemon.sock');

describe.runIf(hasBuildTools)('on the JVM', () => {
  test.each(['deps', 'lein'])(
    'a %s project gets its REPL, in private, and it ends with a killed daemon',
    async (kind) => {
      const [home, dir] = [freshHome(), write(join(scratch(), 'my shop'), { ...SOURCES, ...BUILDS[kind] })];
      await home.cli(['restart']);
      const agent = await home.connect(dir, { env: { ...offline(), SHOP_TOKEN: 'hush' } });
      expect((await agent.evaluate('1')).remedy).toContain('clojure_start_repl');
      const started = await start(agent);
      expect(started).toMatchObject({ status: 'started', 'session-key': 'clj' });
      expect([started.port, existsSync(join(dir, '.nrepl-port'))]).toEqual([undefined, false]);
      expect(statSync(dirname(join(home.dir, socketsIn(home)[0]))).mode & 0o077).toBe(0);

      const facts = '[mode (System/getenv "SHOP_TOKEN") (some? (System/getProperty "jdk.attach.allowAttachSelf"))]';
      expect((await agent.evaluate(facts, { namespace: 'helper' })).result).toBe('[:dev "hush" true]');
      expect((await agent.call('clojure_run_tests')).text).toContain('"pass":1');
      expect((await start(agent)).status).toBe('already-running');
      expect((await agent.call('clojure_repl_output_log', { contains: 'nREPL server' })).entries).not.toEqual([]);

      expect((await agent.evaluate('(loop [] (recur))', { timeoutMs: 300 })).status).toBe('interrupted');

      const spawning = '[(.pid (java.lang.ProcessHandle/current)) (.pid (.start (ProcessBuilder. ["sleep" "600"])))]';
      const pids = (await agent.evaluate(spawning)).result.match(/\d+/g).map(Number);
      await home.kill();
      await expect.poll(() => pids.filter(isAlive), SOON).toEqual([]);
      expect(socketsIn(home)).toEqual([]);
    },
    SLOW,
  );

  test(
    'a failed start shows the output; `up --repl --open-port` serves an editor, and stores no variable',
    async () => {
      const home = freshHome({ ...offline(), SHOP_TOKEN: 'hush' });
      const dir = write(scratch(), { 'deps.edn': '{:deps {no/such {:local/root "gone"}}}' });
      const agent = await home.connect(dir);
      expect(await start(agent)).toMatchObject({ isError: true, output: expect.stringContaining('no/such') });

      write(dir, { 'deps.edn': '{}' });
      const { code, stdout } = await home.cli(['up', '--repl', 'deps', '--open-port'], { cwd: dir });
      await expect.poll(() => existsSync(join(dir, '.nrepl-port')), SOON).toBe(true);
      expect([code, stdout]).toEqual([0, expect.stringContaining(contents(dir, '.nrepl-port'))]);
      expect(contents(home.dir, 'state.json')).not.toContain('hush');
      await home.cli(['restart']);
      await expect.poll(() => existsSync(join(dir, '.nrepl-port')), SOON).toBe(false);
      expect((await agent.evaluate('1')).error).toContain('ended with the last daemon');
    },
    SLOW,
  );
});

test('two callers at once get one nbb; a restart replaces it, and `down` ends it', async () => {
  const [home, dir] = [freshHome(), nbbProject()];
  await home.cli(['up', dir]);
  const agents = await Promise.all([home.connect(dir), home.connect(dir)]);
  for (const reply of await Promise.all(agents.map((agent) => start(agent)))) expect(reply['session-key']).toBe('cljs');
  const [first, second] = await Promise.all(agents.map(nbbPid));
  expect([second, socketsIn(home).length]).toEqual([first, 1]);

  await agents[0].evaluate('(loop [] (recur))', { background: true });
  expect((await start(agents[0], { restart: true })).status).toBe('started');
  const next = await nbbPid(agents[0]);
  expect([isAlive(first), isAlive(next)]).toEqual([false, true]);
  await home.cli(['down', dir]);
  await expect.poll(() => isAlive(next), SOON).toBe(false);
});

test("the user's own REPL is neither doubled nor restarted", async () => {
  const [home, dir] = [freshHome(), nbbProject()];
  const repl = await startNbb(dir);
  onTestFinished(repl.stop);
  const agent = await home.connect(dir);
  expect(await start(agent)).toMatchObject({ status: 'already-running', 'session-key': 'cljs' });
  expect((await start(agent, { restart: true })).error).toContain('did not start session cljs');
  expect(await nbbPid(agent)).toBe(repl.pid);
});

test('a REPL that ends is reported, and can be started again', async () => {
  const agent = await freshHome().connect(nbbProject());
  await start(agent);
  await agent.evaluate('(js/process.exit 3)');
  await expect.poll(async () => (await agent.evaluate('1')).error, SOON).toContain('exit code 3');
  await start(agent);
  expect((await agent.evaluate('1')).result).toBe('1');
});

test('a missing program, a bad alias and evaluation that is off each name their cause', async () => {
  const home = freshHome();
  const dir = write(scratch(), { 'project.clj': '(defproject shop "1")', 'nbb.edn': '{}' });
  const agent = await home.connect(dir, { env: { PATH: scratch() } });
  expect((await start(agent)).remedy).toContain('Install Leiningen');
  expect((await start(agent, { aliases: ['dev --eval'] })).error).toContain('is not one name');
  write(dir, { '.vscode/settings.json': '{"calva-backseat-driver.enableMcpReplEvaluation": false}' });
  expect((await home.cli(['up', dir, '--nbb'])).stderr).toContain('Evaluation is turned off');
});

// CI cannot install these two, so a script notes its command line, prints what the real one prints, and runs nbb.
test.each([
  ['bb', 'bb.edn', 'Started nREPL server at 127.0.0.1:PORT', 'nrepl-server 127.0.0.1:0'],
  ['shadow-cljs', 'shadow-cljs.edn', 'shadow-cljs - nREPL server started on port PORT', 'watch app tests'],
])('%s is started on loopback', async (program, buildFile, announcement, args) => {
  const [bin, dir] = [scratch(), write(scratch(), { [buildFile]: '{:builds {:app {} :tests {}}}' })];
  const server = await startNbb(write(join(dir, '.server'), { 'nbb.edn': '{}' }));
  onTestFinished(server.stop);
  const script = `#!/bin/sh\necho "$@" > args\necho "${announcement.replace('PORT', String(server.port))}"\nexec sleep 600\n`;
  writeFileSync(join(bin, program), script, { mode: 0o700 });
  const agent = await freshHome().connect(dir, { env: { PATH: [bin, process.env.PATH].join(delimiter) } });
  expect(await start(agent)).toMatchObject({ status: 'started', port: server.port });
  expect(contents(dir, 'args')).toBe(`${args}\n`);
});
