import type { Socket } from 'node:net';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { parseJson } from '../../support/stored';

/** MCP's stdio framing on a socket, with back-pressure, which the SDK's own transport lacks. */
export class SocketTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: Transport['onclose'];

  constructor(private readonly socket: Socket) {
    socket.on('close', () => this.onclose?.()).on('drain', () => socket.resume());
  }

  receive(line: string): void {
    const value = parseJson(line);
    const { data } = JSONRPCMessageSchema.safeParse(value);
    if (data) return this.onmessage?.(data);
    const id = (value as { id?: string } | null | undefined)?.id ?? null;
    const message =
      'This is not a JSON-RPC 2.0 message. Send one object per line, with jsonrpc, id, method and params.';
    this.write({ jsonrpc: '2.0', id, error: { code: ErrorCode.InvalidRequest, message } });
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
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
