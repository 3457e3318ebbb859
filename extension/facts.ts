// What the daemon is told about this window.
import * as vscode from 'vscode';
import type { WindowFacts } from '../protocol/messages/window';
import { realPathOrSame } from '../protocol/platform/files';
import { collectSettings, type SettingName, SETTINGS_SECTION } from '../protocol/settings';
import type { CalvaApi } from './calva-api';
import { cursorFacts } from './cursor';

const findCalva = (): vscode.Extension<{ v1?: CalvaApi } | undefined> | undefined =>
  vscode.extensions.getExtension('betterthantomorrow.calva');

/** Never activates Calva, which would start a language server in windows that hold no Clojure. */
export const activeCalva = (): CalvaApi | undefined => (findCalva()?.isActive ? findCalva()?.exports?.v1 : undefined);

let focusedAt = 0;

/** A project's own settings can neither turn evaluation back on nor widen what tools may touch. */
function settingOf(folder: vscode.Uri, name: SettingName): unknown {
  const configuration = vscode.workspace.getConfiguration(SETTINGS_SECTION, folder);
  if (name === 'editor.additionalRoots') return configuration.inspect(name)?.globalValue ?? [];
  if (name !== 'enableMcpReplEvaluation') return configuration.get(name);
  const levels = Object.entries(configuration.inspect<unknown>(name) ?? {}).filter(([key]) => key.endsWith('Value'));
  return levels.every(([, value]) => (value ?? true) === true);
}

export function windowFacts(): WindowFacts {
  if (vscode.window.state.focused) focusedAt = Date.now();
  const configuration = vscode.workspace.getConfiguration(SETTINGS_SECTION);
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  return {
    name: vscode.workspace.name ?? 'empty window',
    pid: process.pid,
    focusedAt,
    calvaVersion: (findCalva()?.packageJSON as { version: string } | undefined)?.version,
    hasEca: vscode.extensions.getExtension('editor-code-assistant.eca') !== undefined,
    cursor: cursorFacts,
    userSettings: collectSettings((name) => configuration.inspect(name)?.globalValue),
    folders: folders.map(({ name, uri }) => ({
      name,
      path: realPathOrSame(uri.fsPath),
      settings: collectSettings((setting) => settingOf(uri, setting)),
    })),
  };
}

export const onFactsChanged = (listener: () => void): vscode.Disposable =>
  vscode.Disposable.from(
    vscode.workspace.onDidChangeWorkspaceFolders(listener),
    vscode.extensions.onDidChange(listener),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SETTINGS_SECTION) && listener()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && listener()),
  );
