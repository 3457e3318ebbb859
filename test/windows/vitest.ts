// Stands for `vitest` in the bundles that Windows Node runs. Vitest's own runner and matchers are plain JavaScript;
// its loader is native code that Debian's Wine cannot run.
import { setTimeout as sleep } from 'node:timers/promises';
import * as matchers from '@vitest/expect';
import { startTests } from '@vitest/runner';

export { afterAll, afterEach, beforeAll, beforeEach, describe, it, onTestFinished, test } from '@vitest/runner';

export const vi = { stubEnv: (name: string, value: string) => void (process.env[name] = value) };

const { chai } = matchers;
for (const plugin of [matchers.JestExtend, matchers.JestChaiExpect, matchers.JestAsymmetricMatchers]) chai.use(plugin);

export const expect: any = Object.assign((value, message?) => chai.expect(value, message), chai.expect);
globalThis[matchers.GLOBAL_EXPECT] = expect;
Object.assign(expect, globalThis[matchers.ASYMMETRIC_MATCHERS_OBJECT]);

expect.poll = (read, { timeout = 1000, interval = 50 } = {}, path: string[] = []) => {
  const retry = async (...args) => {
    for (const deadline = Date.now() + timeout; ; await sleep(interval)) {
      try {
        const assertion = path.slice(0, -1).reduce((chain, name) => chain[name], expect(await read()));
        return assertion[path.at(-1)!](...args);
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  };
  return new Proxy(retry, { get: (_, name: string) => expect.poll(read, { timeout, interval }, [...path, name]) });
};

function report({ name, result }) {
  const seconds = ((result.duration ?? 0) / 1000).toFixed(1);
  console.log(`${result.state.padEnd(4)} ${seconds.padStart(5)} s  ${name}`);
  for (const { message, diff } of result.errors ?? []) console.log(`${message}\n${diff ?? ''}`.slice(0, 3000));
}

const tasksOf = (task) => [task, ...(task.tasks ?? []).flatMap(tasksOf)];

export async function runFile(name: string, load: () => Promise<unknown>) {
  const config = {
    root: '.',
    setupFiles: [],
    sequence: { hooks: 'stack', setupFiles: 'list' },
    testNamePattern: process.env.TEST_NAME ? new RegExp(process.env.TEST_NAME) : undefined,
    maxConcurrency: 5,
    testTimeout: 90_000,
    hookTimeout: 90_000,
    tags: [],
  };
  const [file] = await startTests([name], { config, importFile: load, onAfterRunTask: report } as any);
  const tasks = tasksOf(file);
  const failed = tasks.filter(({ result }) => result?.state === 'fail');
  failed.filter(({ type }) => type !== 'test').forEach(report);
  const tests = tasks.filter(({ type }) => type === 'test');
  const passed = tests.filter(({ result }) => result?.state === 'pass');
  console.log(`${name}: ${passed.length} of ${tests.length} passed on ${process.platform}, Node ${process.version}\n`);
  process.exit(failed.length > 0 || passed.length === 0 ? 1 : 0);
}
