import * as vscode from 'vscode';

let running: vscode.Disposable | undefined;

export function stopLinting() {
  running?.dispose();
  running = undefined;
}

/** Warns of each `unresolved-thing` in open Clojure documents, a little after they change, as clj-kondo would. */
export function lint({ delayMs = 50 } = {}) {
  stopLinting();
  const collection = vscode.languages.createDiagnosticCollection('clj-kondo');
  const timers = new Map<vscode.TextDocument, NodeJS.Timeout>();

  function publish(document: vscode.TextDocument) {
    const warnings = [...document.getText().matchAll(/unresolved-thing/g)].map(({ 0: symbol, index }) => {
      const range = new vscode.Range(document.positionAt(index), document.positionAt(index + symbol.length));
      const warning = new vscode.Diagnostic(range, `Unresolved symbol: ${symbol}`, vscode.DiagnosticSeverity.Warning);
      return Object.assign(warning, { source: 'clj-kondo', code: 'unresolved-symbol' });
    });
    collection.set(document.uri, warnings);
  }

  function schedule(document: vscode.TextDocument) {
    if (document.languageId !== 'clojure') return;
    clearTimeout(timers.get(document));
    timers.set(document, setTimeout(publish, delayMs, document));
  }

  vscode.workspace.textDocuments.forEach(schedule);
  running = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(schedule),
    vscode.workspace.onDidChangeTextDocument(({ document }) => schedule(document)),
    { dispose: () => timers.forEach((timer) => clearTimeout(timer)) },
    collection,
  );
}
