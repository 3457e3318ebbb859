import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/product';
import { compare, type Comparison } from './differential/compare';
import { isGreen } from './differential/fresh';
import { REPLS } from './support';

const EDITS = { nbb: 20, jvm: 10 };

test.each(REPLS)(
  'on %s, the verdict after each random edit is that of a fresh process',
  async (kind) => {
    const comparisons: Comparison[] = [];
    for await (const comparison of compare(join(ROOT, 'test/fixtures/bank'), kind, 1, EDITS[kind]))
      comparisons.push(comparison);
    expect(comparisons.filter(({ agrees }) => !agrees)).toEqual([]);
    expect(new Set(comparisons.map(({ fresh }) => isGreen(fresh)))).toEqual(new Set([true, false]));
  },
  300_000,
);
