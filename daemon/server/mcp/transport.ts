import type { Socket } from 'node:net';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import * as mcp from '@modelcontextprotocol/sdk/types.js';
import { parseJson } from '../../support/stored';

const NOT_A_MESSAGE = {
  code: mcp.ErrorCode.InvalidRequest,
  message: 'This is not a JSON-RPC 2.0 message. Send one object per line, with jsonrpc, id, method and params.',
};

const REQUESTS = new Map(
  mcp.ClientRequestSchema.options.map((schema) => [schema.shape.method.value as string, schema]),
);

/** The SDK would call these an internal error. */
function wrongParameters(message: mcp.JSONRPCMessage): object | undefined {
  if (!('method' in message && 'id' in message)) return undefined;
  const issue = REQUESTS.get(message.method)?.safeParse(message).error?.issues[0];
  return issue && { code: mcp.ErrorCode.InvalidParams, message: `${issue.path.join('.')}: ${issue.message}.` };
}

/** MCP's stdio framing on a socket, with back-pressure, which the SDK's own transport lacks. */
export class SocketTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: Transport['onclose'];

  constructor(private readonly socket: Socket) {
    socket.on('close', () => this.onclose?.()).on('drain', () => socket.resume());
  }

  receive(line: string): void {
    const value = parseJson(line);
    const { data } = mcp.JSONRPCMessageSchema.safeParse(value);
    const id = (value as { id?: string } | null | undefined)?.id ?? null;
    const error = data ? wrongParameters(data) : NOT_A_MESSAGE;
    if (error) this.write({ jsonrpc: '2.0', id, error });
    else this.onmessage?.(data!);
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  send(message: mcp.JSONRPCMessage): Promise<void> {
    // A client that is not reading has no use for progress.
    const isDispensable = 'method' in message && message.method === 'notifications/progress';
    if (!(isDispensable && this.socket.writableNeedDrain)) this.write(message);
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.socket.destroy();
    return Promise.resolve();
  }

  /** While the client does not read its replies, its requests are not read either. */
  private write(message: object): void {
    if (this.socket.writable && !this.socket.write(`${JSON.stringify(message)}\n`) && this.socket.writableLength > 0) {
      this.socket.pause();
    }
  }
}
