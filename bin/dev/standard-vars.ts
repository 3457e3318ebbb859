/** Rewrites the table of standard vars from a JVM and nbb: `tsx bin/dev/standard-vars.ts CLASSPATH`. */
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

const PROGRAM = 'bin/dev/standard-vars.cljc';

/** Each namespace's names, grouped by their kind and arities. */
function tableOf(command: string, ...args: string[]): Record<string, Record<string, string>> {
  const table: Record<string, Record<string, string>> = {};
  for (const line of execFileSync(command, [...args, PROGRAM], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .sort()) {
    const [namespace, name, ...rest] = line.trim().split(' ') as [string, string, ...string[]];
    const groups = (table[namespace] ??= {});
    const signature = rest.join(' ');
    groups[signature] = signature in groups ? `${groups[signature]} ${name}` : name;
  }
  return table;
}

const jvm = tableOf('java', '-cp', process.argv[2]!, 'clojure.main');
const nbb = tableOf(process.execPath, 'node_modules/nbb/cli.js');
writeFileSync('daemon/clojure/analysis/standard-vars.json', `${JSON.stringify({ jvm, nbb }, null, 2)}\n`);
