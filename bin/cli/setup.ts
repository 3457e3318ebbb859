import { ALL_BUNDLES, installBundles } from '../../protocol/client/bundles';
import { updateConfigFile } from '../../protocol/client/client-config';
import { nodeTooOld, supportedNode } from '../../protocol/client/node';
import { printable } from '../../protocol/client/printable';
import { projectFile } from '../../protocol/platform/files';
import { HOOKS, withHooks } from '../hook/install';
import { CLIENTS, projectHere } from './clients';
import { print, say, UsageError } from './terminal';

const AGENTS_LINE =
  'For Clojure, use the backseat-driver MCP tools: evaluate in the REPL instead of guessing, and edit with clojure_edit_files instead of text edits.';

type Configuration = ReturnType<(typeof CLIENTS)[string]>;

function hooksOf(client: string): Configuration {
  const hooks = HOOKS[client];
  if (!hooks) throw new UsageError(`${client} has no hooks. --hooks is for ${Object.keys(HOOKS).join(', ')}.`);
  return { path: projectFile(projectHere(), hooks.file), update: (text) => withHooks(text, hooks) };
}

function configure({ path, update }: Configuration, what: string, onlyPrint = false): void {
  if (onlyPrint) {
    print(printable(update('').trimEnd()));
    say(`That belongs in ${path}.`);
  } else {
    const changed = updateConfigFile(path, update);
    say(changed ? `The ${what} is now in ${path}. Restart the client to use it.` : `${path} already has the ${what}.`);
  }
}

export function setup(client: string, options: { print?: boolean; hooks?: boolean }): number {
  if (!supportedNode()) throw nodeTooOld();
  const server = CLIENTS[client]!();
  const hooks = options.hooks ? hooksOf(client) : undefined;
  installBundles(ALL_BUNDLES);
  configure(server, 'server', options.print);
  if (hooks) configure(hooks, 'hook', options.print);
  if (hooks && HOOKS[client]!.todo) say(HOOKS[client]!.todo);
  if (server.onlyFor) say(`It serves ${server.onlyFor}. To switch, run this again in the other project.`);
  say(`To make agents use the tools, add this line to AGENTS.md or CLAUDE.md:\n  ${AGENTS_LINE}`);
  return 0;
}
