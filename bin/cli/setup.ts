import { homedir } from 'node:os';
import { join } from 'node:path';
import { ALL_BUNDLES, installBundles, RELAY_BUNDLE } from '../../protocol/client/bundles';
import { portableEntry, type ServerEntry, updateConfigFile, withJsonServer } from '../../protocol/client/client-config';
import { printable } from '../../protocol/client/printable';
import { Failure } from '../../protocol/failure';
import { projectFile, realPath } from '../../protocol/platform/files';
import { canBeProject, home, PORT_FILE } from '../../protocol/platform/paths';
import { withTomlServer } from './codex-config';
import { folderFor } from './lifecycle';
import { print, say } from './terminal';

const AGENTS_LINE =
  'For Clojure, use the backseat-driver MCP tools: evaluate in the REPL instead of guessing, and edit with clojure_edit_files instead of text edits.';

interface Setup {
  path: string;
  entry: ServerEntry;
  update?: typeof withJsonServer;
}

function project(): string {
  const folder = folderFor(undefined);
  if (!canBeProject(folder)) throw new Failure(`${folder} is not a project.`, "Run this in the project's folder.");
  return folder;
}

function appData(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support');
  return process.env.APPDATA ?? process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config');
}

// The user's own files may be links, as into a dotfiles checkout. A project's may not lead out of it.
export const CLIENTS: Record<string, () => Setup> = {
  'claude-code': () => ({ path: projectFile(project(), '.mcp.json'), entry: portableEntry() }),
  // It starts servers outside any project, and with a bare environment.
  'claude-desktop': () => ({
    path: realPath(join(appData(), 'Claude/claude_desktop_config.json')),
    entry: { command: 'node', args: [join(home(), RELAY_BUNDLE), join(project(), PORT_FILE)] },
  }),
  cursor: () => ({
    path: projectFile(project(), '.cursor/mcp.json'),
    entry: portableEntry(`\${workspaceFolder}/${PORT_FILE}`),
  }),
  codex: () => ({
    path: realPath(join(process.env.CODEX_HOME ?? join(homedir(), '.codex'), 'config.toml')),
    entry: portableEntry(),
    update: withTomlServer,
  }),
  eca: () => ({ path: projectFile(project(), '.eca/config.json'), entry: portableEntry(PORT_FILE) }),
};

export function setup(client: string, options: { print?: boolean }): number {
  const { path, entry, update = withJsonServer } = CLIENTS[client]!();
  installBundles(ALL_BUNDLES);
  if (options.print) {
    print(printable(update('', entry).trimEnd()));
    say(`That belongs in ${path}.`);
  } else {
    const changed = updateConfigFile(path, (text) => update(text, entry));
    say(changed ? `The server is now in ${path}. Restart the client to use it.` : `${path} already has the server.`);
  }
  say(`To make agents use the tools, add this line to AGENTS.md or CLAUDE.md:\n  ${AGENTS_LINE}`);
  return 0;
}
