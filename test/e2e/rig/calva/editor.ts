import * as vscode from 'vscode';
import { since } from './host';

/** Older versions take every target for an editor, and so find no document in a document. */
export const documentOf = (target): vscode.TextDocument => target.document ?? (since(588) ? target : undefined);

export function requireMirror(document: vscode.TextDocument) {
  if (document.isClosed || document.languageId !== 'clojure') throw new Error('Missing mirror document!');
}

export function replace(target, range: vscode.Range, newText: string, { undoStopBefore = true } = {}) {
  const document = documentOf(target);
  requireMirror(document);
  if (target !== document) {
    return target.edit((edit) => edit.replace(range, newText), { undoStopBefore, undoStopAfter: false });
  }
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, range, newText);
  return vscode.workspace.applyEdit(edit);
}
