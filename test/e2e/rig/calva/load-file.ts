import { basename, join, resolve } from 'node:path';
import * as vscode from 'vscode';
import { getNamespace } from './document';
import { exchange } from './exchange';
import { since } from './host';
import { terminal, writeChunk, writeError, writeLine } from './output';
import { findSession, sessions } from './sessions';

function parse(arg) {
  if (!arg || !since(576)) return {};
  return typeof arg === 'string' || Array.isArray(arg) || arg instanceof vscode.Uri ? { path: arg } : arg;
}

async function open(path) {
  if (path instanceof vscode.Uri) return vscode.workspace.openTextDocument(path);
  if (!path?.length) return vscode.window.activeTextEditor?.document;
  const root = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? '/';
  return vscode.workspace.openTextDocument(resolve(root, join(...[path].flat())));
}

export async function loadFile(arg) {
  const { path, silent, sessionKey, who = 'ui' } = parse(arg);
  const fail = (message: string) => {
    if (silent) throw new Error(message);
    vscode.window.showErrorMessage(message);
  };
  if (sessions.size === 0) return fail('Not connected to a REPL server');
  const document = await open(path);
  if (document?.languageId !== 'clojure' || document.fileName.endsWith('.edn')) return undefined;

  // Calva does not check the key, so an unknown one ends in a TypeError.
  const session = findSession(sessionKey)!;
  const name = basename(document.fileName);
  const tags = { who, ns: getNamespace(document), replSessionKey: session.key };
  session.whos.record(who);
  writeLine('otherOutput', `Evaluating file: ${name}`, tags);
  const message = { op: 'load-file', file: document.getText(), 'file-name': name, 'file-path': document.fileName };
  const loaded = await exchange(session, message, {
    stdout: (text) => writeChunk('evaluationOutput', text, tags),
    stderr: (text) => writeError(text, tags),
  });
  terminal.ns = tags.ns!;
  if ('error' in loaded) {
    const failure = `Evaluation of file ${name} failed: ${loaded.errorOutput ?? ''} - ${loaded.error}`;
    writeLine('otherErrorOutput', failure, tags);
    return fail(failure);
  }
  writeLine('evaluationResults', loaded.result, tags);
  return loaded.result;
}
