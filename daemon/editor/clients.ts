// How MCP clients that live in the editor are told of a folder's server.
import { basename, join } from 'node:path';
import { RELAY_BUNDLE } from '../../protocol/client/bundles';
import { portableEntry, updateConfigFile, withJsonServer } from '../../protocol/client/client-config';
import type { CursorFacts, CursorServer } from '../../protocol/messages/window';
import { projectFile } from '../../protocol/platform/files';
import { home, PORT_FILE, shortHash } from '../../protocol/platform/paths';

/** Cursor keeps approvals by name, and allows 60 characters for `extension-`, the server's name and a tool's. */
function cursorName(folder: string, unregistered: string[]): string {
  const usual = `clj-${basename(folder).replace(/\W+/g, '-').slice(0, 12)}-${shortHash(folder).slice(0, 4)}`;
  let name = usual;
  // Until the window reloads, Cursor stalls on a name that has been unregistered.
  for (let n = 2; unregistered.includes(name); n++) name = `${usual}-${n}`;
  return name;
}

export const cursorServer = (folder: string, { node, unregistered }: CursorFacts): CursorServer => ({
  name: cursorName(folder, unregistered),
  server: {
    command: node,
    args: [join(home(), RELAY_BUNDLE), join(folder, PORT_FILE)],
    env: { CALVA_BD_HOME: home(), ELECTRON_RUN_AS_NODE: '1' },
  },
});

export function configureEca(folder: string): void {
  updateConfigFile(projectFile(folder, '.eca/config.json'), (text) => withJsonServer(text, portableEntry(PORT_FILE)));
}

export const clientConfiguration = (folder: string): string =>
  withJsonServer('', portableEntry(join(folder, PORT_FILE)));
