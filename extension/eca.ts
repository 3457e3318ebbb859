import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { portableEntry, updateConfigFile, withJsonServer } from '../protocol/client/client-config';
import { explain } from '../protocol/failure';
import { projectFile } from '../protocol/platform/files';
import { PORT_FILE, PROJECT_FILES } from '../protocol/platform/paths';
import { activeCalva } from './calva';
import { openFolders, settingsOf } from './folders';

const ECA = 'editor-code-assistant.eca';
const configured = new Set<string>();

/** Adds the server to ECA's configuration in the first folder, once for as long as the window lives. */
export function configureEca(): void {
  const [folder] = openFolders();
  if (!folder || configured.has(folder.path) || !vscode.extensions.getExtension(ECA)) return;
  // This extension runs in every window, and must leave no file in a project of another language.
  const isClojureProject = activeCalva() ?? PROJECT_FILES.some((name) => existsSync(join(folder.path, name)));
  if (!isClojureProject || !settingsOf(folder).autoRegisterEcaMcp) return;
  configured.add(folder.path);
  try {
    const path = projectFile(folder.path, '.eca/config.json');
    updateConfigFile(path, (text) => withJsonServer(text, portableEntry(PORT_FILE)));
  } catch (error) {
    void vscode.window.showWarningMessage(`The MCP server was not added to ECA: ${explain(error)}`);
  }
}
