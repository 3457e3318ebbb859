// From a change to one function of a 2,000-line namespace, to the verdict of its tests.
import { freshVerdict } from '../reload/differential/fresh';
import { type Home, project, write } from '../support/product';
import { startJvm } from '../support/repls';
import { figure, ms, quantile, row, succeeding, timeOf } from './measure';

const FUNCTIONS = 250;

const defn = (n, rate) => `(defn price-${n}
  "The price of an order, with a discount on larger ones."
  [{:keys [items discount] :or {discount 0}}]
  (let [total (reduce + (map (fn [item] (* ${rate} (:count item))) items))]
    (if (> total 100)
      (- total discount)
      total)))

`;
const deftest = (n) => `(deftest price-${n} (is (= 6 (prices/price-${n} {:items [{:count 3}]}))))\n`;
const many = (count, text) => [...Array(count).keys()].map(text).join('');

/** Each change is to another text. Every other one breaks a test and adds a line, which moves all the forms below. */
const source = (change) => ({
  'src/prices.clj': `(ns prices)\n${many(FUNCTIONS, (n) => defn(n, n > 0 ? 2 : change % 2 ? `\n${change + 2}` : `(+ 2 (* 0 ${change}))`))}`,
});

export async function testRuns(home: Home) {
  const dir = project({
    ...source(0),
    'test/prices_test.clj': `(ns prices-test (:require [clojure.test :refer [deftest is]] [prices]))\n${many(20, deftest)}`,
  });
  const fresh: number[] = [];
  for (let run = 0; run < 5; run++) fresh.push(await timeOf(() => freshVerdict('jvm', dir, ['prices-test'])));
  const repl = await startJvm(dir);
  try {
    const agent = await home.connect(dir);
    const ours: number[] = [];
    for (let change = 0; change <= 20; change++) {
      const changeAndRun = async () => {
        write(dir, source(change));
        const { summary } = await succeeding(agent.call('clojure_run_tests'));
        if (summary.fail !== change % 2) throw new Error(`Wrong verdict: ${JSON.stringify(summary)}`);
      };
      ours.push(await timeOf(changeAndRun));
    }
    const [first, later, beside] = [ours[0], quantile(ours.slice(1), 0.5), quantile(fresh, 0.5)];
    const work = 'Change one function of 2,000 lines and run 20 tests, beside a fresh JVM';
    row(work, ms(later), ms(beside), `${figure(beside / later)}× as fast`, '20×');
    row(
      "A JVM's first test run, which loads the project and our own code",
      ms(first),
      ms(beside),
      'Once for each JVM',
      '',
    );
  } finally {
    await repl.stop();
  }
}
