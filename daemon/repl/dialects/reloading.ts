// What differs between dialects in reloading and in running tests.
import { RUNTIME, type RuntimeNamespace, runtimeNamespace } from '../runtime/namespaces';
import type { Dialect } from './dialect';
import babashka from './host/bb.clj?raw';
import jvm from './host/jvm.clj?raw';
import nbb from './host/nbb.cljc?raw';
import cljsTest from './runners/cljs-test.cljc?raw';
import clojureTest from './runners/clojure-test.cljc?raw';
import failures from './runners/failures.cljc?raw';

export interface Reloading {
  /** Its `calva-bd.host`. Without one, files are loaded whole. */
  host?: RuntimeNamespace;
  /** Its `calva-bd.runner`. */
  runner: RuntimeNamespace;
}

const FAILURES = runtimeNamespace(failures, [RUNTIME]);
const CLOJURE_TEST = runtimeNamespace(clojureTest, [FAILURES]);
const CLJS_TEST = runtimeNamespace(cljsTest, [FAILURES]);

const BY_NAME: Record<Dialect['name'], Reloading> = {
  clj: { host: runtimeNamespace(jvm, [RUNTIME]), runner: CLOJURE_TEST },
  nbb: { host: runtimeNamespace(nbb, [RUNTIME]), runner: CLJS_TEST },
  bb: { host: runtimeNamespace(babashka, [RUNTIME]), runner: CLOJURE_TEST },
  shadow: { runner: CLJS_TEST },
  other: { runner: CLOJURE_TEST },
};

export const reloadingOf = ({ name }: Dialect): Reloading => BY_NAME[name];
