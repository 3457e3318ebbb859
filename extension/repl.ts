// Answers the daemon's REPL requests through Calva. Deadlines and the meaning of results are the daemon's business.
import * as vscode from 'vscode';
import type { MessageConnection } from 'vscode-jsonrpc/node';
import { messageOf } from '../protocol/failure';
import {
  type CalvaEvaluation,
  type CalvaLoad,
  type CalvaResult,
  ClojureDocs,
  Evaluate,
  InterruptAll,
  ListSessions,
  LoadFile,
  SymbolInfo,
} from '../protocol/messages/window';
import { within } from '../protocol/platform/time';
import { activeCalva, type CalvaApi, calvaIsAtLeast, calvaVersion, type Printers } from './calva';
import { findDocument } from './documents';
import type { Output } from './output';
import type { Sessions } from './sessions';

const INTERRUPT_MS = 1000;

function requireCalva(): CalvaApi {
  const calva = activeCalva();
  if (!calva) throw new Error('Calva is not active in this window.');
  return calva;
}

function requireInfo(): NonNullable<CalvaApi['info']> {
  const { info } = requireCalva();
  if (!info) throw new Error(`Calva ${calvaVersion()} cannot look symbols up. Update it to 2.0.502 or later.`);
  return info;
}

async function evaluate(request: CalvaEvaluation, output: Printers): Promise<CalvaResult> {
  const { repl } = requireCalva();
  const { sessionKey, code, ns, who, description, targetRuntimeId } = request;
  const lines = request.stdin ? request.stdin.replace(/\n$/, '').split('\n') : [];
  let linesRead = 0;
  const nReplOptions = {
    ...request.nReplOptions,
    // Without a width, Calva prints one element per line.
    pprintOptions: { enabled: false, width: 120 },
    // Calva's own would ask the user.
    stdin: () => Promise.resolve(lines[linesRead++] ?? ''),
  };
  // `evaluate` always shows the code, but only it can aim at a runtime.
  const isHidden = request.quiet && targetRuntimeId === undefined;
  const reply = await (repl.evaluate && !isHidden
    ? repl.evaluate(code, { sessionKey, ns, who, description, targetRuntimeId, output, nReplOptions })
    : repl.evaluateCode(sessionKey, code, ns, output, nReplOptions));
  // The reply also holds all output again, and a stack trace of any size.
  const { result, error, otherWhosSinceLast, shadowBuild, shadowRuntimeId } = reply;
  const stdinLines = Math.min(linesRead, lines.length);
  return { result, ns: reply.ns, error, stdinLines, otherWhosSinceLast, shadowBuild, shadowRuntimeId };
}

async function loadFile({ sessionKey, who, path, text }: CalvaLoad, output: Printers): Promise<CalvaResult | null> {
  const { repl } = requireCalva();
  // An older Calva ignores the argument and loads the active editor's file.
  if (!calvaIsAtLeast('2.0.576') || path.endsWith('.edn')) return null;
  const document = findDocument(path) ?? (await vscode.workspace.openTextDocument(path).then(undefined, () => null));
  if (document?.languageId !== 'clojure' || document.getText() !== text) return null;

  const listener = repl.onOutputLogged?.((message) => {
    if (message.who !== who || (message.replSessionKey ?? sessionKey) !== sessionKey) return;
    if (message.category === 'evaluationOutput') output.stdout(message.text);
    if (message.category === 'evaluationErrorOutput') output.stderr(message.text);
  });
  try {
    const options = { path: document.uri, silent: true, sessionKey, who };
    return { result: (await vscode.commands.executeCommand<string | undefined>('calva.loadFile', options)) ?? 'nil' };
  } catch (error) {
    return { result: 'nil', error: messageOf(error) };
  } finally {
    listener?.dispose();
  }
}

export function serveRepl(rpc: MessageConnection, sessions: Sessions, output: Output): void {
  let isOpen = true;
  rpc.onDispose(() => (isOpen = false));

  async function run<Request extends { evaluation: number; sessionKey: string }, Result>(
    work: (request: Request, printers: Printers) => Promise<Result>,
    request: Request,
  ): Promise<Result> {
    const { evaluation, sessionKey } = request;
    const printer = (stream: keyof Printers) => (text: string) => {
      if (isOpen) output.print({ evaluation, stream, text });
    };
    let removal: vscode.Disposable | undefined;
    try {
      return await new Promise((resolve, reject) => {
        // Calva never settles an evaluation whose REPL has gone.
        removal = sessions.onDidRemove((key) => {
          if (key === sessionKey) reject(new Error(`The REPL '${key}' was disconnected, and the code may have run.`));
        });
        work(request, { stdout: printer('stdout'), stderr: printer('stderr') }).then(resolve, reject);
      });
    } finally {
      removal?.dispose();
      output.flush();
    }
  }

  rpc.onRequest(ListSessions, ({ withRuntimes }) => sessions.list(withRuntimes));
  rpc.onRequest(Evaluate, (request) => run(evaluate, request));
  rpc.onRequest(LoadFile, (request) => run(loadFile, request));
  rpc.onRequest(SymbolInfo, ({ symbol, sessionKey, ns }) => requireInfo().getSymbolInfo(symbol, sessionKey, ns));
  rpc.onRequest(ClojureDocs, async ({ symbol }) => (await requireInfo().getClojureDocsDotOrg(symbol)) ?? null);
  rpc.onRequest(InterruptAll, async () => {
    // The command first evaluates something itself, so it can wait behind the very code that it is to stop.
    await within(INTERRUPT_MS, vscode.commands.executeCommand('calva.interruptAllEvaluations'), () => undefined);
    return null;
  });
}
