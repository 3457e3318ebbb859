// `npx tsx test/bench/check-accuracy.ts FOLDER…` checks working projects, and then seeds faults into them.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { codebaseOf, findingsOf } from '../support/codebase';
import { seedFaults } from '../support/seeded-faults';
import { row, table } from './measure';

const LINES_FOR_A_SEED = 50;
/** Linter hooks, templates and code that is broken on purpose. */
const NOT_THE_PROJECT = /clj-kondo|test.projects|test-resources|sample-test|fixtures\/|resources\//;

table('Project', 'Lines', 'Findings', 'Misspellings found', 'Wrong arities found');
for (const folder of process.argv.slice(2)) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (path) => /\.clj[sc]?$/.test(path) && !NOT_THE_PROJECT.test(path) && statSync(join(folder, path)).isFile(),
  );
  const texts = Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
  const lines = Object.values(texts).reduce((sum, text) => sum + text.split('\n').length, 0);
  const codebase = { ...codebaseOf(texts), roots: [] };
  const faults = seedFaults(codebase, Math.ceil(lines / LINES_FOR_A_SEED));
  const found = (kind) => {
    const seeded = faults.filter((fault) => fault.kind === kind);
    return `${seeded.filter(({ isFound }) => isFound).length} of ${seeded.length}`;
  };
  row(basename(folder), lines, findingsOf(codebase).length, found('misspelling'), found('arity'));
}
