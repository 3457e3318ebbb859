// `calva-bd hook`. Whatever goes wrong, it ends soon, with 0 and without a word, so that the agent goes on.
import { ReviewEdit } from '../../protocol/messages/hook';
import { type Event, readEvent } from './events';

/** Less than the agents are told to wait. Once the hook has gone, the daemon writes nothing for it. */
const DEADLINE_MS = 12_000;

async function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of process.stdin) chunks.push(chunk as Buffer);
  return Buffer.concat(chunks).toString();
}

async function answerTo({ edit, answer }: Event): Promise<string> {
  // Most events are about other files, and should not pay for loading this.
  const { connectDaemon } = await import('../../protocol/client/connect');
  const context = await (await connectDaemon()).rpc.sendRequest(ReviewEdit, edit);
  return context && `${JSON.stringify(answer(context))}\n`;
}

async function respond(): Promise<void> {
  const event = readEvent(await readInput());
  const answer = event && (await answerTo(event));
  if (answer) await new Promise((resolve) => process.stdout.write(answer, resolve));
}

export function hook(): void {
  const leave = (): never => process.exit(0);
  setTimeout(leave, DEADLINE_MS);
  process.on('uncaughtException', leave);
  respond().then(leave, leave);
}
