// test.
import { connectDaemon } from '../../protocol/client/connect';
import { inline, printable } from '../../protocol/client/printable';
import { Failure } from '../../protocol/failure';
import { AwaitChange, type Summary, type TestFailure } from '../../protocol/messages/tests';
import { MAX_TIMEOUT_MS } from '../../protocol/settings';
import { callTool } from './call';
import { colors, print, say } from './terminal';

interface Options {
  watch?: boolean;
  include?: string[];
  exclude?: string[];
  only?: string;
  session?: string;
  timeout?: number;
}

interface Reply extends Partial<Record<'error' | 'remedy' | 'running' | 'stdout' | 'stderr' | 'cut', string>> {
  status?: string;
  summary?: Summary;
  /** A reply that was cut ends its list with a string. */
  failures?: (TestFailure | string)[];
  unlisted?: number;
  notes?: string[];
}

const field = (label: string, text: string | undefined): string[] =>
  text ? [`${label.padStart(10)}: ${printable(text).replaceAll('\n', `\n${' '.repeat(12)}`)}`] : [];

function described(failure: TestFailure): string[] {
  const { file, line, count, also, diff = [] } = failure;
  const place = [file, line].filter(Boolean).join(':');
  const title = [failure.var, place && `(${place})`, count && `${count} times`].filter(Boolean).join(' ');
  return [
    `${colors.red(failure.error ? 'DOES NOT LOAD' : 'FAIL')} ${inline(title)}`.trimEnd(),
    ...field('message', failure.message),
    ...field('error', failure.error),
    ...field('expected', failure.expected),
    ...field('actual', failure.actual),
    ...diff.flatMap(({ path, expected, actual }) =>
      field('differs', expected === undefined ? path : `at ${path}: expected ${expected}, got ${actual}`),
    ),
    ...field('also in', also?.join(', ')),
    ...field('not run', failure['not-run']?.join(', ')),
  ];
}

/** A terminal has one line that is rewritten. */
function showProgress(message: string): void {
  if (!process.stderr.isTTY) return say(message);
  process.stderr.write(`\r\x1b[K${inline(message).slice(0, process.stderr.columns - 1)}`);
}

async function runOnce(names: string[], { include, exclude, only, session, timeout }: Options): Promise<number> {
  const input = {
    namespaces: names.filter((name) => !name.includes('/')),
    vars: names.filter((name) => name.includes('/')),
    include,
    exclude,
    only,
    replSessionKey: session,
    timeoutMs: timeout ?? MAX_TIMEOUT_MS,
  };
  const startedAt = Date.now();
  const reply = JSON.parse((await callTool('clojure_run_tests', input, { onProgress: showProgress })).text) as Reply;
  if (process.stderr.isTTY) showProgress('');
  for (const output of [reply.stdout, reply.stderr]) if (output) print(printable(output.trimEnd()));
  for (const failure of reply.failures ?? [])
    if (typeof failure !== 'string') print(`${described(failure).join('\n')}\n`);
  const remarks = [
    reply.unlisted && `${reply.unlisted} more failures are not listed.`,
    ...(reply.notes ?? []),
    reply.error,
    reply.running && `${reply.running} was running.`,
    reply.status !== 'interrupted' && reply.remedy,
    reply.cut,
  ];
  for (const remark of remarks) if (remark) say(remark.replace('clojure_repl_output_log', '`calva-bd output`'));
  if (!reply.summary) return 1;
  const { test, pass, fail, error } = reply.summary;
  const isGreen = reply.status === 'ok' && fail + error === 0;
  const counts = `tests: ${test}, passed: ${pass}, failed: ${fail}, errors: ${error}`;
  print(`${isGreen ? colors.green('PASS') : colors.red('FAIL')}  ${counts} (${Date.now() - startedAt} ms)`);
  return isGreen ? 0 : 1;
}

/** Resolves to the state of the project's code, once that is not `since`. */
async function nextChange(since?: string): Promise<string> {
  const daemon = await connectDaemon();
  try {
    return await daemon.rpc.sendRequest(AwaitChange, { place: { cwd: process.cwd() }, since });
  } catch (error) {
    throw daemon.socket.destroyed ? new Failure('The daemon has ended, and the watch with it.') : error;
  } finally {
    daemon.socket.end();
  }
}

export async function test(names: string[], options: Options): Promise<number> {
  if (!options.watch) return runOnce(names, options);
  for (let state = await nextChange(), { only } = options; ; state = await nextChange(state), only = 'affected') {
    await runOnce(names, { ...options, only });
    say('Watching for changes. Ctrl+C ends.');
  }
}
