import type { MessageConnection } from 'vscode-jsonrpc/node';
import { MB } from '../protocol/limits';
import { type OutputBatch, OutputLogged } from '../protocol/messages/window';
import type { LoggedMessage } from './calva';

type Chunk = OutputBatch['chunks'][number];

// Sizes are characters of text, plus a share for each item. A batch of short lines then holds about 500.
const ITEM_SIZE = 100;
const BATCH_SIZE = 64_000;
const QUEUE_SIZE = 32 * MB;

const emptyBatch = (): OutputBatch => ({ messages: [], roots: {}, chunks: [] });

/** Carries Calva's output to the daemon in batches, and holds a bounded amount while the daemon is away or slow. */
export class Output {
  private rpc?: MessageConnection;
  private readonly queue: { batch: OutputBatch; size: number }[] = [];
  private size = 0;
  private droppedMessages = 0;
  private readonly droppedChunks = new Map<string, Chunk>();
  /** The connection that a `pump` is working for. */
  private pumping?: MessageConnection;

  constructor(private readonly rootOf: (sessionKey: string) => string | undefined) {}

  sendTo(rpc: MessageConnection | undefined): void {
    this.rpc = rpc;
    this.wake();
    if (rpc) return;
    // The next daemon numbers its evaluations anew.
    for (const { batch } of this.queue) batch.chunks = [];
    this.droppedChunks.clear();
  }

  log({ category, text, who, ns, replSessionKey, shadowBuild, shadowRuntimeId }: LoggedMessage): void {
    const { messages, roots } = this.batchFor(text);
    if (category === 'clojureCode') category = 'evaluatedCode';
    messages.push({ category, text, who, ns, replSessionKey, shadowBuild, shadowRuntimeId });
    if (replSessionKey && !Object.hasOwn(roots, replSessionKey)) roots[replSessionKey] = this.rootOf(replSessionKey);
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
    while (this.size > QUEUE_SIZE) this.dropOldest();
    if ((this.queue.at(-1)?.size ?? Infinity) > BATCH_SIZE) this.queue.push({ batch: emptyBatch(), size: 0 });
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

  private dropOldest(): void {
    const { messages, chunks } = this.takeOldest();
    this.droppedMessages += messages.length;
    for (const { evaluation, stream } of chunks) {
      const text = '\n[Output was dropped here: it came faster than the daemon read it.]\n';
      this.droppedChunks.set(`${evaluation} ${stream}`, { evaluation, stream, text });
    }
  }

  private wake(): void {
    const { rpc } = this;
    if (!rpc || this.pumping === rpc) return;
    this.pumping = rpc;
    setImmediate(() => void this.pump(rpc));
  }

  /** One batch at a time, so that a backlog stays in the queue, where it is bounded. */
  private async pump(rpc: MessageConnection): Promise<void> {
    while (this.rpc === rpc && this.queue.length > 0) await this.sendOldest(rpc);
    if (this.pumping === rpc) this.pumping = undefined;
  }

  private async sendOldest(rpc: MessageConnection): Promise<void> {
    const batch = this.takeOldest();
    if (this.droppedMessages > 0) {
      const text = `${this.droppedMessages} messages were dropped while the daemon was away or behind.`;
      batch.messages.unshift({ category: 'otherErrorOutput', text });
    }
    batch.chunks.unshift(...this.droppedChunks.values());
    this.droppedMessages = 0;
    this.droppedChunks.clear();
    try {
      await rpc.sendNotification(OutputLogged, batch);
    } catch {
      // The connection is gone; what follows waits for the next one.
      this.droppedMessages += batch.messages.length;
      if (this.rpc === rpc) this.sendTo(undefined);
    }
  }
}
