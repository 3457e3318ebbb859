import { ALL_BUNDLES, installBundles } from '../../protocol/client/bundles';
import { updateConfigFile } from '../../protocol/client/client-config';
import { nodeTooOld, supportedNode } from '../../protocol/client/node';
import { printable } from '../../protocol/client/printable';
import { CLIENTS } from './clients';
import { print, say } from './terminal';

const AGENTS_LINE =
  'For Clojure, use the backseat-driver MCP tools: evaluate in the REPL instead of guessing, and edit with clojure_edit_files instead of text edits.';

export function setup(client: string, options: { print?: boolean }): number {
  if (!supportedNode()) throw nodeTooOld();
  const { path, update, onlyFor } = CLIENTS[client]!();
  installBundles(ALL_BUNDLES);
  if (options.print) {
    print(printable(update('').trimEnd()));
    say(`That belongs in ${path}.`);
  } else {
    const changed = updateConfigFile(path, update);
    say(changed ? `The server is now in ${path}. Restart the client to use it.` : `${path} already has the server.`);
  }
  if (onlyFor) say(`It serves ${onlyFor}. To switch, run this again in the other project.`);
  say(`To make agents use the tools, add this line to AGENTS.md or CLAUDE.md:\n  ${AGENTS_LINE}`);
  return 0;
}
