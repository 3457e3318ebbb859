import * as vscode from 'vscode';
import { controls, v1 } from './api';
import { debug, registerDebugger } from './debugger';
import { getNamespace, getNamespaceAndNsForm } from './document';
import { replace } from './editor';
import { host } from './host';
import { interruptAllEvaluations } from './interrupt';
import { loadFile } from './load-file';
import { ranges } from './ranges';

export function activate(context: vscode.ExtensionContext) {
  Object.assign(v1, { ranges, editor: { replace }, document: { getNamespace, getNamespaceAndNsForm } });
  Object.assign(host, {
    activePath: () => vscode.window.activeTextEditor?.document.uri.fsPath ?? '',
    askUser: () => vscode.window.showInputBox({ prompt: 'REPL Input:', ignoreFocusOut: true }),
    debug,
  });
  context.subscriptions.push(
    registerDebugger(),
    vscode.commands.registerCommand('calva.loadFile', loadFile),
    vscode.commands.registerCommand('calva.interruptAllEvaluations', interruptAllEvaluations),
  );
  function pretendVersion(version: string) {
    vscode.extensions.getExtension('betterthantomorrow.calva')!.packageJSON.version = version;
    controls.pretendVersion(version);
  }
  return { v1, controls: { ...controls, pretendVersion } };
}
