// A server that is none of the others, such as squint's or Basilisp's. It gets plain nREPL messages and none of our code.
import type { Dialect } from './dialect';

export const OTHER: Dialect = {
  name: 'other',
  key: 'nrepl',
  platform: 'clj',
  extensions: ['.clj', '.cljs', '.cljc', '.cljr', '.cljd', '.lpy', '.jank', '.joke'],
  defaultNamespace: 'user',
  isCompiled: true,
  isInterruptible: false,
  keepsHalfLoaded: false,
  lacks:
    'This REPL is not Clojure on a JVM, nbb, Babashka or shadow-cljs. It evaluates and loads, but has no print limits, ' +
    'stdin, stack frames, reloading or test runs.',

  evaluate: (wire, { code, ns, file, line, description, own }) =>
    wire.send({ code, ns, description, own, options: { file, line } }),
  load: () => Promise.resolve(undefined),
  requiring: (ns) => `(require '${ns})`,
  reportStart: () => 0,
};
