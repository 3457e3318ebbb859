// Ten folders and fifty clients. SOAK_CALLS=100000 gives the long form.
import { expect, onTestFinished, test } from 'vitest';
import { hasJvm } from '../support/needs';
import { contents, project } from '../support/product';
import { startJvm, startNbb } from '../support/repls';
import { freshHome, SOON } from '../support/served';

const CALLS = Number(process.env.SOAK_CALLS ?? 4000);
const [FOLDERS, CLIENTS, ROUNDS] = [10, 50, 4];

test.runIf(hasJvm())(
  'a soak loses and misroutes nothing, and levels off',
  async () => {
    const home = freshHome();
    const counters = [...Array(CLIENTS).keys()].map((n) => `(def c${n} 0)\n`).join('');
    const dirs = [...Array(FOLDERS)].map(() => project({ 'counts.clj': counters }));
    for (const [i, dir] of dirs.entries()) onTestFinished((await (i === 0 ? startJvm : startNbb)(dir)).stop);
    const agents: any[] = [];
    for (let n = 0; n < CLIENTS; n++) agents.push(await home.connect(dirs[n % FOLDERS]));
    const counts = Array(CLIENTS).fill(0);

    async function work(n) {
      const [agent, dir] = [agents[n], dirs[n % FOLDERS]];
      for (let step = 0; step < CALLS / CLIENTS / ROUNDS / 4; step++) {
        const where = await agent.evaluate(`[${n} #?(:cljs (js/process.cwd) :clj (System/getProperty "user.dir"))]`);
        expect(where.result, where.text).toBe(`[${n} "${dir}"]`);
        const patch = {
          type: 'patch',
          filePath: 'counts.clj',
          name: `c${n}`,
          oldText: ` ${counts[n]})`,
          newText: ` ${++counts[n]})`,
        };
        expect((await agent.edit([patch])).isError).toBe(false);
        expect((await agent.call('clojure_read_forms', { filePath: 'counts.clj', names: [`c${n}`] })).text).toContain(
          `(def c${n} ${counts[n]})`,
        );
        const { entries } = await agent.call('clojure_repl_output_log', { category: 'evaluationResults', limit: 3 });
        expect(entries.filter(({ text }) => !text.includes(dir))).toEqual([]);
      }
    }

    const samples: any[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      for (let n = round; n < CLIENTS; n += 5) {
        await agents[n].close();
        agents[n] = await home.connect(dirs[n % FOLDERS]);
      }
      await Promise.all(agents.map((_, n) => work(n)));
      samples.push(await home.status());
    }

    counts.forEach((count, n) => expect(contents(dirs[n % FOLDERS], 'counts.clj')).toContain(`(def c${n} ${count})`));
    const sessions = async () =>
      Number((await agents[0].evaluate("(count @@#'nrepl.middleware.session/sessions)")).result);
    await expect.poll(sessions, SOON).toBe(CLIENTS / FOLDERS);
    const [settled, last] = [samples[1], samples.at(-1)];
    if (process.env.SOAK_CALLS) console.log(samples.map(({ memoryBytes, handles }) => ({ memoryBytes, handles })));
    expect(last.pid).toBe(samples[0].pid);
    expect(last.handles).toBeLessThan(settled.handles + 20);
    expect(last.memoryBytes).toBeLessThan(settled.memoryBytes * 1.5);
  },
  120_000 + CALLS * 10,
);
