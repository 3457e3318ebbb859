// The builds of a shadow-cljs server. Each running one is a REPL: sessions of that server which have selected it.
import { Failure } from '../../../protocol/failure';
import { readData, stringLiteral } from '../../clojure/syntax/literal';
import { installing } from '../dialects/jvm';
import { SHADOW } from '../dialects/shadow';
import { type Dictionary, textIn } from '../nrepl/bencode';
import type { Evaluation, Outcome, SourceText } from '../nrepl/evaluation';
import { type Seat, takeSeat } from '../nrepl/lanes';
import source from '../runtime/builds.clj?raw';
import { readMarked } from '../runtime/data';
import { runtimeNamespace } from '../runtime/namespaces';
import { DirectRepl, type ReplServer } from './direct';
import type { Sender } from './repl';

const BUILDS = runtimeNamespace(source);
const REFRESH_MS = 1000;

export interface JsRuntime {
  runtimeId: number;
  description?: string;
  host?: string;
}

interface Listed {
  configured: string[];
  /** Each build's runtimes, the one that it evaluates in first. */
  running: { id: string; runtimes: JsRuntime[] }[];
}

async function askJvm<T>({ nrepl }: ReplServer, call: string): Promise<T | undefined> {
  return readMarked<T>(textIn((await nrepl.ask({ op: 'eval', code: `(calva-bd.builds/${call})` })).value));
}

export class BuildRepl extends DirectRepl {
  runtimes: JsRuntime[] = [];

  constructor(
    server: ReplServer,
    readonly id: string,
  ) {
    super(server, SHADOW);
  }

  override evaluate(sender: Sender, { code, ns, options }: Evaluation): Promise<Outcome> {
    return this.inRuntime(sender, { op: 'eval', ns, code, ...options });
  }

  override load(sender: Sender, { name, text }: SourceText, options: Dictionary): Promise<Outcome> {
    return this.inRuntime(sender, { ...options, op: 'load-file', file: text, 'file-path': name });
  }

  /** Without cider-nrepl the server's own lookup knows only the JVM, so we ask the build's compiler. */
  override async symbolInfo(symbol: string, ns: string): Promise<Record<string, unknown>> {
    const call = `symbol-info ${[this.id, ns, symbol].map(stringLiteral).join(' ')}`;
    return (await askJvm<Record<string, unknown>>(this.server, call)) ?? {};
  }

  override requireRuntimeTargeting(): void {
    // Every build has runtimes to choose from.
  }

  /** A runtime that has gone took along what we had loaded into it. */
  update(runtimes: JsRuntime[]): void {
    const isGone = (known: JsRuntime): boolean => !runtimes.some(({ runtimeId }) => runtimeId === known.runtimeId);
    if (this.runtimes.some(isGone)) this.state.contents.forget();
    this.runtimes = runtimes;
  }

  protected override openSeat(): Promise<Seat> {
    return this.select({});
  }

  private async select({ targetRuntimeId }: Partial<Sender>): Promise<Seat> {
    const seat = await takeSeat(this.server.nrepl);
    const choice = `(keyword ${stringLiteral(this.id)}) {:runtime-id ${targetRuntimeId ?? 'nil'}}`;
    const code = `(shadow.cljs.devtools.api/nrepl-select ${choice})`;
    const { value } = await seat.nrepl.ask({ op: 'eval', session: seat.session, code });
    if (textIn(value)?.startsWith('[:selected ')) return seat;
    seat.close();
    throw new Failure(`The watch of build :${this.id} is not running.`, 'Start it again.');
  }

  private async inRuntime(sender: Sender, message: Dictionary): Promise<Outcome> {
    const shadowRuntimeId = sender.targetRuntimeId;
    const outcome = await (shadowRuntimeId ? this.pinned(sender, message) : this.unpinned(sender, message));
    return { ...outcome, shadowBuild: `:${this.id}`, shadowRuntimeId };
  }

  /** A session that has left the build is the JVM's again, and must get no more ClojureScript. */
  private async unpinned(sender: Sender, message: Dictionary): Promise<Outcome> {
    let printed = '';
    const onOutput: Sender['onOutput'] = (stream, text, isLogged) => {
      if (stream === 'stderr') printed = text;
      sender.onOutput(stream, text, isLogged);
    };
    const outcome = await this.inLane(sender.lane, (seat) => this.run({ ...sender, onOutput }, seat, message));
    if (!SHADOW.switchedBy?.(outcome, printed)) return outcome;
    this.releaseLanes((lane) => lane === sender.lane);
    return { ...outcome, ns: SHADOW.defaultNamespace };
  }

  /** A session that is pinned to a runtime does not get its output, so we subscribe to that ourselves. */
  private async pinned(sender: Sender, message: Dictionary): Promise<Outcome> {
    const seat = await this.select(sender);
    const { nrepl, session } = seat;
    const onRelayed = (reply: Dictionary): void => {
      const { op, stream, text } = (readData(textIn(reply.data) ?? '') ?? {}) as Record<string, string | undefined>;
      if (op === 'runtime-print' && text) sender.onOutput(stream === 'stderr' ? 'stderr' : 'stdout', text, false);
    };
    const unsubscribe = await nrepl.subscribe({ op: 'shadow-remote-init', session, 'data-type': 'edn' }, onRelayed);
    try {
      const data = `{:op :runtime-print-sub :to ${sender.targetRuntimeId}}`;
      await nrepl.ask({ op: 'shadow-remote-msg', session, data });
      return await this.run(sender, seat, message);
    } finally {
      unsubscribe();
      await nrepl.ask({ op: 'shadow-remote-stop', session }).catch(() => undefined);
      seat.close();
    }
  }
}

export class Builds {
  /** Those in shadow-cljs.edn whose watch is not running. */
  idle: string[] = [];
  private readonly repls = new Map<string, BuildRepl>();
  private installed?: Promise<unknown>;
  private askedAt = 0;

  constructor(private readonly server: ReplServer) {}

  static of({ server }: DirectRepl): Builds | undefined {
    return server.ops.includes('shadow-remote-init') ? new Builds(server) : undefined;
  }

  get running(): BuildRepl[] {
    return [...this.repls.values()];
  }

  /** A server that does not answer keeps the builds that it had. */
  async refresh(fresh: boolean): Promise<void> {
    if (!fresh && Date.now() - this.askedAt < REFRESH_MS) return;
    this.installed ??= this.server.nrepl.ask({ op: 'eval', ns: 'clojure.core', code: installing(BUILDS) });
    const listed = await this.installed.then(() => askJvm<Listed>(this.server, 'describe')).catch(() => undefined);
    if (!listed) return void (this.installed = undefined);
    this.askedAt = Date.now();
    for (const [id, repl] of this.repls) {
      if (listed.running.some((build) => build.id === id)) continue;
      repl.releaseLanes(() => true);
      this.repls.delete(id);
    }
    for (const { id, runtimes } of listed.running) {
      if (!this.repls.has(id)) this.repls.set(id, new BuildRepl(this.server, id));
      this.repls.get(id)!.update(runtimes);
    }
    this.idle = listed.configured.filter((id) => !this.repls.has(id));
  }
}
