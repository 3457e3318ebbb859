// What the tools know of a REPL. Calva (calva.ts) and a direct nREPL connection (direct.ts) both provide it.
import { stringLiteral } from '../../clojure/syntax/literal';
import type { Dictionary } from '../nrepl/bencode';
import type { Lane } from '../nrepl/lanes';

export type Dialect = 'clj' | 'bb' | 'nbb' | 'cljs';
export type Stream = 'stdout' | 'stderr';

export interface Sender {
  /** Whose nREPL session to use, where callers have their own. */
  lane: Lane;
  who: string;
  /** Nothing is sent once this has fired. */
  signal: AbortSignal;
  targetRuntimeId?: number;
  onOutput(stream: Stream, text: string): void;
}

export interface Evaluation {
  code: string;
  ns: string;
  /** More keys for the nREPL message. */
  options: Dictionary;
  description?: string;
  /** The lines that the code may read. The route removes those that it does. */
  stdin?: string[];
  /** Our own question: it should leave no trace in the caller's `*1` or the user's output. */
  quiet?: boolean;
}

export interface Outcome {
  /** Undefined when nothing was evaluated, as in a namespace that does not exist. */
  value?: string;
  ns?: string;
  error?: string;
  interrupted?: boolean;
  otherWhos?: string[];
  shadowBuild?: string;
  shadowRuntimeId?: number;
}

export interface Repl {
  readonly route: 'calva' | 'nrepl';
  /** Undefined until a probe has told. */
  dialect: Dialect | undefined;
  /** Each lane has its own session, which can be interrupted without touching the others. */
  readonly hasLanes: boolean;
  /** Whether code that reads past its `stdin` gets end-of-file, rather than empty lines for ever. */
  readonly endsInput: boolean;
  /** What the route puts in the output log by itself. Printed output always is. */
  readonly logs: { code: boolean; results: boolean };
  evaluate(sender: Sender, evaluation: Evaluation): Promise<Outcome>;
  /** Undefined when the route cannot load exactly this text. */
  load(sender: Sender, file: { path: string; text: string }, options: Dictionary): Promise<Outcome | undefined>;
  /** Without lanes this interrupts everyone's work. False when the REPL has no way to. */
  interrupt(lane: Lane): Promise<boolean>;
  /** The nREPL session behind a lane, where the route knows it. */
  sessionId(lane: Lane): string | undefined;
  /** A lane that is in use is closed when that ends; `force` gives up on its work. */
  releaseLanes(which: (lane: Lane) => boolean, force?: boolean): void;
  symbolInfo(symbol: string, ns: string): Promise<Record<string, unknown>>;
  clojureDocs(symbol: string): Promise<Record<string, unknown> | undefined>;
  /** Throws unless `targetRuntimeId` would be honoured. */
  requireRuntimeTargeting(): void;
}

/** A REPL as one folder's agents see it. */
export interface Session {
  key: string;
  /** A second key that also selects it. */
  alias?: string;
  projectRoot: string;
  repl: Repl;
  details: Record<string, unknown>;
}

/** Stands near the start of our own questions and their answers, which keeps them out of the output log. */
export const QUERY_MARK = 'calva-bd.query';
export const DIALECT_PROBE = '#?(:bb :bb :org.babashka/nbb :nbb :cljs :cljs :clj :clj)';

export const defaultNamespaceOf = (dialect: Dialect | undefined): string => (dialect === 'cljs' ? 'cljs.user' : 'user');

/** For nbb: one form in plain ASCII that runs the code in a namespace, and leaves the current one as it is. */
export const nbbLoading = (ns: string, code: string): string =>
  `(nbb.core/await (nbb.core/load-string ${stringLiteral(`(ns ${ns}) ${code}`)}))`;
