import { expect, test } from 'vitest';
import { RingBudget } from '../../daemon/output/budget';
import { Ring } from '../../daemon/output/ring';
import { project } from '../support/product';
import { freshHome } from '../support/served';
import { openWindow } from '../support/window';

test('the ring that has been idle longest gives way first, down to its floor', () => {
  const [a, b, c] = [new Ring(), new Ring(), new Ring()];
  const entry = { line: 1, timestamp: 0, category: 'otherOutput', text: 'x' } as const;
  a.push(entry);
  const budget = new RingBudget(100 * a.weight, 10 * a.weight);
  const fill = (ring, count) => {
    for (let n = 0; n < count; n++) {
      ring.push(entry);
      budget.use(ring);
    }
    return [a.size, b.size, c.size];
  };
  fill(a, 39);
  fill(b, 40);
  budget.use(a);
  expect(fill(c, 30)).toEqual([40, 30, 30]);
  expect(fill(c, 30)).toEqual([30, 10, 60]);
  expect(fill(c, 500)).toEqual([10, 10, 80]);
  budget.release(c);
  expect(fill(a, 80)).toEqual([90, 10, 80]);
});

test('a busy folder takes from an idle one, whose reader is told what it missed', async () => {
  const [home, idle, busy] = [freshHome(), project(), project()];
  const agent = await home.connect(idle);
  const messages = Array(300).fill({ category: 'otherOutput', text: 'x'.repeat(100_000) });
  for (const dir of [idle, busy]) await (await openWindow(home, [dir])).emit(messages);
  const { folders } = await home.status();
  const [kept, all] = [idle, busy].map((dir) => folders.find(({ path }) => path === dir).ring.entries);
  expect([kept < 300, all]).toEqual([true, 300]);
  expect((await agent.call('clojure_repl_output_log', { sinceLine: 0, limit: 1 })).dropped).toBe(300 - kept);
});
