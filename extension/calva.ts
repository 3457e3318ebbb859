// The part of Calva's API that is used. What is optional here came with a later release of Calva.
import * as vscode from 'vscode';
import { compareVersions } from '../protocol/build';
import type { OutputMessage } from '../protocol/messages/daemon';
import type { CalvaResult, CalvaSession } from '../protocol/messages/window';

const CALVA = 'betterthantomorrow.calva';
const POLL_MS = 200;

export type SessionRow = Omit<CalvaSession, 'epoch'>;
export type LoggedMessage = Omit<OutputMessage, 'category'> & { category: OutputMessage['category'] | 'clojureCode' };
export type Printers = Record<'stdout' | 'stderr', (text: string) => void>;
export type FormFinder = (editor: vscode.TextEditor, at: vscode.Position) => [vscode.Range | undefined, string?];

export interface SessionEvent {
  type: string;
  sessionKey?: string;
  previousSessionKey?: string;
}

export interface CalvaApi {
  repl: {
    currentSessionKey(): string | undefined;
    evaluateCode(key: string, code: string, ns: string, output: Printers, nReplOptions: object): Promise<CalvaResult>;
    evaluate?(code: string, options: object): Promise<CalvaResult>;
    listSessions?(): SessionRow[];
    listSessionsAndRuntimes?(): Promise<SessionRow[]>;
    onOutputLogged?(listener: (message: LoggedMessage) => void): vscode.Disposable;
    onSessionsChanged?(listener: (event: SessionEvent) => void): vscode.Disposable;
  };
  ranges: Record<'currentForm' | 'currentEnclosingForm' | 'currentTopLevelForm', FormFinder>;
  document: { getNamespaceAndNsForm(document: vscode.TextDocument): [string, string] | null };
  info?: {
    getSymbolInfo(symbol: string, sessionKey: string, ns: string): Promise<Record<string, unknown>>;
    getClojureDocsDotOrg(symbol: string): Promise<Record<string, unknown> | undefined>;
  };
}

const findCalva = (): vscode.Extension<{ v1?: CalvaApi } | undefined> | undefined =>
  vscode.extensions.getExtension(CALVA);

export const calvaVersion = (): string | undefined =>
  (findCalva()?.packageJSON as { version: string } | undefined)?.version;

/** For what cannot be told from the API's shape. */
export const calvaIsAtLeast = (version: string): boolean => compareVersions(calvaVersion() ?? '', version) >= 0;

let awaitingCalva: ((calva: CalvaApi) => void) | undefined;

/** Never activates Calva, which would start a language server in windows that hold no Clojure. */
export function activeCalva(): CalvaApi | undefined {
  const extension = findCalva();
  const calva = extension?.isActive ? extension.exports?.v1 : undefined;
  if (calva && awaitingCalva) {
    const onActive = awaitingCalva;
    awaitingCalva = undefined;
    onActive(calva);
  }
  return calva;
}

/** Calls back once Calva is active, and before anything else here uses it. VS Code has no event for that. */
export function watchCalva(onActive: (calva: CalvaApi) => void): vscode.Disposable {
  awaitingCalva = onActive;
  let timer: NodeJS.Timeout | undefined;
  function look(): void {
    clearTimeout(timer);
    if (!activeCalva() && findCalva()) timer = setTimeout(look, POLL_MS);
  }
  look();
  return vscode.Disposable.from(vscode.extensions.onDidChange(look), { dispose: () => clearTimeout(timer) });
}
