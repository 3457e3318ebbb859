// call and eval.
import { text } from 'node:stream/consumers';
import { connectDaemon, unlessFrozen } from '../../protocol/client/connect';
import { printable } from '../../protocol/client/printable';
import { Failure, messageOf } from '../../protocol/failure';
import { MAX_MESSAGE_BYTES, MESSAGE_TOO_LARGE } from '../../protocol/limits';
import { CallTool, type Place, ToolProgress, type ToolReply } from '../../protocol/messages/daemon';
import { print, say, UsageError } from './terminal';

async function readArgument(argument: string): Promise<string> {
  if (argument !== '-') return argument;
  async function* bounded(): AsyncGenerator<Buffer> {
    let length = 0;
    for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
      if ((length += chunk.length) > MAX_MESSAGE_BYTES) throw new Failure(MESSAGE_TOO_LARGE);
      yield chunk;
    }
  }
  return text(bounded());
}

interface CallOptions {
  place?: Place;
  onProgress?: (message: string) => void;
}

export async function callTool(
  tool: string,
  input: unknown,
  { place = { cwd: process.cwd() }, onProgress }: CallOptions = {},
): Promise<ToolReply> {
  const daemon = await connectDaemon();
  const caller = { id: 'cli', name: 'cli', path: process.env.PATH };
  daemon.rpc.onNotification(ToolProgress, ({ message }) => onProgress?.(message));
  try {
    const reply = await unlessFrozen(
      daemon,
      daemon.rpc.sendRequest(CallTool, { tool, input, caller, place, progressId: onProgress && 1 }),
    );
    if (reply.images.length > 0) say(`${reply.images.length} images are not shown in a terminal.`);
    return reply;
  } catch (error) {
    if (!daemon.socket.destroyed) throw error;
    throw new Failure(
      'The daemon ended during the call, which may have run.',
      'Check its effect before you repeat it.',
    );
  } finally {
    daemon.socket.end();
  }
}

export async function call(tool: string, json = '{}'): Promise<number> {
  const source = await readArgument(json);
  let input: unknown;
  try {
    input = JSON.parse(source);
  } catch (error) {
    throw new UsageError(`The arguments are not JSON: ${messageOf(error)}. Quote them, as in '{"code": "(+ 1 2)"}'.`);
  }
  const reply = await callTool(tool, input);
  print(printable(reply.text));
  return reply.isError ? 1 : 0;
}

interface Evaluated extends Partial<
  Record<'result' | 'stdout' | 'stderr' | 'error' | 'remedy' | 'cut' | 'balanced-code', string>
> {
  status?: string;
  notes?: string[];
}

export async function evaluate(
  code: string,
  options: { ns?: string; session?: string; timeout?: number },
): Promise<number> {
  const input = {
    code: await readArgument(code),
    namespace: options.ns,
    replSessionKey: options.session,
    timeoutMs: options.timeout,
  };
  const reply = JSON.parse((await callTool('clojure_evaluate_code', input)).text) as Evaluated;
  if (reply.stdout) print(printable(reply.stdout.replace(/\n$/, '')));
  if (reply.result !== undefined) print(printable(reply.result));
  const messages = [
    reply.stderr?.trimEnd(),
    reply.error,
    reply.remedy,
    reply['balanced-code'],
    ...(reply.notes ?? []),
    reply.cut,
  ];
  for (const message of messages) if (message) say(message);
  return reply.status === 'ok' ? 0 : 1;
}
