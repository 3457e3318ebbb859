import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { scratch, write } from '../support/product';
import { startJvm } from '../support/repls';
import { freshHome } from '../support/served';
import { testFile, verdictOf } from './support';

const env = (name) => `(ns app.env) (def db "${name}")`;

test.runIf(hasJvm())('a run takes each namespace from where the class path has it', async () => {
  const root = write(scratch(), {
    'lib/deps.edn': '{}',
    'lib/src/lib/rate.clj': '(ns lib.rate) (defn rate [] 1)',
    'app/deps.edn': '{:deps {lib/lib {:local/root "../lib"}} :aliases {:prod {:extra-paths ["env/prod"]}}}',
    'app/env/prod/app/env.clj': env('production'),
    'app/env/test/app/env.clj': env('test'),
    'app/tests/app/helper.clj': '(ns app.helper) (def expected "test")',
    'app/tests/app/env_test.clj': testFile(
      'app.env-test',
      'app.env app.helper lib.rate',
      '(deftest db (is (= app.helper/expected app.env/db))) (deftest rate (is (= 1 (lib.rate/rate))))',
    ),
  });
  const dir = join(root, 'app');
  const repl = await startJvm(dir, [], ['env/test', '../lib/src']);
  onTestFinished(repl.stop);
  const agent = await freshHome().connect(dir);
  const verdict = async () => verdictOf(await agent.call('clojure_run_tests'));
  expect(await verdict()).toBe('passes');

  write(dir, { 'env/prod/app/env.clj': env('production 2') });
  expect(await verdict()).toBe('passes');
  const edit = { type: 'patch', filePath: 'env/prod/app/env.clj', oldText: '2', newText: '3' };
  expect((await agent.edit([edit], { load: true })).text).toContain('was not loaded');
  expect((await agent.evaluate('app.env/db')).result).toBe('"test"');

  write(root, { 'lib/src/lib/rate.clj': '(ns lib.rate) (defn rate [] 2)' });
  write(dir, { 'env/test/app/env.clj': env('changed') });
  expect((await agent.call('clojure_run_tests')).summary).toMatchObject({ fail: 2 });
});
