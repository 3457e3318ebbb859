// The oracle: a new process that requires the test namespaces and calls the platform's own run-tests.
import { join } from 'node:path';
import { clojureClasspath } from '../../support/needs';
import { ROOT, run } from '../../support/product';

/** An edit may make a test loop for ever. */
const CPU_SECONDS = 20;

const COMMANDS = {
  jvm: (names: string) => [
    'java',
    ...[
      '-XX:+UseSerialGC',
      '-XX:TieredStopAtLevel=1',
      '-Xmx256m',
      ...(process.env.FRESH_JVM_OPTIONS?.split(' ') ?? []),
    ],
    ...['-cp', `${clojureClasspath}:src:test`, 'clojure.main', '-e'],
    `(require 'clojure.test ${names}) (println "LOADED") (clojure.test/run-tests ${names}) (System/exit 0)`,
  ],
  nbb: (names: string) => [
    process.execPath,
    ...['--max-old-space-size=256', join(ROOT, 'node_modules/nbb/cli.js'), '-cp', 'src:test', '-e'],
    `(require 'cljs.test ${names}) (println "LOADED") (cljs.test/run-tests ${names})`,
  ],
};

export const counted = (tests, assertions, fail, error) =>
  `${tests} tests, ${assertions} assertions, ${fail} failures, ${error} errors`;

export const isGreen = (verdict: string) => verdict.endsWith(' 0 failures, 0 errors');

/** Undefined when the process ran out of time or memory. */
export async function freshVerdict(kind: keyof typeof COMMANDS, dir: string, namespaces: string[]) {
  const command = COMMANDS[kind](namespaces.map((name) => `'${name}`).join(' '));
  const { code, stdout, stderr } = await run('bash', ['-c', `ulimit -t ${CPU_SECONDS}; exec "$@"`, '-', ...command], {
    cwd: dir,
  });
  if (code < 0 || code > 1 || /OutOfMemory|heap out of memory/.test(stdout + stderr)) return undefined;
  if (!stdout.includes('LOADED')) return 'does not load';
  const counts = [
    ...stdout.matchAll(/Ran (\d+) tests containing (\d+) assertions\.\s+(\d+) failures, (\d+) errors/g),
  ].at(-1);
  return counts ? counted(counts[1], counts[2], counts[3], counts[4]) : 'a fixture threw';
}
