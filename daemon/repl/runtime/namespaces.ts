// Our Clojure: namespaces that are installed once in a REPL, and then called with short forms.
import { shortHash } from '../../../protocol/platform/paths';
import { children, read } from '../../clojure/syntax/reader';
import error from './error.cljc?raw';
import history from './history.cljc?raw';
import print from './print.cljc?raw';
import runtime from './runtime.cljc?raw';

export class RuntimeNamespace {
  private knownName?: string;

  constructor(
    /** It must begin with its `ns` form. */
    readonly source: string,
    /** Those of ours that must be installed first. */
    readonly requires: RuntimeNamespace[],
  ) {}

  get name(): string {
    if (!this.knownName) {
      const { bodyStart, end } = children(this.source, read(this.source).forms[0]!)[1]!;
      this.knownName = this.source.slice(bodyStart, end);
    }
    return this.knownName;
  }

  /** Tells whether a REPL has this very source, perhaps from an earlier daemon. */
  get digest(): string {
    return shortHash([this.source, ...this.requires.map(({ digest }) => digest)].join());
  }
}

export const runtimeNamespace = (source: string, requires: RuntimeNamespace[] = []): RuntimeNamespace =>
  new RuntimeNamespace(source, requires);

export const PRINT = runtimeNamespace(print);
export const HISTORY = runtimeNamespace(history);
export const ERROR = runtimeNamespace(error, [PRINT]);
/** Installed before any call, and with it the three above. */
export const RUNTIME = runtimeNamespace(runtime, [HISTORY, ERROR]);
