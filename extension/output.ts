import type { MessageConnection } from 'vscode-jsonrpc/node';
import { MB } from '../protocol/limits';
import { type CalvaMessage, type Chunk, type OutputBatch, OutputLogged } from '../protocol/messages/calva';

// Sizes are characters of text, plus a share for each item. A batch of short lines then holds about 500.
const ITEM_SIZE = 100;
const BATCH_SIZE = 64_000;
const QUEUE_SIZE = 32 * MB;

/** Carries Calva's output to the daemon in batches, and holds a bounded amount while the daemon is away or slow. */
export class Output {
  private rpc?: MessageConnection;
  private readonly queue: { batch: OutputBatch; size: number }[] = [];
  private size = 0;
  private dropped = 0;
  private isSending = false;

  sendTo(rpc: MessageConnection | undefined): void {
    this.rpc = rpc;
    this.wake();
  }

  log(message: CalvaMessage): void {
    this.batchFor(message.text).messages.push(message);
  }

  print(chunk: Chunk): void {
    const { chunks } = this.batchFor(chunk.text);
    const last = chunks.at(-1);
    if (last?.evaluation === chunk.evaluation && last.stream === chunk.stream) last.text += chunk.text;
    else chunks.push(chunk);
  }

  /** Puts all that is queued on the wire, ahead of whatever is sent next. */
  flush(): void {
    while (this.rpc && this.queue.length > 0) void this.sendOldest(this.rpc);
  }

  private batchFor(text: string): OutputBatch {
    while (this.size > QUEUE_SIZE) this.dropped += this.takeOldest().messages.length;
    const isFull = (this.queue.at(-1)?.size ?? Infinity) > BATCH_SIZE;
    if (isFull) this.queue.push({ batch: { messages: [], chunks: [] }, size: 0 });
    const newest = this.queue.at(-1)!;
    newest.size += text.length + ITEM_SIZE;
    this.size += text.length + ITEM_SIZE;
    this.wake();
    return newest.batch;
  }

  private takeOldest(): OutputBatch {
    const { batch, size } = this.queue.shift()!;
    this.size -= size;
    return batch;
  }

  private wake(): void {
    if (!this.isSending) setImmediate(() => void this.pump());
    this.isSending = true;
  }

  /** One batch at a time, so that a backlog stays in the queue, where it is bounded. */
  private async pump(): Promise<void> {
    while (this.rpc && this.queue.length > 0) await this.sendOldest(this.rpc);
    this.isSending = false;
  }

  private async sendOldest(rpc: MessageConnection): Promise<void> {
    const batch = { ...this.takeOldest(), dropped: this.dropped };
    this.dropped = 0;
    try {
      await rpc.sendNotification(OutputLogged, batch);
    } catch {
      // The connection is gone; what follows waits for the next one.
      this.dropped += batch.dropped + batch.messages.length;
      if (this.rpc === rpc) this.rpc = undefined;
    }
  }
}
