// Our Clojure: namespaces that are installed once in a REPL, and then called with short forms.
import { createHash } from 'node:crypto';
import { children, read } from '../../clojure/syntax/reader';
import error from './error.cljc?raw';
import history from './history.cljc?raw';
import print from './print.cljc?raw';
import runtime from './runtime.cljc?raw';

export interface RuntimeNamespace {
  name: string;
  source: string;
  /** Tells whether a REPL has this very source, perhaps from an earlier daemon. */
  digest: string;
  /** Those of ours that must be installed first. */
  requires: RuntimeNamespace[];
}

/** The source must begin with its `ns` form. */
export function runtimeNamespace(source: string, requires: RuntimeNamespace[] = []): RuntimeNamespace {
  const hash = createHash('sha1').update(source);
  for (const { digest } of requires) hash.update(digest);
  const name = children(source, read(source).forms[0]!)[1]!;
  return { name: source.slice(name.bodyStart, name.end), source, digest: hash.digest('hex').slice(0, 12), requires };
}

export const PRINT = runtimeNamespace(print);
export const HISTORY = runtimeNamespace(history);
export const ERROR = runtimeNamespace(error, [PRINT]);
/** Installed before any call, and with it the three above. */
export const RUNTIME = runtimeNamespace(runtime, [HISTORY, ERROR]);
