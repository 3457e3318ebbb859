import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const onPath = (program: string) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((dir) => join(dir, program))
    .find((path) => existsSync(path));

/** Whether a suite can run. A missing requirement is announced, and in CI it is a failure. */
export function has(present: unknown, requirement: string) {
  if (present) return true;
  if (process.env.CI === 'true') throw new Error(`CI needs ${requirement}.`);
  console.warn(`Skipping tests that need ${requirement}.`);
  return false;
}

const jars = ['clojure', 'spec.alpha', 'core.specs.alpha', 'nrepl'].map((name) => `/usr/share/java/${name}.jar`);
/** Set CLOJURE_CLASSPATH to test other versions of Clojure and nREPL. */
export const clojureClasspath = process.env.CLOJURE_CLASSPATH ?? jars.join(':');
export const hasJvm = () =>
  has(onPath('java') && jars.every((jar) => existsSync(jar)), "Debian's clojure and libnrepl-clojure");
