// One call's work in a REPL: a series of evaluations that share their output and can be halted together.
import { once } from 'node:events';
import { MB } from '../../../protocol/limits';
import { readData, stringLiteral } from '../../clojure/syntax/literal';
import type { Actor } from '../../support/actor';
import type { Dictionary } from '../nrepl/bencode';
import type { Lane } from '../nrepl/lanes';
import {
  defaultNamespaceOf,
  nbbLoading,
  type Dialect,
  DIALECT_PROBE,
  type Evaluation,
  type Outcome,
  QUERY_MARK,
  type Repl,
  type Sender,
} from '../routes/repl';
import { printers } from '../runtime/programs';
import { Capture } from './capture';
import { stateOf } from './state';

/** Ends the printing of an infinite value that no length limit stops. */
export const VALUE_QUOTA = 8 * MB;

/** nbb's decoder hangs on a message that holds a multi-byte character and arrives in more than one piece. */
const NBB_SAFE_BYTES = 16_000;

export interface Limits {
  maxLength: number;
  maxDepth: number;
}

/** Code failed in the REPL. The exception is in its `*e`. */
export class Thrown extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.error);
  }
}

export class Job {
  readonly printed = { stdout: new Capture(), stderr: new Capture() };
  readonly notes: string[] = [];
  readonly otherWhos = new Set<string>();
  /** Its caller has been answered with `running`. */
  isDetached = false;
  /** Resolves when the work is over, however it ended. */
  ended: Promise<unknown> = Promise.resolve();
  /** Resolves when its caller has been answered. */
  yielded: Promise<unknown> = Promise.resolve();
  private readonly halter = new AbortController();
  private readonly sender: Sender;

  constructor(
    readonly repl: Repl,
    private readonly settings: { lane: Lane; limits: Limits; targetRuntimeId?: number },
  ) {
    this.sender = {
      ...settings,
      who: this.who,
      signal: this.halter.signal,
      onOutput: (stream, text) => this.printed[stream].add(text),
    };
  }

  get actor(): Actor {
    return this.lane.actor;
  }

  get lane(): Lane {
    return this.settings.lane;
  }

  get who(): string {
    return this.actor.who;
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
    return new Job(this.repl, this.settings);
  }

  async dialect(): Promise<Dialect> {
    const code = `[:${QUERY_MARK} ${DIALECT_PROBE}]`;
    if (!this.repl.dialect) {
      const { value } = this.checked(
        await this.repl.evaluate(this.sender, { code, ns: 'user', options: {}, quiet: true }),
      );
      this.repl.dialect = (readData(value ?? '') as [string, Dialect] | undefined)?.[1] ?? 'cljs';
    }
    return this.repl.dialect;
  }

  async defaultNamespace(): Promise<string> {
    return defaultNamespaceOf(await this.dialect());
  }

  async evaluate(evaluation: Omit<Evaluation, 'options'>, extra: Dictionary = {}): Promise<Outcome> {
    const options = { ...(await this.printOptions()), ...extra };
    const code =
      (await this.switchTo(evaluation.ns)) + this.transportable(evaluation.code, evaluation.ns) + this.printingForm();
    const outcome = this.checked(await this.repl.evaluate(this.sender, { ...evaluation, code, options }));
    // On nbb, `in-ns` does not outlast its own form.
    const entered = this.repl.dialect === 'nbb' && /^\(in-ns '([\w.-]+)\)$/.exec(evaluation.code.trim());
    return entered ? { ...outcome, ns: entered[1] } : outcome;
  }

  async load(path: string, text: string): Promise<Outcome | undefined> {
    const options = await this.printOptions();
    const sent = this.repl.route === 'nrepl' ? this.transportable(text, 'user') + this.printingForm() : text;
    const outcome = await this.repl.load(this.sender, { path, text: sent }, options);
    return outcome && this.checked(outcome);
  }

  /** Evaluates an expression of ours, and gives its value as data. */
  async query<T>(expression: string, quiet = true): Promise<T> {
    const dialect = await this.dialect();
    const answer = `(str "${QUERY_MARK}" (let [answer ${expression}] (binding [*print-length* nil *print-level* nil *print-meta* false *print-readably* true] (pr-str answer))))`;
    // Not in the user's namespaces, where `name` or `first` may have been redefined.
    const [code, ns] = {
      clj: [answer, 'clojure.core'],
      cljs: [answer, 'cljs.user'],
      bb: [`(ns ${QUERY_MARK}) ${answer}`, 'user'],
      nbb: [nbbLoading(QUERY_MARK, answer), 'user'],
    }[dialect] as [string, string];
    const { value } = this.checked(await this.repl.evaluate(this.sender, { code, ns, options: {}, quiet }));
    const printed = readData(value ?? '');
    if (typeof printed !== 'string') throw new Error('The REPL gave no answer.');
    return readData(printed.slice(QUERY_MARK.length)) as T;
  }

  /** nbb 1.6 ignores a message's `ns`, and has one current namespace for all. Asking for it leaves `*1` alone. */
  private async switchTo(ns: string): Promise<string> {
    if (this.repl.dialect !== 'nbb') return '';
    const current = await this.repl.evaluate(this.sender, { code: `#_${QUERY_MARK}`, ns, options: {}, quiet: true });
    return current.ns === ns ? '' : `(ns ${ns}) `;
  }

  private checked(outcome: Outcome): Outcome {
    for (const who of outcome.otherWhos ?? []) this.otherWhos.add(who);
    if (outcome.interrupted || outcome.error !== undefined) throw new Thrown(outcome);
    return outcome;
  }

  private transportable(code: string, ns: string): string {
    const bytes = Buffer.byteLength(code);
    if (this.repl.dialect !== 'nbb' || bytes <= NBB_SAFE_BYTES || bytes === code.length) return code;
    return nbbLoading(ns, code);
  }

  private printingForm(): string {
    const { maxLength, maxDepth } = this.settings.limits;
    const limits = `{:length ${maxLength || 'nil'} :level ${maxDepth || 'nil'}}`;
    return this.repl.dialect === 'nbb' ? `\n(calva-bd.nbb/last-result ${limits})` : '';
  }

  private async installPrinter(dialect: 'clj' | 'nbb'): Promise<void> {
    const state = stateOf(this.repl);
    if (state.hasPrinter) return;
    const source = stringLiteral(printers[dialect]);
    const code =
      dialect === 'nbb'
        ? nbbLoading(QUERY_MARK, `${printers.nbb} "${QUERY_MARK}"`)
        : `(do "${QUERY_MARK}" (locking #'load-string (when-not (find-ns 'calva-bd.print) (Compiler/load (java.io.StringReader. ${source}) "calva_bd/print.cljc" "print.cljc"))) "${QUERY_MARK}")`;
    const ns = dialect === 'nbb' ? 'user' : 'clojure.core';
    this.checked(await this.repl.evaluate(this.sender, { code, ns, options: {}, quiet: true }));
    state.hasPrinter = true;
  }

  /** The limits apply to the printing of the result alone: binding `*print-length*` would change `pr-str` too. */
  private async printOptions(): Promise<Dictionary> {
    const [length, level] = [this.settings.limits.maxLength || undefined, this.settings.limits.maxDepth || undefined];
    const dialect = await this.dialect();
    if (dialect === 'clj' || dialect === 'nbb') await this.installPrinter(dialect);
    const limits = dialect === 'nbb' ? { level: 0 } : { length, level };
    return {
      'nrepl.middleware.print/print': dialect === 'clj' ? 'calva-bd.print/print-result' : 'cider.nrepl.pprint/pprint',
      'nrepl.middleware.print/options': { ...limits, 'right-margin': 1_000_000 },
      'nrepl.middleware.print/quota': VALUE_QUOTA,
    };
  }
}
