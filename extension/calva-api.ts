// The part of Calva's API that is used. What is optional here came with a later release of Calva.
import type * as vscode from 'vscode';
import type { CalvaMessage, CalvaResult, ListedSession, SessionEvent } from '../protocol/messages/calva';

export type Printers = Record<'stdout' | 'stderr', (text: string) => void>;
export type FormFinder = (editor: vscode.TextEditor, at: vscode.Position) => [vscode.Range | undefined, string?];

export interface CalvaApi {
  repl: {
    currentSessionKey(): string | undefined;
    evaluateCode(key: string, code: string, ns: string, output: Printers, nReplOptions: object): Promise<CalvaResult>;
    evaluate?(code: string, options: object): Promise<CalvaResult>;
    listSessions?(): ListedSession[];
    listSessionsAndRuntimes?(): Promise<ListedSession[]>;
    onOutputLogged?(listener: (message: CalvaMessage) => void): unknown;
    onSessionsChanged?(listener: (event: SessionEvent) => void): unknown;
  };
  ranges: Record<'currentForm' | 'currentEnclosingForm' | 'currentTopLevelForm', FormFinder>;
  document: { getNamespaceAndNsForm(document: vscode.TextDocument): [string, string] | null };
  info?: {
    getSymbolInfo(symbol: string, sessionKey: string, ns: string): Promise<Record<string, unknown>>;
    getClojureDocsDotOrg(symbol: string): Promise<Record<string, unknown> | undefined>;
  };
}
