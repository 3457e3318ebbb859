// Stands between the daemon and a REPL that it starts. When its input closes, as it does however the daemon ends, it
// ends the REPL with all that the REPL has started.
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import spawn from 'cross-spawn';
import { endOwnTree } from '../../../protocol/platform/os';

/** Time for a JVM's shutdown hooks. */
const GRACE_MS = 3000;

/** The one line of input. It is not on the command line, where other users could read the variables. */
export interface Charge {
  line: string[];
  variables: NodeJS.ProcessEnv;
  socket?: string;
}

function keep({ line: [program, ...args], variables, socket }: Charge): void {
  const child = spawn(program!, args, { env: variables, stdio: ['ignore', 'inherit', 'inherit'], windowsHide: true });
  const finish = (why: string): void => {
    if (socket) rmSync(socket, { force: true });
    process.stderr.write(`[${why}]\n`, () => endOwnTree('SIGKILL'));
  };
  child.on('error', ({ message }) => finish(message));
  child.on('exit', (code, signal) => finish(signal ?? `exit code ${code}`));
  process.stdin.on('close', () => {
    endOwnTree('SIGTERM');
    setTimeout(finish, GRACE_MS, 'killed');
  });
}

// It outlasts the signal that it sends to its own group, and the daemon that read its output.
process.on('SIGTERM', () => undefined);
process.stderr.on('error', () => undefined);
createInterface(process.stdin).once('line', (line) => keep(JSON.parse(line) as Charge));
