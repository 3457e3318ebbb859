import { resolve } from 'node:path';
import { Argument, Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { thisBuild } from '../../protocol/build';
import { explain } from '../../protocol/failure';
import { REPL_KINDS } from '../../protocol/messages/daemon';
import { Relay } from '../relay/relay';
import { call, evaluate } from './call';
import { check } from './check';
import { CLIENTS } from './clients';
import { doctor } from './doctor';
import { edits, undo } from './edits';
import { find } from './find';
import { hook } from './hook';
import { down, restart, stop, up } from './lifecycle';
import { logs, output } from './output';
import { setup } from './setup';
import { status } from './status';
import { say, UsageError } from './terminal';
import { test } from './test';

const program = new Command('calva-bd')
  .description('Lets AI agents evaluate, inspect and edit Clojure through your REPL.')
  .version(thisBuild().version)
  .showHelpAfterError('Add --help to see how it is used.')
  .exitOverride();

const command = (usage: string, description: string, example: string): Command =>
  program.command(usage).description(description).addHelpText('after', `\nExample:\n  calva-bd ${example}`);

/** Connections to the daemon stay open, so the process is ended once its output has left. */
function exit(code: number): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
}

const exiting =
  <Args extends unknown[]>(action: (...args: Args) => number | Promise<number>) =>
  async (...args: Args): Promise<void> =>
    exit(await action(...args));

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a positive whole number.');
  return Number(text);
}

command('status', 'show the daemon, windows, folders, REPLs and clients; starts nothing', 'status --json')
  .option('--json', 'print JSON')
  .action(exiting(status));
command('up [dir]', 'serve a folder, and print how to connect a client', 'up ~/shop --repl')
  .addOption(
    new Option('--repl [kind]', "also start the project's REPL, which ends with the daemon").choices(REPL_KINDS),
  )
  .addOption(new Option('--nbb', 'the same as --repl nbb').implies({ repl: 'nbb' }))
  .option('--aliases <names>', 'its aliases, profiles or builds, with commas between', (names) => names.split(','))
  .option('--open-port', 'have it listen on a loopback port, for an editor')
  .action(exiting(up));
command('down [dir]', 'take back `up`, and end its REPLs', 'down ~/shop').action(exiting(down));
command('stop', 'stop the daemon; connected windows and clients do not start it again', 'stop').action(exiting(stop));
command('restart', 'restart the daemon, or start it', 'restart').action(exiting(restart));
command('mcp [dir]', 'be an MCP server on stdio', 'mcp ~/shop').action((dir: string | undefined) =>
  new Relay({ cwd: resolve(dir ?? '.') }, { usesRoots: dir === undefined }).start(),
);
command(
  'call <tool> [json]',
  'call any tool; - reads the JSON from stdin',
  `call clojure_read_forms '{"filePath": "src/shop/cart.clj"}'`,
).action(exiting(call));
command('eval <code>', 'evaluate code; - reads it from stdin', "eval --ns shop.cart '(total [])'")
  .option('--ns <namespace>', 'the namespace to evaluate in')
  .option('--session <key>', 'the REPL session, if there are several')
  .option('--timeout <ms>', 'the deadline', positive)
  .action(exiting(evaluate));
command('find [symbol]', 'show definitions and uses, lines with a text, or the namespaces', 'find shop.cart/total')
  .option('--text <text>', 'look for this literal text')
  .option('--ns <namespace>', 'the namespace in which to resolve the symbol')
  .option('--in <paths...>', 'only these folders, files, namespaces or jars')
  .option('--dependencies', "also the sources on the REPL's class path")
  .option('-C, --context <lines>', 'show lines around each row', positive)
  .action(exiting(find));
command('edits [id]', 'list what agents changed, newest first, or show the diff of one edit', 'edits 3fa94c1e')
  .option('-n, --count <count>', 'how many to list', positive, 20)
  .option('--json', 'print JSON')
  .action(exiting(edits));
command('undo [id]', "take back an edit, by default the folder's last", 'undo 3fa94c1e').action(exiting(undo));
command(
  'check [paths...]',
  'find what would not compile or would throw when called; exits with 1 if anything is found',
  'check src',
).action(exiting(check));
command(
  'test [names...]',
  'run tests in the REPL: all, or these namespaces or vars; exits with 1 unless green',
  'test --watch',
)
  .option('-w, --watch', 'run the affected tests again whenever a file is saved')
  .option('--include <keys...>', 'only tests with one of these metadata keys')
  .option('--exclude <keys...>', 'no test with one of these')
  .addOption(
    new Option('--only <which>', 'those that last failed, or that a change can affect').choices(['failed', 'affected']),
  )
  .option('--session <key>', 'the REPL session, if there are several')
  .option('--timeout <ms>', 'the deadline', positive)
  .action(exiting(test));
command('output', "show the folder's REPL output, and who evaluated what", 'output -f')
  .option('-f, --follow', 'keep showing new output')
  .option('-n, --lines <count>', 'how many entries to start with', positive, 200)
  .option('--clear', 'erase the output and its stored history')
  .action(exiting(output));
command('logs', "show the daemon's log", 'logs -f')
  .option('-f, --follow', 'keep showing new lines')
  .action(exiting(logs));
command('setup', "add the server to a client's configuration, keeping all else in it", 'setup claude-code')
  .addArgument(new Argument('<client>').choices(Object.keys(CLIENTS)))
  .option('--print', 'print the entry instead of writing it')
  .option('--hooks', 'also check and repair the edits that the agent makes with its own tools')
  .action(exiting(setup));
command('hook', "answer an agent's after-edit event on stdin; `setup --hooks` installs it", 'hook < event.json').action(
  hook,
);
command('doctor', 'check each link from client to REPL, and name the fix for the first broken one', 'doctor').action(
  exiting(doctor),
);

// As with `calva-bd output | head`.
process.stdout.on('error', () => process.exit(0));

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) return exit(error.exitCode === 0 ? 0 : 2);
  say(`calva-bd: ${explain(error)}`);
  exit(error instanceof UsageError ? 2 : 1);
});
