import { expect, test } from 'vitest';
import { hasCorpus, sourcesOf } from '../support/corpus';
import { hasJvm } from '../support/needs';
import { project } from '../support/product';
import { freshVerdict, refactorOnce } from '../support/refactorings';
import { freshHome } from '../support/served';

const STEPS = 40;

const SUITES = {
  'test.check': `(:require [clojure.test :refer :all] [clojure.test.check :as tc] [clojure.test.check.generators :as gen]
                           [clojure.test.check.properties :as prop]))
    (deftest shrinks
      (is (= [[7]] (-> (tc/quick-check 99 (prop/for-all [v (gen/vector gen/nat)] (every? #(< % 7) v)) :seed 1) :shrunk :smallest)))
      (is (= 5 (count (gen/sample (gen/recursive-gen gen/vector gen/simple-type) 5)))))`,
  'tools.reader': `(:require [clojure.test :refer :all] [clojure.tools.reader :as reader] [clojure.tools.reader.edn :as edn]))
    (deftest reads
      (is (= [{:a 1.5} #{\\a} "s" 1/2 '(f x)] (edn/read-string "[{:a 1.5} #{\\\\a} \\"s\\" 1/2 (f x)]")))
      (is (= 2 (reader/read-string {:read-cond :allow :features #{:x}} "#?(:y 1 :x 2)"))))`,
};

test.runIf(hasJvm() && hasCorpus()).each(Object.keys(SUITES))(
  `after ${STEPS} seeded renames and moves in %s, a fresh JVM loads it all and its tests pass`,
  async (library) => {
    const sources = sourcesOf([library]).filter(({ path }) => path.startsWith('clojure/'));
    const dir = project({
      ...Object.fromEntries(sources.map(({ path, text }) => [`src/${path}`, text])),
      'test/suite_test.clj': `(ns suite-test ${SUITES[library]}`,
    });
    const agent = await freshHome().connect(dir);
    let made = 0;
    for (let seed = 1; seed <= STEPS; seed++) made += Number(!(await refactorOnce(agent, dir, seed)).reply.isError);
    expect(made).toBeGreaterThan(STEPS / 2);
    expect(await freshVerdict(dir)).toBe('{:test 1, :pass 2, :fail 0, :error 0, :type :summary}');
  },
  120_000,
);
