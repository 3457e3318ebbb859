// A job's messages to its REPL: what they print, whether they failed, and the calls to our own Clojure.
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../../protocol/failure';
import type { Dialect, EvaluationFailure, Limits, Question, RuntimeHost, Wire } from '../dialects/dialect';
import type { Dictionary } from '../nrepl/bencode';
import type { Evaluation, Outcome, SourceText, Stream } from '../nrepl/evaluation';
import type { Repl, Sender } from '../routes/repl';
import { Contents, type Guest } from '../routes/state';
import { type Answer, type ErrorFacts, EventFilter } from '../runtime/data';
import { RUNTIME, type RuntimeNamespace } from '../runtime/namespaces';
import { Capture } from './capture';

const POLL_MS = 20;

/** Code failed in the REPL. */
export class Thrown extends Error {
  /** What the REPL has said of the exception. Without them or a verdict against it, the exception is in `*e`. */
  facts?: ErrorFacts;
  verdict?: EvaluationFailure;
  /** The failed evaluation's error output. */
  stderr = '';
  /** It was not the agent's code, so it may have run in another session. */
  isOwn = true;
  /** The namespace of ours that was being installed. */
  installing?: string;
  /** Where the code was sent. */
  ns?: string;

  constructor(readonly outcome: Outcome) {
    super(outcome.error);
  }
}

/** A build that has been started anew no longer knows our namespaces. Nothing has run then, so we can ask again. */
function unlessNotCompiled(error: unknown): undefined {
  if (error instanceof Thrown && error.verdict?.threw === false && !error.verdict.isOutage) return undefined;
  throw error;
}

export interface WireSettings extends Omit<Sender, 'onOutput'> {
  limits: Limits;
  /** Holds the dialect that the lane's session has been switched to, if any. */
  host: { guest?: Guest };
  onOutput(stream: Stream, text: string, isLogged: boolean): void;
  onOutcome(outcome: Outcome): void;
}

export class JobWire implements Wire {
  private isAsking = false;
  private onEvent?: (event: unknown) => void;

  constructor(
    private readonly repl: Repl,
    private readonly settings: WireSettings,
  ) {}

  get limits(): Limits {
    return this.settings.limits;
  }

  get showsResults(): boolean {
    return this.repl.logs.results;
  }

  get dialect(): Dialect {
    return this.settings.host.guest?.dialect ?? this.repl.dialect!;
  }

  get contents(): Contents {
    return this.settings.host.guest?.contents ?? this.repl.state.contents;
  }

  /** Whether a call to our Clojure is under way that may only be waiting for a promise. */
  get canAbandon(): boolean {
    const runtime = this.isAsking ? this.runtime : undefined;
    return runtime !== undefined && ('abandon' in runtime || 'poll' in runtime);
  }

  async send(evaluation: Evaluation): Promise<Outcome> {
    return (await this.exchange((sender) => this.repl.evaluate(sender, evaluation), evaluation))!;
  }

  load(file: SourceText, options: Dictionary): Promise<Outcome | undefined> {
    return this.exchange((sender) => this.repl.load(sender, file, options), { own: true });
  }

  async install(namespace: RuntimeNamespace): Promise<void> {
    const { installed } = this.contents;
    if (installed.has(namespace.name)) return;
    for (const required of namespace.requires) await this.install(required);
    await this.runtime.install(this, namespace).catch((error: unknown) => {
      if (error instanceof Thrown && !error.verdict?.isOutage) error.installing ??= namespace.name;
      throw error;
    });
    installed.add(namespace.name);
  }

  async query<T>(question: Question, needs: RuntimeNamespace[] = [], onEvent?: (event: never) => void): Promise<T> {
    const hear = (event: unknown): void => onEvent?.(event as never);
    const ask = async (): Promise<Answer | undefined> => {
      for (const namespace of [RUNTIME, ...needs]) await this.install(namespace);
      [this.isAsking, this.onEvent] = [true, hear];
      return this.runtime.ask(this, question);
    };
    // A compiled REPL's runtime may have been replaced, and then lacks what a new namespace of ours requires.
    const isNew = ({ name }: RuntimeNamespace): boolean => !this.contents.installed.has(name);
    if (this.dialect.isCompiled && needs.some(isNew)) await this.query({ expression: 'nil' });
    try {
      let answer = await ask().catch(unlessNotCompiled);
      if (!answer) {
        this.contents.forget();
        answer = await ask();
      }
      for (; answer; answer = await this.runtime.poll?.(this)) {
        answer.events?.forEach(hear);
        if (answer.thrown) throw Object.assign(new Thrown({ error: 'Our code threw.' }), { facts: answer.thrown });
        if (!answer.pending) return answer.value as T;
        await sleep(POLL_MS, undefined, { signal: this.settings.signal });
      }
      throw new Failure('The REPL gave no answer. Its runtime may have been replaced.', 'Try again.');
    } finally {
      [this.isAsking, this.onEvent] = [false, undefined];
    }
  }

  private get runtime(): RuntimeHost {
    if (this.dialect.runtime) return this.dialect.runtime;
    throw new Failure(this.dialect.lacks!, 'Use clojure_evaluate_code.');
  }

  /** Sends one message, passes on what it prints, and rejects if it failed. */
  private async exchange(
    request: (sender: Sender) => Promise<Outcome | undefined>,
    { own: isOwn = false, ns }: Partial<Evaluation>,
  ): Promise<Outcome | undefined> {
    const { settings } = this;
    const filter = this.onEvent && new EventFilter(this.onEvent);
    const printed = { stdout: new Capture(), stderr: new Capture() };
    const onOutput: Sender['onOutput'] = (stream, text, isLogged) => {
      const plain = filter && stream === 'stdout' ? filter.push(text) : text;
      if (!plain) return;
      printed[stream].add(plain);
      settings.onOutput(stream, plain, isLogged);
    };
    const outcome = await request({ ...settings, onOutput });
    if (filter?.end()) settings.onOutput('stdout', filter.end(), false);
    if (!outcome) return undefined;
    settings.onOutcome(outcome);

    const stderr = printed.stderr.toString();
    const dialect = this.dialect as Dialect | undefined;
    const verdict = outcome.error === undefined ? dialect?.failureIn?.(outcome, stderr) : undefined;
    if (!isOwn) this.follow(dialect?.switchedBy?.(outcome, printed.stdout.toString() + stderr));
    if (outcome.interrupted || outcome.error !== undefined || verdict)
      throw Object.assign(new Thrown(outcome), { verdict, stderr, isOwn, ns });
    return outcome;
  }

  private follow(next: Dialect | 'home' | undefined): void {
    if (next) this.settings.host.guest = next === 'home' ? undefined : { dialect: next, contents: new Contents() };
  }
}
