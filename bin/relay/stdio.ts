// The little of JSON-RPC that the relay must understand, and the client's end of it.
import { explain, Failure, messageOf } from '../../protocol/failure';
import { MAX_MESSAGE_BYTES, MESSAGE_TOO_LARGE } from '../../protocol/limits';
import { readLines } from '../../protocol/transport/lines';

const [PARSE_ERROR, INVALID_REQUEST, UNAVAILABLE] = [-32700, -32600, -32001];

export type Id = string | number | null;

export interface Message {
  id?: Id;
  method?: string;
  params?: { requestId?: Id; protocolVersion?: string; capabilities?: { roots?: object } };
  result?: unknown;
}

export interface Received {
  message: Message;
  line: string;
}

export const isRequest = ({ id, method }: Message): boolean => id !== undefined && method !== undefined;
export const encode = (fields: object): string => JSON.stringify({ jsonrpc: '2.0', ...fields });

/** False when the client is not keeping up. */
export const tellClient = (line: string): boolean => process.stdout.write(`${line}\n`);

export function refusal({ id, method }: Message, error: unknown, code = UNAVAILABLE): string {
  if (method !== 'tools/call') return encode({ id, error: { code, message: explain(error) } });
  // A model reads a tool's result, but may never see a protocol error.
  const text = JSON.stringify({ error: messageOf(error), remedy: (error as Failure).remedy });
  return encode({ id, result: { content: [{ type: 'text', text }], isError: true } });
}

/** The id of a message too large to parse. Clients write it first or last. */
function idIn(start: string, end: string): Id {
  const found =
    /^\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(\d+|"[\w-]*")/.exec(start) ??
    /"id"\s*:\s*(\d+|"[\w-]*")[^{}]*\}\s*$/.exec(end);
  return found ? (JSON.parse(found[1]!) as Id) : null;
}

/** Lines that are no messages are refused here. */
export function listenToClient(onMessage: (received: Received) => void, onEnd?: () => void): void {
  const onLine = (line: string): void => {
    let message: Message;
    try {
      message = (JSON.parse(line) as Message | null) ?? {};
    } catch (error) {
      const broken = new Failure(`The line is not JSON: ${messageOf(error)}.`, 'Send one JSON-RPC message per line.');
      return void tellClient(refusal({ id: null }, broken, PARSE_ERROR));
    }
    onMessage({ message, line });
  };
  const onSkipped = (start: string, end: string): void =>
    void tellClient(refusal({ id: idIn(start, end) }, new Failure(MESSAGE_TOO_LARGE), INVALID_REQUEST));
  readLines(process.stdin, { maxBytes: MAX_MESSAGE_BYTES, onLine, onSkipped });
  process.stdin.on('end', () => {
    // The last line may lack its newline.
    process.stdin.emit('data', Buffer.from('\n'));
    onEnd?.();
  });
  process.stdout.on('error', () => process.exit(0));
}
