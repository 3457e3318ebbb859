// The default deadline, for work that tells of its progress.
import { describe, expect, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { startJvm } from '../support/repls';
import { served, SOON } from '../support/served';

const STEPS = 60;
const steps = [...Array(STEPS).keys()].map(
  (n) => `(deftest step-${n} (when-not (realized? user/go) (Thread/sleep 100)) (is true))`,
);
const FILES = {
  '.vscode/settings.json': '{"calva-backseat-driver.evaluation.timeoutMs": 3000}',
  'test/slow_test.clj': `(ns slow-test (:require [clojure.test :refer [deftest is]]))\n${steps.join('\n')}\n`,
};

describe.runIf(hasJvm())('on the JVM', () => {
  const it = served(FILES, startJvm);

  test('a test run that is making progress answers running, and goes on to its end', async () => {
    await it.agent.evaluate('(def go (doto (promise) (deliver true)))', { timeoutMs: 60_000 });
    await it.agent.call('clojure_run_tests', { timeoutMs: 60_000 });
    await it.agent.evaluate('(def go (promise))');
    const reply = await it.agent.call('clojure_run_tests');
    expect(reply).toMatchObject({ status: 'running', isError: false, summary: { fail: 0 } });
    await it.agent.evaluate('(deliver go true)', { who: 'other' });
    const filter = { sinceLine: reply['last-line'], category: 'evaluationResults', contains: 'summary' };
    await expect
      .poll(async () => (await it.agent.call('clojure_repl_output_log', filter)).entries[0]?.text, SOON)
      .toContain(`"pass":${STEPS}`);
  });
});
