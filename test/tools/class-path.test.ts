import { describe, expect, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { write } from '../support/product';
import { startJvm, startNbb } from '../support/repls';
import { served } from '../support/served';

const env = (name) => `(ns app.env) (def db "${name}")`;
const FILES = {
  'env/app/env.cljc': env('production'),
  'src/app/env.cljc': env('test'),
  'test/app/env_test.cljc': `(ns app.env-test (:require [clojure.test :refer [deftest is]] [app.env]))
    (deftest uses-the-test-db (is (= "test" app.env/db)))`,
};

describe.each([['nbb', startNbb], ...(hasJvm() ? [['the JVM', startJvm] as const] : [])] as const)(
  'on %s',
  (_, start) => {
    const it = served(FILES, start);

    test('a test run never loads a namesake from off the class path', async () => {
      await it.agent.call('clojure_run_tests');
      write(it.dir, { 'env/app/env.cljc': env('production 2') });
      expect((await it.agent.call('clojure_run_tests')).summary).toEqual({ test: 1, pass: 1, fail: 0, error: 0 });
      expect((await it.agent.evaluate('app.env/db')).result).toBe('"test"');

      write(it.dir, { 'src/app/env.cljc': env('changed') });
      expect((await it.agent.call('clojure_run_tests')).summary).toMatchObject({ fail: 1 });
    });
  },
);
