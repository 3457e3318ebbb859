// `make bench`, or `make bench ONLY="edits start"` for some parts.
import { Home, removeScratches } from '../support/product';
import { CHECK } from './check';
import { coldEvaluation } from './cold-evaluation';
import { FIND } from './find';
import { hook } from './hook';
import { largeEdits } from './large-edits';
import { table } from './measure';
import { PEERS } from './peers';
import { rings } from './rings';
import { tasks } from './tasks';
import { testRuns } from './test-runs';
import { tools } from './tools';

async function main(only: string[]) {
  table('Work', 'calva-bd', 'Beside', 'Ratio', 'Goal');
  for (const [name, measure] of Object.entries({
    ...PEERS,
    ...CHECK,
    ...FIND,
    coldEvaluation,
    hook,
    rings,
    largeEdits,
    tasks,
    testRuns,
    tools,
  })) {
    if (only.length > 0 && !only.includes(name)) continue;
    const home = new Home();
    await measure(home).finally(() => home.dispose());
  }
}

// Sockets to the daemons that were measured are still open.
main(process.argv.slice(2))
  .finally(removeScratches)
  .then(() => process.exit(0));
