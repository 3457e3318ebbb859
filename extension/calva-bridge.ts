import type { MessageConnection } from 'vscode-jsonrpc/node';
import * as messages from '../protocol/messages/calva';
import type { CalvaApi, Printers } from './calva-api';
import { Output } from './output';

const POLL_MS = 200;

/** Passes the daemon's requests to Calva, and Calva's output and state to the daemon. */
export class CalvaBridge {
  private readonly output = new Output();
  // Nothing tells when Calva becomes active, and an older one has no event for its sessions.
  private readonly timer = setInterval(() => this.tell(), POLL_MS);
  private calva?: CalvaApi;
  private rpc?: MessageConnection;
  private told?: string;

  constructor(private readonly editor: { activeCalva(): CalvaApi | undefined; isDebugging(): boolean }) {}

  serve(rpc: MessageConnection): void {
    rpc.onRequest(messages.ListSessions, () => {
      this.tell();
      return this.sessions();
    });
    rpc.onRequest(messages.ListRuntimes, () => this.api()?.repl.listSessionsAndRuntimes?.() ?? null);
    rpc.onRequest(messages.Evaluate, (request) => this.evaluate(request).finally(() => this.output.flush()));
    rpc.onRequest(
      messages.SymbolInfo,
      ({ symbol, sessionKey, ns }) => this.api()?.info?.getSymbolInfo(symbol, sessionKey, ns) ?? null,
    );
    rpc.onRequest(
      messages.ClojureDocs,
      async ({ symbol }) => (await this.api()?.info?.getClojureDocsDotOrg(symbol)) ?? null,
    );
  }

  reportTo(rpc: MessageConnection | undefined): void {
    this.rpc = rpc;
    this.told = undefined;
    this.tell();
    this.output.sendTo(rpc);
  }

  dispose(): void {
    clearInterval(this.timer);
  }

  private api(): CalvaApi | undefined {
    if (this.calva) return this.calva;
    this.calva = this.editor.activeCalva();
    this.calva?.repl.onOutputLogged?.((message) => this.output.log(message));
    this.calva?.repl.onSessionsChanged?.((event) => this.tell(event));
    return this.calva;
  }

  private sessions(): messages.ListedSession[] {
    const repl = this.api()?.repl;
    if (repl?.listSessions) return repl.listSessions();
    const replSessionKey = repl?.currentSessionKey();
    return replSessionKey ? [{ replSessionKey }] : [];
  }

  private tell(event?: messages.SessionEvent): void {
    const [sessions, isDebugging] = [this.sessions(), this.editor.isDebugging()];
    const summary = JSON.stringify([sessions.map(({ replSessionKey }) => replSessionKey), isDebugging]);
    if (!event && summary === this.told) return;
    this.told = summary;
    this.rpc?.sendNotification(messages.CalvaChanged, { sessions, isDebugging, event }).catch(() => undefined);
  }

  private async evaluate({
    evaluation,
    hidesOutput,
    ...request
  }: messages.CalvaEvaluation): Promise<messages.CalvaResult> {
    const { repl } = this.api()!;
    const output: Printers = {
      stdout: (text) => this.output.print({ evaluation, stream: 'stdout', text }),
      stderr: (text) => this.output.print({ evaluation, stream: 'stderr', text }),
    };
    // Calva's own `stdin` would ask the user.
    const nReplOptions = { ...request.nReplOptions, ...(hidesOutput && output), stdin: () => Promise.resolve('') };
    try {
      const reply = await (repl.evaluate && request.who
        ? repl.evaluate(request.code, { ...request, output, nReplOptions })
        : repl.evaluateCode(request.sessionKey, request.code, request.ns, output, nReplOptions));
      // The reply also holds all output again, and a stack trace of any size.
      const { result, ns, error, otherWhosSinceLast, shadowBuild, shadowRuntimeId } = reply;
      return { result, ns, error, otherWhosSinceLast, shadowBuild, shadowRuntimeId };
    } catch (error) {
      // An older Calva rejects with a string when the code throws.
      if (typeof error === 'string') return { result: 'nil', error };
      throw error;
    }
  }
}
