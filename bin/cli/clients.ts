// Where each MCP client keeps its servers, and the entry that it needs there.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { RELAY_BUNDLE } from '../../protocol/client/bundles';
import { portableEntry, withJsonServer } from '../../protocol/client/client-config';
import { Failure } from '../../protocol/failure';
import { projectFile, realPath, realPathOrSame } from '../../protocol/platform/files';
import { claudeDesktopFolder } from '../../protocol/platform/os';
import { canBeProject, home, PORT_FILE } from '../../protocol/platform/paths';
import { withTomlServer } from './codex-config';
import { folderFor } from './lifecycle';

interface Configuration {
  path: string;
  /** The file's text with our entry in it. */
  update: (text: string) => string;
  /** Set when a file of the user's, not of a project, is tied to one project. */
  onlyFor?: string;
}

export function projectHere(): string {
  const folder = folderFor(undefined);
  if (!canBeProject(folder)) throw new Failure(`${folder} is not a project.`, "Run this in the project's folder.");
  return folder;
}

/** A project's file may not lead out of it through a link. */
const inProject = (name: string, entry: object, section?: string): Configuration => ({
  path: projectFile(projectHere(), name),
  update: (text) => withJsonServer(text, entry, section),
});

/** Package managers keep these links current, while the program's own path changes with each version. */
const LASTING_NODES = ['/opt/homebrew/bin/node', '/usr/local/bin/node', '/home/linuxbrew/.linuxbrew/bin/node'];

/** For an application that starts servers outside any project, and with a PATH that may have no Node. */
function inApplication(path: string): Configuration {
  const entry = {
    command: LASTING_NODES.find((link) => realPathOrSame(link) === process.execPath) ?? process.execPath,
    args: [join(home(), RELAY_BUNDLE), join(projectHere(), PORT_FILE)],
    ...(process.env.CALVA_BD_HOME && { env: { CALVA_BD_HOME: home() } }),
  };
  // The user's own files may be links, as into a dotfiles checkout.
  return { path: realPath(path), update: (text) => withJsonServer(text, entry), onlyFor: projectHere() };
}

const WORKSPACE_ENTRY = portableEntry(`\${workspaceFolder}/${PORT_FILE}`);

export const CLIENTS: Record<string, () => Configuration> = {
  'claude-code': () => inProject('.mcp.json', portableEntry()),
  'claude-desktop': () => inApplication(join(claudeDesktopFolder(), 'claude_desktop_config.json')),
  codex: () => ({
    path: realPath(join(process.env.CODEX_HOME ?? join(homedir(), '.codex'), 'config.toml')),
    update: (text) => withTomlServer(text, portableEntry()),
  }),
  cursor: () => inProject('.cursor/mcp.json', WORKSPACE_ENTRY),
  eca: () => inProject('.eca/config.json', portableEntry(PORT_FILE)),
  gemini: () => inProject('.gemini/settings.json', portableEntry()),
  opencode: () => {
    const { command, args } = portableEntry();
    const name = existsSync(join(projectHere(), 'opencode.jsonc')) ? 'opencode.jsonc' : 'opencode.json';
    return inProject(name, { type: 'local', command: [command, ...args] }, 'mcp');
  },
  vscode: () => inProject('.vscode/mcp.json', { type: 'stdio', ...WORKSPACE_ENTRY }, 'servers'),
  windsurf: () => inApplication(join(homedir(), '.codeium/windsurf/mcp_config.json')),
  zed: () => inProject('.zed/settings.json', portableEntry(), 'context_servers'),
};
