// Seeded renames and moves in a real library, judged by a fresh JVM.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { analyseFile } from '../../daemon/clojure/analysis/analyse';
import { clojureClasspath } from './needs';
import { type Agent, contents, run } from './product';

const analysesIn = (dir) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.cljc?$/.test(name))
    .sort()
    .map((name) => analyseFile(name, contents(dir, name))[0])
    .filter(({ namespace }) => namespace?.kind === 'ns');

/** Loads every namespace of the library and runs its tests: their counts, or why they did not run. */
export async function freshVerdict(dir, { src = 'src', test = 'test', jars = [] as string[] } = {}) {
  const namesOf = (analyses) => analyses.map(({ namespace }) => namespace.name);
  const sources = namesOf(analysesIn(join(dir, src)));
  const tests = namesOf(analysesIn(join(dir, test)).filter(({ text }) => text.includes('deftest')));
  const program = `(require 'clojure.test) (run! require '[${[...sources, ...tests].join(' ')}])
    (println "Verdict" (binding [clojure.test/*test-out* (java.io.StringWriter.)]
                         (apply clojure.test/run-tests '[${tests.join(' ')}])))
    (System/exit 0)`;
  const classpath = [src, test, ...jars, clojureClasspath].join(':');
  const options = ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-cp', classpath];
  const { stdout, stderr } = await run('java', [...options, 'clojure.main', '-e', program], { cwd: dir });
  return /Verdict (.*)/.exec(stdout)?.[1] ?? stderr.slice(-1500);
}

/** The seeded call for one step, chosen from the library as it is now. */
function choose(dir, src, seed) {
  const [kind, ...picks] = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 3 });
  const analyses = analysesIn(join(dir, src));
  const definitions = analyses
    .flatMap((analysis) => analysis.definitions)
    .filter(({ kind, site }) => !site.inComment && !['constructor', 'declare', 'registration'].includes(kind));
  const { namespace, name } = definitions[picks[0] % definitions.length];
  const symbol = `${namespace}/${name}`;
  const others = analyses.map((analysis) => analysis.namespace!.name).filter((one) => one !== namespace);
  if (kind % 10 < 4)
    return [
      'clojure_rename',
      { symbol, to: `${/^\*/.test(name) ? name.slice(0, -1) : name}${seed}${/^\*/.test(name) ? '*' : ''}` },
    ];
  if (kind % 10 < 5)
    return ['clojure_rename', { symbol: namespace, to: `moved-${seed}.${namespace.split('.').at(-1)}` }];
  return [
    'clojure_move',
    {
      symbols: [symbol],
      to:
        kind % 10 < 8 || others.length === 0
          ? `${namespace.split('.')[0]}.part-${seed}`
          : others[picks[1] % others.length],
    },
  ];
}

/** Makes one refactoring. Where a move names what else has to go, it is tried again with that. */
export async function refactorOnce(agent: Agent, dir, seed, src = 'src') {
  const [tool, input] = choose(dir, src, seed) as [string, any];
  for (let attempt = 0; ; attempt++) {
    const reply = await agent.call(tool, input);
    const more = /(?:behind in \S+:|The forms need|outside it by|also defines) (.*?)(?: of \S+)?\. Add/.exec(
      `${reply.error} ${reply.remedy}`,
    )?.[1];
    if (!more || more.includes(' more') || attempt === 3) return { tool, input, reply };
    const namespace = input.symbols[0].split('/')[0];
    input.symbols.push(...more.split(', ').map((name) => `${namespace}/${name}`));
  }
}
