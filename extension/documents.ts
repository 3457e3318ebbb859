import * as vscode from 'vscode';
import type { MessageConnection } from 'vscode-jsonrpc/node';
import { isClojurePath } from '../protocol/limits';
import {
  AwaitDiagnostics,
  type BufferEdit,
  type BufferVersion,
  EditBuffer,
  ReadBuffer,
  SaveBuffer,
} from '../protocol/messages/window';
import { realPathOrSame } from '../protocol/platform/files';
import type { Diagnostics } from './diagnostics';
import { waitFor } from './wait';

const CHANGE_MS = 2000;
const REFORMATTING_SETTINGS = [
  'editor.formatOnSave',
  'files.trimTrailingWhitespace',
  'files.insertFinalNewline',
  'files.trimFinalNewlines',
];

export const isClojure = ({ languageId, uri }: vscode.TextDocument): boolean =>
  languageId === 'clojure' || isClojurePath(uri.path);

const isShared = (document: vscode.TextDocument): boolean => document.uri.scheme === 'file' && isClojure(document);
const pathOf = (document: vscode.TextDocument): string => realPathOrSame(document.uri.fsPath);
const openDocuments = (): vscode.TextDocument[] => vscode.workspace.textDocuments.filter(isShared);

/** Tells the real paths of the open Clojure files, now and whenever they change. */
export function followOpenPaths(tell: (paths: string[]) => void): vscode.Disposable {
  const tellAll = (): void => tell([...new Set(openDocuments().map(pathOf))]);
  const onChange = (document: vscode.TextDocument): unknown => isShared(document) && tellAll();
  tellAll();
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(onChange),
    vscode.workspace.onDidCloseTextDocument(onChange),
  );
}

/** Through links, one file can be open under several names. */
function findDocument(path: string): vscode.TextDocument | undefined {
  const documents = openDocuments().filter((document) => pathOf(document) === path);
  const dirty = documents.filter(({ isDirty }) => isDirty);
  if (dirty.length > 1) throw new Error(`${path} has unsaved changes under two names. Save or revert one of them.`);
  return dirty[0] ?? documents[0];
}

function reformatsOnSave(document: vscode.TextDocument): boolean {
  const configuration = vscode.workspace.getConfiguration(undefined, document);
  const actions = Object.values<unknown>(configuration.get('editor.codeActionsOnSave') ?? {});
  return (
    REFORMATTING_SETTINGS.some((name) => configuration.get(name)) ||
    actions.some((when) => when !== false && when !== 'never')
  );
}

const getsPast = (document: vscode.TextDocument, version: number): Promise<boolean> =>
  waitFor(vscode.workspace.onDidChangeTextDocument, () => document.version > version, CHANGE_MS);

async function edit({ path, version, changes, expires }: BufferEdit): Promise<{ version: number } | null> {
  const document = findDocument(path);
  if (document?.version !== version || Date.now() > expires) return null;
  const edits = new vscode.WorkspaceEdit();
  for (const { start, end, text } of changes) {
    const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
    if (document.getText(range) !== text) edits.replace(document.uri, range, text);
  }
  if (edits.size === 0) return { version };
  // VS Code checks the version again, against keystrokes that have not reached this process yet.
  if (!(await vscode.workspace.applyEdit(edits))) return null;
  // Any version after the next one is the user's typing.
  return { version: (await getsPast(document, version)) ? version + 1 : version };
}

async function save({ path, version }: BufferVersion): Promise<{ saved: boolean; altered: boolean }> {
  const document = findDocument(path);
  if (document?.version !== version) return { saved: false, altered: false };
  const text = document.getText();
  const saved = await document.save();
  // A change that left the buffer dirty came from the user, after the save.
  return { saved, altered: saved && !document.isDirty && document.getText() !== text };
}

export function serveDocuments(rpc: MessageConnection, diagnostics: Diagnostics): void {
  rpc.onRequest(ReadBuffer, ({ path }) => {
    const document = findDocument(path);
    if (!document) return null;
    return {
      text: document.getText(),
      version: document.version,
      dirty: document.isDirty,
      reformatsOnSave: reformatsOnSave(document),
      diagnostics: diagnostics.current(document),
    };
  });
  rpc.onRequest(EditBuffer, edit);
  rpc.onRequest(SaveBuffer, save);
  rpc.onRequest(AwaitDiagnostics, async ({ path, version }) => {
    const document = findDocument(path);
    if (!document || !(await getsPast(document, version))) return null;
    return (await diagnostics.fresh(document)) ?? null;
  });
}
