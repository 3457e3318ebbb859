// What differs between kinds of REPL. Nothing outside this folder asks which one it has.
import type { Dictionary } from '../nrepl/bencode';
import type { Evaluation, Outcome, SourceText } from '../nrepl/evaluation';
import type { Answer } from '../runtime/data';
import type { RuntimeNamespace } from '../runtime/namespaces';

/** Undefined is no limit. */
export interface Limits {
  length?: number;
  level?: number;
}

/** What a call's code may read. Its forms share the id, and so read on where the last one stopped. */
export interface Stdin {
  id: string;
  text: string;
}

/** One top-level form, with the comments before it. */
export interface Code {
  code: string;
  ns: string;
  file?: string;
  line?: number;
  description?: string;
  input?: Stdin;
  own?: boolean;
}

export interface Question {
  expression: string;
  needsSession?: boolean;
}

/** A job's way to its REPL. `send` and `load` reject when the code fails. */
export interface Wire {
  readonly limits: Limits;
  /** The user sees the value as the server prints it. */
  readonly showsResults: boolean;
  send(evaluation: Evaluation): Promise<Outcome>;
  load(file: SourceText, options: Dictionary): Promise<Outcome | undefined>;
  /** Does nothing when the REPL has it. */
  install(namespace: RuntimeNamespace): Promise<void>;
  query<T>(question: Question, needs?: RuntimeNamespace[]): Promise<T>;
}

/** How a dialect runs our Clojure. */
export interface RuntimeHost {
  install(wire: Wire, namespace: RuntimeNamespace): Promise<void>;
  /** Undefined when our namespaces turn out to be gone, in which case nothing has run. */
  ask(wire: Wire, question: Question): Promise<Answer | undefined>;
  /** Asks again after a `pending` answer. */
  poll?(wire: Wire): Promise<Answer | undefined>;
  /** Makes a question that only waits for a promise end now. */
  abandon?(wire: Wire): Promise<void>;
}

export interface Dialect {
  /** What the probe answers. */
  readonly name: 'clj' | 'nbb' | 'bb' | 'shadow' | 'other';
  /** What its direct sessions are called. */
  readonly key: string;
  /** Whose reader conditionals it takes. */
  readonly platform: 'clj' | 'cljs' | 'bb';
  /** The endings of the files that it loads. */
  readonly extensions: string[];
  readonly defaultNamespace: string;
  /** It has no `eval` or `find-ns` at run time. */
  readonly isCompiled: boolean;
  /** What gives a caller a thread and a `*1` of its own, where the server has no real sessions. */
  readonly separatesBy?: 'connection';
  /** Whether its servers stop code on nREPL's `interrupt`, where the route cannot ask them. */
  readonly isInterruptible: boolean;
  /** It finds a var's source only by a name on the class path. */
  readonly namesFilesByClassPath?: boolean;
  /** Its server leaves Nagle's algorithm on. */
  readonly delaysReplies?: boolean;
  /** Absent for a server that we know too little of; `lacks` then says what does not work. */
  readonly runtime?: RuntimeHost;
  readonly lacks?: string;

  evaluate(wire: Wire, code: Code): Promise<Outcome>;
  /** Undefined when the text must be evaluated form by form instead. */
  load(wire: Wire, file: SourceText): Promise<Outcome | undefined>;
  /** Code that loads a namespace from the class path, even after a load that failed. */
  requiring(ns: string): string;
  /** A load that fails leaves a part of its namespace behind. */
  readonly keepsHalfLoaded: boolean;
  /** Where the server's own report begins, in the error output of code that failed. */
  reportStart(stderr: string): number;
  /** For values that our printer has not printed: a note if this one is cut. */
  cutNote?(value: string): string | undefined;
  /** For a server that does not send `ex`: the failure that an outcome and its error output amount to. */
  failureIn?(outcome: Outcome, stderr: string): EvaluationFailure | undefined;
  /** The dialect that a session has after this evaluation, if that has changed. */
  switchedBy?(outcome: Outcome, printed: string): Dialect | 'home' | undefined;
  /** Waits for an interrupted evaluation, and says whether it has really ended. */
  confirmStop?(wire: Wire, sessionId: string | undefined): Promise<boolean>;
}

export interface EvaluationFailure {
  message: string;
  /** The code ran and threw, so the exception is in `*e`. */
  threw: boolean;
  /** The code is not at fault: nothing could have run. */
  isOutage?: boolean;
  remedy?: string;
}
