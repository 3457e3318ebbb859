// The direct route: the daemon's own connection to an nREPL server.
import { posix } from 'node:path';
import { Failure } from '../../../protocol/failure';
import type { OutputMessage } from '../../../protocol/messages/daemon';
import type { Dialect } from '../dialects/dialect';
import { isFamiliar, PROBE, recognise, type Surroundings } from '../dialects/recognise';
import { type Dictionary, textIn } from '../nrepl/bencode';
import type { Evaluation, Outcome, SourceText } from '../nrepl/evaluation';
import { type Lane, Lanes, type Seat, takeSeat } from '../nrepl/lanes';
import { type Endpoint, hasStatus, Nrepl, UnknownSession } from '../nrepl/nrepl';
import { clojureDocs, symbolInfo } from './lookup';
import type { Repl, Sender } from './repl';
import { ReplState } from './state';

/** A server, as the first questions have shown it. */
export interface ReplServer {
  endpoint: Endpoint;
  nrepl: Nrepl;
  ops: string[];
  surroundings: Surroundings;
}

/** A first evaluation loads much of a cold JVM's compiler. */
const PROBE_MS = 10_000;
const STRANGER_PROBE_MS = 2000;

/** A server that we do not know by its versions may never answer. One that we do know is only slow. */
async function probe(nrepl: Nrepl, versions: string[]): Promise<string | undefined> {
  const message = { op: 'eval', code: PROBE };
  const reply = isFamiliar(versions)
    ? await nrepl.ask(message, PROBE_MS)
    : await nrepl.ask(message, STRANGER_PROBE_MS).catch(() => undefined);
  return textIn(reply?.value);
}

export class DirectRepl implements Repl {
  readonly route = 'nrepl';
  readonly state = new ReplState();
  readonly logs = { code: false, results: false };
  readonly hasLanes: boolean;
  readonly canInterrupt: boolean;
  /** Gets what is printed after its evaluation has ended. */
  onOutput?: (message: OutputMessage) => void;
  protected readonly lanes = new Lanes(() => this.openSeat());

  static async open(endpoint: Endpoint): Promise<DirectRepl> {
    const nrepl = await Nrepl.open(endpoint);
    try {
      const described = await nrepl.ask({ op: 'describe' });
      const ops = Object.keys(described.ops ?? {});
      const [dialect, surroundings] = recognise(await probe(nrepl, Object.keys(described.versions ?? {})));
      const repl = new DirectRepl({ endpoint, nrepl, ops, surroundings }, dialect);
      repl.attend(nrepl);
      return repl;
    } catch (error) {
      void nrepl.close();
      throw error;
    }
  }

  protected constructor(
    readonly server: ReplServer,
    readonly dialect: Dialect,
  ) {
    this.state.surroundings = server.surroundings;
    const separates = dialect.separatesBy !== undefined;
    this.canInterrupt = server.ops.includes('interrupt') && (dialect.isInterruptible || separates);
    this.hasLanes = this.canInterrupt || separates;
  }

  get isOpen(): boolean {
    return this.server.nrepl.isOpen;
  }

  /** For operations that answer at once. */
  ask(message: Dictionary, ms?: number): Promise<Dictionary> {
    return this.server.nrepl.ask(message, ms);
  }

  evaluate(sender: Sender, { code, ns, options, needsCopy }: Evaluation): Promise<Outcome> {
    const work = (seat: Seat): Promise<Outcome> => this.run(sender, seat, { op: 'eval', ns, code, ...options });
    return needsCopy && this.canInterrupt ? this.lanes.useCopy(sender.lane, work) : this.inLane(sender.lane, work);
  }

  load(sender: Sender, { name, text }: SourceText, options: Dictionary): Promise<Outcome> {
    const fileName = posix.basename(name.replaceAll('\\', '/'));
    const message = { ...options, op: 'load-file', file: text, 'file-path': name, 'file-name': fileName };
    return this.inLane(sender.lane, (seat) => this.run(sender, seat, message));
  }

  async interrupt(lane: Lane): Promise<void> {
    const seat = this.lanes.seatOf(lane);
    await seat?.nrepl.ask({ op: 'interrupt', session: seat.session });
  }

  sessionId(lane: Lane): string | undefined {
    return this.lanes.seatOf(lane)?.session;
  }

  releaseLanes(which: (lane: Lane) => boolean, force?: boolean): void {
    this.lanes.release(which, force);
  }

  symbolInfo(symbol: string, ns: string): Promise<Record<string, unknown>> {
    return symbolInfo(this.server, { sym: symbol, ns });
  }

  clojureDocs(symbol: string): Promise<Record<string, unknown> | undefined> {
    return clojureDocs(this.server, symbol);
  }

  requireRuntimeTargeting(): void {
    throw new Failure('targetRuntimeId needs the session of a shadow-cljs build.', 'Leave it out.');
  }

  close(): Promise<void> {
    this.lanes.release(() => true, true);
    return this.server.nrepl.close();
  }

  protected async openSeat(): Promise<Seat> {
    if (this.canInterrupt || !this.hasLanes) return takeSeat(this.server.nrepl);
    const nrepl = await Nrepl.open(this.server.endpoint);
    this.attend(nrepl);
    const seat = await takeSeat(nrepl).catch((error: unknown) => {
      void nrepl.close();
      throw error;
    });
    return { ...seat, close: () => void nrepl.close() };
  }

  /** Another client may have closed the lane's session. Then nothing has run, so a new one gets the work. */
  protected inLane(lane: Lane, work: (seat: Seat) => Promise<Outcome>): Promise<Outcome> {
    return this.lanes.use(lane, work).catch((error: unknown) => {
      if (!(error instanceof UnknownSession)) throw error;
      this.lanes.release((other) => other === lane, true);
      return this.lanes.use(lane, work);
    });
  }

  protected async run(sender: Sender, { nrepl, session }: Seat, message: Dictionary): Promise<Outcome> {
    sender.signal.throwIfAborted();
    const outcome: Outcome = {};
    const onReply = (reply: Dictionary): void => {
      if (typeof reply.out === 'string') sender.onOutput('stdout', reply.out, false);
      if (typeof reply.err === 'string') sender.onOutput('stderr', reply.err, false);
      outcome.value = textIn(reply.value) ?? outcome.value;
      if ('value' in reply) outcome.isMadeUp = reply.value === 'nil' && 'printed-value' in reply;
      outcome.ns = textIn(reply.ns) ?? outcome.ns;
      outcome.error ??= textIn(reply.ex) ?? (hasStatus(reply, 'eval-error') ? 'The evaluation failed.' : undefined);
      if (hasStatus(reply, 'interrupted')) outcome.interrupted = true;
      // Code gets its stdin from our eval function. For any other reader, an empty string is end-of-file.
      if (hasStatus(reply, 'need-input')) nrepl.tell({ op: 'stdin', session, stdin: '' });
    };
    await nrepl.request({ ...message, session }, onReply, sender.who);
    return outcome;
  }

  private attend(nrepl: Nrepl): void {
    nrepl.hurriesReplies = this.dialect.delaysReplies ?? false;
    nrepl.onLateReply = ({ out, err }, who) => {
      if (typeof out === 'string') this.onOutput?.({ category: 'evaluationOutput', text: out, who });
      if (typeof err === 'string') this.onOutput?.({ category: 'evaluationErrorOutput', text: err, who });
    };
  }
}
