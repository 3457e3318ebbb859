// What every run of the hook does. Whatever goes wrong, it ends soon, with 0 and without a word, so the agent goes on.
import { type Event, readEvent } from './events';

/** Less than the agents are told to wait. Once the hook has gone, the daemon writes nothing for it. */
export const DEADLINE_MS = 12_000;

/** `respond` gives what to print for an event that may be about a Clojure file. */
export function runHook(respond: (event: Event, input: string) => Promise<string>): void {
  const leave = (): never => process.exit(0);
  setTimeout(leave, DEADLINE_MS);
  process.on('uncaughtException', leave);
  const run = async (): Promise<void> => {
    const input = await readInput();
    const event = readEvent(input);
    const output = event && (await respond(event, input));
    if (output) await new Promise((resolve) => process.stdout.write(output, resolve));
  };
  run().then(leave, leave);
}

function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  return new Promise((resolve) => {
    process.stdin.on('data', (chunk: Buffer) => chunks.push(chunk));
    process.stdin.on('end', () => resolve(Buffer.concat(chunks).toString()));
  });
}
