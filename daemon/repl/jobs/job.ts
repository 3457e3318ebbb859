// One call's work in a REPL: a series of evaluations that share their output and can be halted together.
import { once } from 'node:events';
import { extname, relative } from 'node:path';
import { Failure } from '../../../protocol/failure';
import { isInside } from '../../../protocol/platform/files';
import type { Project } from '../../project/project';
import type { Actor } from '../../support/actor';
import type { Code, Dialect, Limits } from '../dialects/dialect';
import { PROBE, recognise, SURROUNDINGS, type Surroundings } from '../dialects/recognise';
import type { Outcome, Stream } from '../nrepl/evaluation';
import type { Lane } from '../nrepl/lanes';
import { classPathOf, ReplPaths } from '../routes/paths';
import type { Repl, Session } from '../routes/repl';
import type { CallerState, Guest, ReplState } from '../routes/state';
import { toEdn } from '../runtime/data';
import type { RuntimeNamespace } from '../runtime/namespaces';
import { Capture } from './capture';
import type { JobContext } from './context';
import { JobWire, Thrown } from './wire';

export interface JobSettings {
  lane: Lane;
  limits: Limits;
  /** Holds the dialect that the lane's session has been switched to, if any. */
  host: { guest?: Guest };
  targetRuntimeId?: number;
}

export interface ProcessFacts {
  /** Folders and jars, as absolute paths of this machine. */
  classPath: string[];
  /** When the REPL's process started, if it can tell. */
  startedAt?: number;
}

const CATEGORIES = { stdout: 'evaluationOutput', stderr: 'evaluationErrorOutput' } as const;

export class Job {
  readonly printed = { stdout: new Capture(), stderr: new Capture() };
  readonly notes: string[] = [];
  readonly otherWhos = new Set<string>();
  readonly wire: JobWire;
  /** Resolves to a note when the code waits for the user. */
  readonly paused: Promise<string>;
  /** Fields for a reply that comes before the work has ended well. */
  resultsSoFar?: () => Record<string, unknown>;
  /** When `progress` was last called. */
  progressedAt = 0;
  private readonly halter = new AbortController();
  private knownPaths?: ReplPaths;

  constructor(
    private readonly context: JobContext,
    readonly session: Session,
    private readonly settings: JobSettings,
  ) {
    let onPause: (note: string) => void = () => undefined;
    this.paused = new Promise((resolve) => (onPause = resolve));
    this.wire = new JobWire(session.repl, {
      ...settings,
      who: context.actor.who,
      signal: this.halter.signal,
      onPause,
      onOutput: (stream, text, isLogged) => this.print(stream, text, isLogged),
      onOutcome: ({ otherWhos }) => otherWhos?.forEach((who) => this.otherWhos.add(who)),
    });
  }

  get repl(): Repl {
    return this.session.repl;
  }

  get state(): ReplState {
    return this.repl.state;
  }

  get project(): Project {
    return this.context.project;
  }

  get actor(): Actor {
    return this.context.actor;
  }

  get caller(): CallerState {
    return this.state.caller(this.actor);
  }

  get lane(): Lane {
    return this.settings.lane;
  }

  /** Known by the time that a task's work begins. */
  get dialect(): Dialect {
    return this.wire.dialect;
  }

  get paths(): ReplPaths {
    return (this.knownPaths ??= new ReplPaths(this.session.projectRoot, this.state.surroundings));
  }

  /** Where the caller's code runs unless it names a namespace. It outlasts the daemon, but not the REPL's process. */
  get currentNamespace(): string {
    const { caller, process } = this;
    if (process) caller.ns ??= this.context.repls.memory.namespaceOf(this.actor, process);
    return caller.ns ?? this.dialect.defaultNamespace;
  }

  set currentNamespace(ns: string) {
    const { caller, process } = this;
    caller.ns = ns;
    const isWorthKeeping = ns !== this.dialect.defaultNamespace && this.dialect === this.repl.dialect;
    if (process) this.context.repls.memory.keepNamespace(this.actor, process, isWorthKeeping ? ns : undefined);
  }

  get isHalted(): boolean {
    return this.halter.signal.aborted;
  }

  /** Nothing more is sent. What the REPL is running goes on. */
  halt(): void {
    this.halter.abort();
  }

  /** Waits for something other than the REPL. Whatever is sent after a halt fails. */
  async unlessHalted(waiting: Promise<void>): Promise<void> {
    if (!this.isHalted) await Promise.race([waiting, once(this.halter.signal, 'abort')]);
  }

  /** A job of the same caller that can still ask questions after this one is halted. */
  followUp(): Job {
    return new Job(this.context, this.session, this.settings);
  }

  /** Tells a waiting client how far the work has come. Work that keeps doing so outlives the default deadline. */
  progress(message?: string): void {
    this.progressedAt = Date.now();
    if (message) this.context.progress(message);
  }

  /** Finds out what kind of REPL it is, unless the route knows. */
  async recognise(): Promise<void> {
    if (this.repl.dialect) return;
    const { value } = await this.wire.send({ code: PROBE, ns: 'user', options: {}, own: true }).catch((error) => {
      if (error instanceof Thrown && !error.outcome.interrupted) return { value: undefined };
      throw error;
    });
    [this.repl.dialect, this.state.surroundings] = recognise(value);
  }

  evaluate(code: Code): Promise<Outcome> {
    return this.dialect.evaluate(this.wire, code);
  }

  /** Undefined when the text must be evaluated form by form instead. */
  async load(path: string, text: string): Promise<Outcome | undefined> {
    this.requireSuited(path);
    const names = { absoluteName: this.paths.toRepl(path), name: this.sourceName(path) };
    return this.dialect.load(this.wire, { path, text, ...names });
  }

  /** ClojureScript is never given to a JVM, where it may well load, and replace the namespace of the same name. */
  requireSuited(path: string): void {
    if (extname(path) !== '.cljs' || this.dialect.extensions.includes('.cljs')) return;
    throw new Failure(
      `${this.project.display(path)} is ClojureScript, and session ${this.session.key} is not.`,
      'clojure_list_sessions shows the others. A shadow-cljs build has one while its watch runs.',
    );
  }

  /** Calls a function of ours with data, and gives its value as data. `onEvent` gets what it passes to `emit!`. */
  call<T, Event = unknown>(
    namespace: RuntimeNamespace,
    name: string,
    args: unknown[] = [],
    onEvent?: (event: Event) => void,
  ): Promise<T> {
    const form = [`${namespace.name}/${name}`, ...args.map((arg) => `'${toEdn(arg)}`)];
    return this.query(`(${form.join(' ')})`, [namespace], onEvent);
  }

  /** The same for any expression of ours. It runs in a namespace of ours, where no core name has been redefined. */
  query<T, Event = unknown>(
    expression: string,
    needs: RuntimeNamespace[] = [],
    onEvent?: (event: Event) => void,
  ): Promise<T> {
    return this.wire.query({ expression }, needs, onEvent);
  }

  /** Asks anew, as libraries can be added to a running REPL. */
  async facts(): Promise<ProcessFacts> {
    if (!this.dialect.isCompiled) this.state.surroundings = await this.call<Surroundings>(SURROUNDINGS, 'describe');
    const { surroundings } = this.state;
    return { classPath: classPathOf(surroundings, this.paths), startedAt: surroundings.startedAt };
  }

  /** What the REPL should know a file as. `clojure.repl/source` finds only a name that is on the class path. */
  sourceName(path: string): string {
    const roots = this.dialect.namesFilesByClassPath ? classPathOf(this.state.surroundings, this.paths) : [];
    const root = roots.filter((dir) => isInside(dir, path)).sort((a, b) => b.length - a.length)[0];
    return root ? relative(root, path).replaceAll('\\', '/') : this.paths.toRepl(path);
  }

  private get process(): string | undefined {
    const { startedAt, pid } = this.state.surroundings;
    return (startedAt ?? pid) ? `${this.session.key} ${startedAt ?? pid}` : undefined;
  }

  private print(stream: Stream, text: string, isLogged: boolean): void {
    this.printed[stream].add(text);
    if (isLogged) return;
    const { who } = this.actor;
    this.context.output.stream({ category: CATEGORIES[stream], text, who, replSessionKey: this.session.key });
  }
}
