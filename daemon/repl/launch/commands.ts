// The command line for each kind of REPL. Nothing in a project's settings has a say in it.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Environment, ReplKind } from '../../../protocol/messages/daemon';
import { readIfPresent } from '../../../protocol/platform/files';
import { readData } from '../../clojure/syntax/literal';
import { KINDS, type Recipe } from './recipe';

/** The first whose agent can stop a busy thread on every current Java, given the flag. */
const NREPL_VERSION = '1.3.1';
const CAN_STOP_THREADS = '-Djdk.attach.allowAttachSelf';
const LOOPBACK = '127.0.0.1';

export interface Command {
  line: string[];
  /** As a person would type it, without our own scaffolding. */
  shown: string;
  /** Added to the caller's. */
  variables?: Environment['variables'];
}

interface Setting {
  folder: string;
  /** The build file, as data. */
  build: unknown;
  /** Where to listen. Without it, on a free loopback port. */
  socket?: string;
  variables: Environment['variables'];
}

const at = (data: unknown, ...path: string[]): unknown =>
  path.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], data);

const withOption = (options: string | undefined, option: string): string => `${options ?? ''} ${option}`.trim();

// nREPL would leave an empty .nrepl-port for a socket, and later delete what another server wrote there.
const NO_PORT_FILE =
  "(do (require 'nrepl.cmdline) (alter-var-root (resolve 'nrepl.cmdline/save-port-file) (constantly vector)) nil)";

function deps({ program, aliases: asked }: Recipe, { build, socket }: Setting): Command {
  // The CLI has a :test alias of its own, for a project that has none.
  const aliases = asked ?? [...(at(build, 'aliases', 'dev') ? ['dev'] : []), 'test'];
  const libraries = [at(build, 'deps'), ...aliases.map((alias) => at(build, 'aliases', alias, 'extra-deps'))];
  const nrepl = libraries.some((listed) => at(listed, 'nrepl/nrepl'))
    ? ''
    : `:extra-deps {nrepl/nrepl {:mvn/version "${NREPL_VERSION}"}} `;
  // Our alias comes last, so that a test runner among the others' main options does not start.
  const ours = ['-Sdeps', `{:aliases {:calva-bd {${nrepl}:main-opts []}}}`, `-J${CAN_STOP_THREADS}`];
  const server = socket
    ? ['-e', NO_PORT_FILE, '-m', 'nrepl.cmdline', '--socket', socket]
    : ['-m', 'nrepl.cmdline', '--bind', LOOPBACK, '--port', '0'];
  return {
    line: [...program, ...ours, ['-M', ...aliases, 'calva-bd'].join(':'), ...server],
    shown: `clojure ${['-M', ...aliases].join(':')} -m nrepl.cmdline`,
  };
}

function lein({ program, aliases }: Recipe, { folder, socket, variables }: Setting): Command {
  const namesNrepl = readIfPresent(join(folder, KINDS.lein.buildFile))?.includes('[nrepl');
  const nrepl = namesNrepl ? [] : ['update-in', ':dependencies', 'conj', `[nrepl/nrepl "${NREPL_VERSION}"]`, '--'];
  const task = [...(aliases ? ['with-profile', aliases.map((name) => `+${name}`).join(',')] : []), 'repl', ':headless'];
  return {
    line: [...program, ...nrepl, ...task, ...(socket ? [':socket', socket] : [':host', LOOPBACK])],
    shown: `lein ${task.join(' ')}`,
    variables: { JVM_OPTS: withOption(variables.JVM_OPTS, CAN_STOP_THREADS) },
  };
}

function shadow({ program, aliases }: Recipe, { build, variables }: Setting): Command {
  const builds = aliases ?? Object.keys(at(build, 'builds') ?? {});
  const task = builds.length > 0 ? ['watch', ...builds] : ['server'];
  // Its web server would otherwise listen on every interface.
  const onLoopback = at(build, 'http', 'host') ? undefined : `{:http {:host "${LOOPBACK}"}}`;
  return {
    line: [...program, ...task],
    shown: `shadow-cljs ${task.join(' ')}`,
    variables: {
      JAVA_TOOL_OPTIONS: withOption(variables.JAVA_TOOL_OPTIONS, CAN_STOP_THREADS),
      SHADOW_CLJS: variables.SHADOW_CLJS ?? onLoopback,
    },
  };
}

const bb = ({ program }: Recipe): Command => ({
  line: [...program, 'nrepl-server', `${LOOPBACK}:0`],
  shown: 'bb nrepl-server',
});

// nbb knows only ports, and would overwrite .nrepl-port, which may be that of the project's own REPL.
const NBB_PRELUDE = `
  const [socket] = process.argv.splice(1, 1);
  const { listen } = net.Server.prototype;
  if (socket !== '-') net.Server.prototype.listen = function (...args) {
    net.Server.prototype.listen = listen;
    return listen.call(this, socket, args.at(-1));
  };
  const { writeFileSync } = fs;
  fs.writeFileSync = (path, ...rest) => (path === '.nrepl-port' ? undefined : writeFileSync(path, ...rest));
  require('module').syncBuiltinESMExports();
  process.on('uncaughtException', console.error);
  import(url.pathToFileURL(process.argv[1]));`;

function nbb({ program: [node, script] }: Recipe, { folder, socket = '-' }: Setting): Command {
  const hasPaths = existsSync(join(folder, KINDS.nbb.buildFile));
  const args = [...(hasPaths ? [] : ['-cp', ['src', 'test', '.'].join(delimiter)]), 'nrepl-server'];
  return {
    line: [node!, '-e', NBB_PRELUDE, socket, script!, ...args, ':host', LOOPBACK, ':port', '0'],
    shown: `nbb ${args.join(' ')}`,
  };
}

const COMMANDS: Record<ReplKind, (recipe: Recipe, setting: Setting) => Command> = { deps, lein, shadow, bb, nbb };

export const CAN_USE_SOCKET: ReplKind[] = ['deps', 'lein', 'nbb'];

export function commandFor(recipe: Recipe, setting: Omit<Setting, 'build'>): Command {
  const build = readData(readIfPresent(join(setting.folder, KINDS[recipe.kind].buildFile)) ?? '');
  return COMMANDS[recipe.kind](recipe, { ...setting, build });
}
