import * as vscode from 'vscode';
import type { EditorState, Excerpt } from '../protocol/messages/window';
import { realPathOrSame } from '../protocol/platform/files';
import type { CalvaApi, FormFinder } from './calva-api';
import { isClojure } from './documents';
import { activeCalva } from './facts';

let lastEditor: vscode.TextEditor | undefined;

/** No editor is active behind a webview, such as an agent's chat. The Output panel counts as one, but shows no file. */
export function noteActiveEditor(): void {
  const editor = vscode.window.activeTextEditor;
  if (editor && editor.document.uri.scheme !== 'output') lastEditor = editor;
}

const excerpt = (document: vscode.TextDocument, range: vscode.Range | undefined): Excerpt | undefined =>
  range && !range.isEmpty ? { line: range.start.line + 1, text: document.getText(range) } : undefined;

function formsAtCursor(calva: CalvaApi, editor: vscode.TextEditor): Record<string, unknown> {
  const { document, selection } = editor;
  // Only the range is used: with no form at the cursor, Calva's text is the whole document.
  const form = (find: FormFinder): Excerpt | undefined => excerpt(document, find(editor, selection.active)[0]);
  const [namespace, nsForm] = calva.document.getNamespaceAndNsForm(document) ?? [];
  // For a file with no ns form, Calva makes one up.
  const nsOffset = nsForm ? document.getText().indexOf(nsForm) : -1;
  return {
    namespace,
    'ns-form': nsOffset < 0 ? undefined : { line: document.positionAt(nsOffset).line + 1, text: nsForm },
    'current-form': form(calva.ranges.currentForm),
    'enclosing-form': form(calva.ranges.currentEnclosingForm),
    'top-level-form': form(calva.ranges.currentTopLevelForm),
  };
}

export function editorContext(): EditorState | null {
  noteActiveEditor();
  if (!lastEditor || lastEditor.document.isClosed || !isClojure(lastEditor.document)) return null;
  const { document, selection } = lastEditor;
  const place = {
    file: document.uri.scheme === 'file' ? realPathOrSame(document.uri.fsPath) : document.uri.toString(true),
    line: selection.active.line + 1,
    selection: excerpt(document, selection),
  };
  const calva = activeCalva();
  try {
    return calva ? { ...place, ...formsAtCursor(calva, lastEditor) } : place;
  } catch {
    // Calva throws for a document that it does not track.
    return place;
  }
}
