import type { NotificationType, RequestType } from 'vscode-jsonrpc/node';
import { Failure, messageOf } from '../../protocol/failure';
import type { OutputBatch } from '../../protocol/messages/window';
import { before } from '../../protocol/platform/time';
import type { Channel } from '../../protocol/transport/ipc';

export const WINDOW_ANSWER_MS = 5000;

type Chunk = OutputBatch['chunks'][number];

/** The daemon's end of the connection to an editor window. */
export class Window {
  /** The real paths of its open Clojure documents. */
  documents = new Set<string>();
  private readonly listeners = new Map<number, (chunk: Chunk) => void>();
  private evaluations = 0;

  constructor(
    readonly id: string,
    private readonly channel: Channel,
  ) {}

  ask<Params, Result>(
    type: RequestType<Params, Result, unknown>,
    params: Params,
    ms = WINDOW_ANSWER_MS,
  ): Promise<Result> {
    const frozen = (): Failure =>
      new Failure(
        `The editor window did not answer within ${ms / 1000} s.`,
        'It may be frozen; try again, or reload it.',
      );
    return before(ms, this.send(type, params), frozen);
  }

  /** Has no deadline of its own: an evaluation may outlast the call that started it. */
  async evaluate<Params extends { evaluation: number }, Result>(
    type: RequestType<Params, Result, unknown>,
    params: Omit<Params, 'evaluation'>,
    onChunk: (chunk: Chunk) => void,
  ): Promise<Result> {
    const evaluation = ++this.evaluations;
    this.listeners.set(evaluation, onChunk);
    try {
      return await this.send(type, { ...params, evaluation } as Params);
    } finally {
      this.listeners.delete(evaluation);
    }
  }

  tell<Params>(type: NotificationType<Params>, params: Params): void {
    this.channel.rpc.sendNotification(type.method, params).catch(() => undefined);
  }

  receive(chunks: Chunk[]): void {
    for (const chunk of chunks) this.listeners.get(chunk.evaluation)?.(chunk);
  }

  private async send<Params, Result>(type: RequestType<Params, Result, unknown>, params: Params): Promise<Result> {
    try {
      return await this.channel.rpc.sendRequest<Result>(type.method, params);
    } catch (error) {
      if (!this.channel.socket.destroyed)
        throw new Failure(messageOf(error).replace(/^Request \S+ failed with message: /, ''));
      throw new Failure(
        'The editor window closed or reloaded during the call, which may have run.',
        'Check its effect before you repeat it.',
      );
    }
  }
}
