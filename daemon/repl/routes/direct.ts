// The direct route: the daemon's own connection to an nREPL server.
import { basename } from 'node:path';
import { Failure } from '../../../protocol/failure';
import type { OutputMessage } from '../../../protocol/messages/daemon';
import { readData } from '../../clojure/syntax/literal';
import type { Dictionary } from '../nrepl/bencode';
import { type Lane, Lanes } from '../nrepl/lanes';
import { hasStatus, Nrepl, UnknownSession } from '../nrepl/nrepl';
import { dropSpareLoaders } from '../runtime/programs';
import { type Dialect, DIALECT_PROBE, type Evaluation, type Outcome, type Repl, type Sender } from './repl';

// It also loads the JVM's printer, which nREPL would call half-loaded when two callers first need it at once.
const PROBE = `[${DIALECT_PROBE} #?(:cljs (js/process.cwd) :default (System/getProperty "user.dir"))
  #?(:bb nil :clj (try (require 'nrepl.util.print) (catch Exception _)))]`;
const TIDY_EVERY = 100;
// The result is the caller's last value, so it goes to a printer that writes nothing.
const TIDY = {
  op: 'eval',
  ns: 'clojure.core',
  code: dropSpareLoaders,
  'nrepl.middleware.print/print': 'clojure.core/vector',
};

const textIn = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export class DirectRepl implements Repl {
  readonly route = 'nrepl';
  readonly logs = { code: false, results: false };
  readonly hasLanes: boolean;
  readonly endsInput = true;
  onOutput?: (message: OutputMessage) => void;
  private readonly lanes: Lanes;

  static async open(port: number): Promise<DirectRepl> {
    const nrepl = await Nrepl.open(port);
    try {
      const { ops } = await nrepl.ask({ op: 'describe' });
      const facts = readData(textIn((await nrepl.ask({ op: 'eval', code: PROBE })).value) ?? '');
      if (!Array.isArray(facts)) throw new Error('it did not say what it is and where it runs');
      return new DirectRepl(nrepl, Object.keys(ops ?? {}), facts[0] as Dialect, facts[1] as string);
    } catch (error) {
      void nrepl.close();
      throw error;
    }
  }

  private constructor(
    private readonly nrepl: Nrepl,
    private readonly ops: string[],
    readonly dialect: Dialect,
    readonly workingDirectory: string,
  ) {
    this.lanes = new Lanes(nrepl);
    this.hasLanes = dialect === 'clj' && ops.includes('interrupt');
    nrepl.hurriesReplies = dialect === 'clj';
    nrepl.onAnyReply = ({ out, err }, who) => {
      if (typeof out === 'string') this.onOutput?.({ category: 'evaluationOutput', text: out, who });
      if (typeof err === 'string') this.onOutput?.({ category: 'evaluationErrorOutput', text: err, who });
    };
  }

  get isOpen(): boolean {
    return this.nrepl.isOpen;
  }

  evaluate(sender: Sender, evaluation: Evaluation): Promise<Outcome> {
    const { code, ns, options, quiet, stdin } = evaluation;
    const message = { ...options, op: 'eval', ns, code };
    return this.inLane(sender.lane, (session) =>
      quiet && this.hasLanes
        ? this.lanes.useCopy(session, (copy) => this.run(sender, copy, message))
        : this.runTidily(sender, session, message, stdin),
    );
  }

  load(sender: Sender, { path, text }: { path: string; text: string }, options: Dictionary): Promise<Outcome> {
    // nbb's load-file takes the file's content for its name, and its eval stops at the first error anyway.
    if (this.dialect === 'nbb')
      return this.evaluate(sender, { code: text, ns: 'user', options: { ...options, file: path } });
    const message = { ...options, op: 'load-file', file: text, 'file-path': path, 'file-name': basename(path) };
    return this.inLane(sender.lane, (session) => this.runTidily(sender, session, message));
  }

  async interrupt(lane: Lane): Promise<boolean> {
    const session = this.lanes.idOf(lane);
    if (this.hasLanes && session) await this.nrepl.ask({ op: 'interrupt', session });
    return this.hasLanes;
  }

  sessionId(lane: Lane): string | undefined {
    return this.lanes.idOf(lane);
  }

  releaseLanes(which: (lane: Lane) => boolean, force?: boolean): void {
    this.lanes.release(which, force);
  }

  async symbolInfo(sym: string, ns: string): Promise<Record<string, unknown>> {
    const op = ['info', 'lookup'].find((name) => this.ops.includes(name));
    if (!op) throw new Failure('This REPL cannot look up symbols.', 'It needs nREPL 0.8 or later, or cider-nrepl.');
    const reply = await this.nrepl.ask({ op, sym, ns });
    return (reply.info as Dictionary | undefined) ?? reply;
  }

  async clojureDocs(sym: string): Promise<Record<string, unknown> | undefined> {
    if (!this.ops.includes('clojuredocs-lookup')) {
      throw new Failure(
        'ClojureDocs lookups need cider-nrepl, which this REPL lacks.',
        "Start the REPL with cider-nrepl's middleware, as Calva's jack-in does. clojure_symbol_info gives the docstring.",
      );
    }
    const { doc } = await this.nrepl.ask({ op: 'clojuredocs-lookup', sym, ns: 'user' }, 20_000);
    return doc as Dictionary | undefined;
  }

  requireRuntimeTargeting(): void {
    throw new Failure('targetRuntimeId needs a shadow-cljs session in Calva.', 'Leave it out, or connect Calva.');
  }

  close(): Promise<void> {
    this.lanes.release(() => true, true);
    return this.nrepl.close();
  }

  /** Another client may have closed the lane's session. Then nothing has run, so a new one gets the work. */
  private inLane(lane: Lane, work: (session: string) => Promise<Outcome>): Promise<Outcome> {
    return this.lanes.use(lane, work).catch((error: unknown) => {
      if (!(error instanceof UnknownSession)) throw error;
      this.lanes.release((other) => other === lane, true);
      return this.lanes.use(lane, work);
    });
  }

  /** For a lane's own session, which may live for weeks. */
  private async runTidily(sender: Sender, session: string, message: Dictionary, stdin?: string[]): Promise<Outcome> {
    if (this.hasLanes && this.lanes.countEvaluation(sender.lane) % TIDY_EVERY === 0)
      await this.run(sender, session, TIDY);
    return this.run(sender, session, message, stdin);
  }

  private async run(sender: Sender, session: string, message: Dictionary, stdin: string[] = []): Promise<Outcome> {
    sender.signal.throwIfAborted();
    const outcome: Outcome = {};
    let reachedEndOfInput = false;
    const onReply = (reply: Dictionary): void => {
      if (typeof reply.out === 'string') sender.onOutput('stdout', reply.out);
      if (typeof reply.err === 'string') sender.onOutput('stderr', reply.err);
      outcome.value = textIn(reply.value) ?? outcome.value;
      outcome.ns = textIn(reply.ns) ?? outcome.ns;
      outcome.error ??= textIn(reply.ex);
      if (hasStatus(reply, 'interrupted')) outcome.interrupted = true;
      // A line at a time, so that none is left over for the next evaluation. An empty string is end-of-file.
      if (hasStatus(reply, 'need-input')) {
        reachedEndOfInput ||= stdin.length === 0;
        this.nrepl.tell({ op: 'stdin', session, stdin: stdin.shift() ?? '' });
      }
    };
    await this.nrepl.request({ ...message, session }, onReply, sender.who);
    // `slurp` closes `*in*`, after which nREPL never answers in that session. A copy has a new one.
    if (reachedEndOfInput && !outcome.interrupted) await this.lanes.renew(sender.lane);
    return outcome;
  }
}
