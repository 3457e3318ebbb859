import * as vscode from 'vscode';
import { realPath } from '../protocol/platform/files';
import { collectSettings, type SettingName, type Settings, SETTINGS_SECTION } from '../protocol/settings';

export interface Folder {
  name: string;
  path: string;
  uri: vscode.Uri;
}

/** One broken link or unreadable folder must not keep the window from describing the rest. */
export function realPathOrSame(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}

export const openFolders = (): Folder[] =>
  (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === 'file')
    .map(({ name, uri }) => ({ name, uri, path: realPathOrSame(uri.fsPath) }));

/** A project's own settings can neither turn evaluation back on nor widen what tools may touch. */
function lookUp(configuration: vscode.WorkspaceConfiguration, name: SettingName): unknown {
  if (name === 'editor.additionalRoots') return configuration.inspect(name)?.globalValue ?? [];
  if (name !== 'enableMcpReplEvaluation') return configuration.get(name);
  const levels = Object.entries(configuration.inspect<unknown>(name) ?? {}).filter(([key]) => key.endsWith('Value'));
  return levels.every(([, value]) => (value ?? true) === true);
}

export function settingsOf({ uri }: Folder): Partial<Settings> {
  const configuration = vscode.workspace.getConfiguration(SETTINGS_SECTION, uri);
  return collectSettings((name) => lookUp(configuration, name));
}

export function userSettings(): Partial<Settings> {
  const configuration = vscode.workspace.getConfiguration(SETTINGS_SECTION);
  return collectSettings((name) => configuration.inspect(name)?.globalValue);
}
