// Which REPL a project gets, and with which program.
import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import which from 'which';
import { Failure } from '../../../protocol/failure';
import { type Environment, REPL_KINDS, type ReplKind } from '../../../protocol/messages/daemon';

/** All that it takes to start a REPL, except the environment. It may be stored, so it holds no secret. */
export interface Recipe {
  kind: ReplKind;
  /** The program, and the arguments that only name it. */
  program: string[];
  /** deps.edn aliases, Leiningen profiles or shadow-cljs builds. Without them, the project's usual ones. */
  aliases?: string[];
  /** Listen on a loopback port, which an editor can use, instead of a private socket. */
  openPort?: boolean;
}

export type LaunchRequest = Partial<Omit<Recipe, 'program'>>;

interface Kind {
  buildFile: string;
  /** What its session's key starts with. */
  sessionKey: string;
  /** How to get the program when `find` fails. */
  install: string;
  find(folder: string, environment: Environment): string[] | undefined;
}

function onPath(name: string, { variables }: Environment, firstLookIn: string[] = []): string[] | undefined {
  // Windows spells it Path.
  const [, searchPath = ''] = Object.entries(variables).find(([key]) => key.toUpperCase() === 'PATH') ?? [];
  const path = [...firstLookIn, ...searchPath.split(delimiter).filter(isAbsolute)].join(delimiter);
  const found = path && which.sync(name, { path, nothrow: true });
  return found ? [found] : undefined;
}

/** The nbb that came with calva-bd, or else the project's, or one that is installed globally. */
function findNbb(folder: string, environment: Environment): string[] | undefined {
  const node = environment.node ?? onPath('node', environment)?.[0];
  const installed = ['calva-bd', 'nbb'].flatMap((name) => onPath(name, environment) ?? []);
  for (const from of [environment.script, join(folder, 'package.json'), ...installed]) {
    try {
      const script = join(
        dirname(createRequire(existsSync(from) ? realpathSync(from) : from).resolve('nbb')),
        'cli.js',
      );
      return node === undefined ? undefined : [node, script];
    } catch {
      // Try the next place.
    }
  }
  return undefined;
}

export const KINDS: Record<ReplKind, Kind> = {
  deps: {
    buildFile: 'deps.edn',
    sessionKey: 'clj',
    install: 'Install the Clojure CLI (`clojure`).',
    find: (_, environment) => onPath('clojure', environment),
  },
  lein: {
    buildFile: 'project.clj',
    sessionKey: 'clj',
    install: 'Install Leiningen (`lein`).',
    find: (_, environment) => onPath('lein', environment),
  },
  shadow: {
    buildFile: 'shadow-cljs.edn',
    sessionKey: 'shadow',
    install: 'Run `npm install` in the project, which must depend on shadow-cljs.',
    find: (folder, environment) => onPath('shadow-cljs', environment, [join(folder, 'node_modules/.bin')]),
  },
  bb: {
    buildFile: 'bb.edn',
    sessionKey: 'bb',
    install: 'Install Babashka (`bb`).',
    find: (_, environment) => onPath('bb', environment),
  },
  nbb: {
    buildFile: 'nbb.edn',
    sessionKey: 'cljs',
    install: "nbb comes with calva-bd's npm package, but not with the extension. Install that package, or nbb.",
    find: findNbb,
  },
};

function kindsUsedBy(folder: string): ReplKind[] {
  const used = REPL_KINDS.filter((kind) => existsSync(join(folder, KINDS[kind].buildFile)));
  if (used.length === 0) {
    throw new Failure(
      `${folder} has no build file that says which REPL it uses.`,
      `Name the kind: ${REPL_KINDS.join(', ')}.`,
    );
  }
  // Beside a JVM's build file, bb.edn and nbb.edn are for scripts, and cannot load the project.
  const onJvm = used.filter((kind) => kind !== 'bb' && kind !== 'nbb');
  return onJvm.length > 0 ? onJvm : used;
}

/** The kind that was asked for, or else the first that the project uses and whose program is there. */
export function recipeFor(folder: string, wish: LaunchRequest, environment: Environment): Recipe {
  const kinds = wish.kind ? [wish.kind] : kindsUsedBy(folder);
  for (const kind of kinds) {
    const program = KINDS[kind].find(folder, environment);
    if (program) return { kind, program, aliases: wish.aliases, openPort: wish.openPort };
  }
  throw new Failure(
    `The program for a ${kinds[0]} REPL is not on the caller's PATH.`,
    `${KINDS[kinds[0]!].install} Or start an nREPL server yourself.`,
  );
}
