import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DIST, write } from '../support/product';
import { startNbb } from '../support/repls';
import { served, SOON } from '../support/served';
import { testFile } from './support';

const price = (n) => ({ 'src/price.cljc': `(ns price) (defn price [] ${n})` });
const it = served(
  {
    ...price(1),
    'test/price_test.cljc': testFile('price-test', 'price', '(deftest costs (is (= 1 (price/price))))'),
    'test/other_test.cljc': testFile('other-test', '', '(deftest fine (is true))'),
  },
  startNbb,
);

test('prints each failure and the counts, and exits with 1 unless green', async () => {
  const run = (...names) => it.home.cli(['test', ...names], { cwd: it.dir });
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^PASS {2}tests: 2, passed: 2.*\n$/) });
  write(it.dir, price(2));
  const { code, stdout, stderr } = await run('price-test/costs');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^FAIL price-test\/costs \(test\/price_test.cljc:2\).*actual: \(not \(= 1 2\)\).*tests: 1,/s);
  expect(stderr).toContain('Testing price-test');
  expect(await run('no.such-test')).toMatchObject({ code: 1, stderr: expect.stringContaining('does not exist') });
});

test('a watch runs the affected tests after each save', async () => {
  write(it.dir, price(1));
  const watch = spawn(process.execPath, [join(DIST, 'calva-bd.js'), 'test', '--watch'], {
    cwd: it.dir,
    env: it.home.env,
  });
  onTestFinished(() => void watch.kill());
  let printed = '';
  watch.stdout.on('data', (chunk) => (printed += chunk));
  await expect.poll(() => printed, SOON).toContain('PASS  tests: 2');
  write(it.dir, price(3));
  await expect.poll(() => printed, SOON).toContain('FAIL  tests: 1');
});
