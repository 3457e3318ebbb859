// `make run`: the main job, step by step, through the real relay.
import { resolve } from 'node:path';
import { home as usersHome } from '../../protocol/platform/paths';
import { Home } from '../support/product';
import { show, withSample } from './sample';

async function step(agent, tool, input = {}) {
  const { text, isError } = await agent.call(tool, input);
  console.log(`\n→ ${tool} ${JSON.stringify(input)}\n${text}`);
  if (isError) throw new Error(`${tool} failed.`);
}

async function onSample(home, dir) {
  const agent = await home.connect(dir, { name: 'demo' });
  const filePath = 'src/shop/cart.cljc';
  const total = { code: '(total [{:price 50 :quantity 5}])', namespace: 'shop.cart' };
  // The last paren is missing on purpose.
  const newForm =
    '(defn total [items]\n  (let [sum (reduce + (map line-total items))]\n    (if (>= sum 200) (* sum 0.9) sum))';
  await step(agent, 'clojure_read_forms', { filePath });
  await step(agent, 'clojure_evaluate_code', total);
  await step(agent, 'replace_top_level_form', { filePath, line: 7, targetLineText: '(defn total [items]', newForm });
  await step(agent, 'clojure_load_file', { filePath });
  await step(agent, 'clojure_evaluate_code', total);
  await step(agent, 'clojure_run_tests');
  await show(home, ['status']);
}

/** Leaves the user's project served by the user's own daemon, with nbb if it has no REPL. */
async function onProject(dir) {
  const home = new Home({}, usersHome());
  await show(home, ['up', dir]);
  const agent = await home.connect(dir, { name: 'demo' });
  const sessions = async () => (await agent.call('clojure_list_sessions')).sessions;
  try {
    if ((await sessions()).length === 0) await show(home, ['up', dir, '--nbb']);
    await step(agent, 'clojure_evaluate_code', {
      code: '(+ 1 2)',
      replSessionKey: (await sessions())[0].replSessionKey,
    });
    await show(home, ['status']);
  } finally {
    await agent.close();
  }
}

(process.env.DIR ? onProject(resolve(process.env.DIR)) : withSample(onSample)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
