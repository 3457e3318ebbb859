// npx tsx test/bench/refactorings.ts FIRST_SEED COUNT FOLDER…: each folder has a library in src, and its tests in test.
import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { Home, project, removeScratches } from '../support/product';
import { freshVerdict, refactorOnce } from '../support/refactorings';
import { row, table } from './measure';

const [first, count] = process.argv.slice(2, 4).map(Number);

/** A refactoring that changes the verdict is undone, so that the next starts from working code. */
async function measure(home: Home, folder) {
  const dir = project();
  cpSync(folder, dir, { recursive: true });
  const agent = await home.connect(dir);
  const expected = await freshVerdict(dir);
  if (!expected.startsWith('{:test')) throw new Error(`${folder} does not load: ${expected}`);
  const counts = { made: 0, refused: 0, changed: 0 };
  for (let seed = first; seed < first + count; seed++) {
    const { input, reply } = await refactorOnce(agent, dir, seed);
    const verdict = reply.isError ? undefined : await freshVerdict(dir);
    counts[verdict ? 'made' : 'refused']++;
    if (!verdict || verdict === expected) continue;
    counts.changed++;
    console.error(`${JSON.stringify(input)}\n${reply.text}\n${verdict}\n`);
    await agent.call('clojure_undo_edit');
  }
  row(basename(folder), ...Object.values(counts));
}

async function main() {
  const home = new Home();
  table('Library', 'Made', 'Refused', 'Changed the verdict');
  try {
    for (const folder of process.argv.slice(4)) await measure(home, folder);
  } finally {
    await home.dispose();
  }
}

void main().finally(removeScratches);
