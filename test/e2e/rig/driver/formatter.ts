import * as vscode from 'vscode';

let formatted: string[] | undefined;

/** Registers, once, a formatter that puts `;; formatted` on top. Returns the paths that it has been asked to format. */
export function formatter() {
  if (formatted) return formatted;
  const paths: string[] = (formatted = []);
  vscode.languages.registerDocumentFormattingEditProvider('clojure', {
    provideDocumentFormattingEdits(document) {
      paths.push(document.uri.fsPath);
      return [vscode.TextEdit.insert(new vscode.Position(0, 0), ';; formatted\n')];
    },
  });
  return paths;
}
