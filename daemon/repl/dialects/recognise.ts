// The one question that every REPL is asked first.
import { QUERY_MARK, readMarked } from '../runtime/data';
import { runtimeNamespace } from '../runtime/namespaces';
import { BABASHKA } from './babashka';
import type { Dialect } from './dialect';
import { JVM } from './jvm';
import { NBB } from './nbb';
import { OTHER } from './other';
import probe from './probe.cljc?raw';
import { SHADOW } from './shadow';

const DIALECTS = [JVM, NBB, BABASHKA, SHADOW];

/** What a REPL says of its process, in its own paths. Compiled and unknown ones say nothing. */
export interface Surroundings {
  directory?: string;
  /** What is in that directory. */
  names?: string[];
  classPath?: string[];
  pid?: number;
  startedAt?: number;
}

export const PROBE = `#_${QUERY_MARK} (clojure.core/str "${QUERY_MARK}"
  (clojure.core/binding [clojure.core/*print-length* nil clojure.core/*print-level* nil] (clojure.core/pr-str ${probe})))`;

/** The same question for a REPL that has our runtime, which need not compile it again. */
export const SURROUNDINGS = runtimeNamespace(`(ns calva-bd.surroundings) (defn describe [] ${probe})`);

/** By the names under `versions` in its `describe`. */
export const isFamiliar = (versions: string[]): boolean =>
  versions.some((name) => /^(nrepl|nbb-nrepl|babashka(\.nrepl)?)$/.test(name));

export function recognise(printed: string | undefined): [Dialect, Surroundings] {
  const { dialect, ...surroundings } = readMarked<Surroundings & { dialect?: string }>(printed) ?? {};
  return [DIALECTS.find(({ name }) => name === dialect) ?? OTHER, surroundings];
}
