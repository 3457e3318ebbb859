import { describe, expect, test } from 'vitest';
import { contents, write } from '../support/product';
import { served } from '../support/served';
import { CASES } from './changes';
import { REPLS, testFile, verdictOf } from './support';

const pathOf = (prefix, name) =>
  name === 'test' ? `test/${prefix}/a_test.cljc` : `src/${prefix}/${name.includes('.') ? name : `${name}.cljc`}`;

function filesOf(prefix, { files, setup = '', check }: (typeof CASES)[number]) {
  const all = { ...files, test: testFile('$.a-test', '[$.a :as a]', `${setup}\n(deftest works ${check})`) };
  return Object.entries(all).map(([name, text]) => [pathOf(prefix, name), text.replaceAll('$', prefix)]);
}

const STARTS = { run: 'after a test run', required: "after the user's own require" };

describe.each(REPLS)('on %s', (kind, start) => {
  const cases = CASES.filter(({ only = kind }) => only === kind).map((one, i) => ({ ...one, i }));
  const files = Object.keys(STARTS).flatMap((way) => cases.flatMap((one) => filesOf(way + one.i, one)));
  const it = served(Object.fromEntries(files), start);

  describe.each(Object.entries(STARTS))('%s: %s', (way) => {
    test.each(cases)('$name', async ({ i, change, verdict }) => {
      const prefix = way + i;
      const run = () => it.agent.call('clojure_run_tests', { namespaces: [`${prefix}.a-test`] });
      const expectVerdict = async (expected) => {
        const reply = await run();
        expect(verdictOf(reply), reply.text).toBe(expected);
      };
      if (way === 'required') {
        expect((await it.agent.evaluate(`(require '${prefix}.a-test)`)).status).toBe('ok');
      }
      await expectVerdict('passes');

      const before = Object.fromEntries(
        change.map(([name]) => pathOf(prefix, name)).map((path) => [path, contents(it.dir, path)]),
      );
      for (const [name, ...texts] of change) {
        const [old, changed] = texts.map((text) => text.replaceAll('$', prefix));
        const text = contents(it.dir, pathOf(prefix, name));
        expect(text).toContain(old);
        write(it.dir, { [pathOf(prefix, name)]: text.replace(old, changed) });
      }
      await expectVerdict(verdict);
      await expectVerdict(verdict);
      write(it.dir, before);
      await expectVerdict('passes');
    });
  });
});
