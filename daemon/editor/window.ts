import { randomUUID } from 'node:crypto';
import type { NotificationType, RequestType } from 'vscode-jsonrpc/node';
import { Failure, messageOf } from '../../protocol/failure';
import {
  type CalvaEvaluation,
  type CalvaResult,
  type Chunk,
  Evaluate,
  type OutputBatch,
} from '../../protocol/messages/calva';
import type { WindowFacts } from '../../protocol/messages/window';
import { before } from '../../protocol/platform/time';
import type { Channel } from '../../protocol/transport/ipc';
import { Calva } from './calva';
import { isSpareFolder } from './spare-folder';

export const WINDOW_ANSWER_MS = 5000;

const DROPPED = '\n[Output was dropped here: it came faster than the daemon read it.]\n';

/** The daemon's end of the connection to an editor window. */
export class Window {
  /** The real paths of its open Clojure documents. */
  documents = new Set<string>();
  readonly calva = new Calva(() => this.facts()?.folders ?? []);
  private readonly listeners = new Map<string, (chunk: Chunk) => void>();

  constructor(
    readonly id: string,
    private readonly channel: Channel,
    readonly facts: () => WindowFacts | undefined,
  ) {}

  /** Where tools may read and write: its folders, or with no folder the files that the user has opened. */
  get roots(): string[] {
    const folders = this.facts()?.folders.map(({ path }) => path) ?? [];
    return folders.some(isSpareFolder) ? [...folders, ...this.documents] : folders;
  }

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

  /** Has no deadline, as an evaluation may outlast its call. Calva never settles one whose REPL has `ended`. */
  async evaluate(
    request: Omit<CalvaEvaluation, 'evaluation'>,
    ended: AbortSignal,
    onChunk: (chunk: Chunk) => void,
  ): Promise<CalvaResult> {
    ended.throwIfAborted();
    const evaluation = randomUUID();
    let onEnded = (): void => undefined;
    this.listeners.set(evaluation, onChunk);
    try {
      return await new Promise((resolve, reject) => {
        onEnded = () => reject(ended.reason as Error);
        ended.addEventListener('abort', onEnded);
        this.send(Evaluate, { ...request, evaluation }).then(resolve, reject);
      });
    } finally {
      ended.removeEventListener('abort', onEnded);
      this.listeners.delete(evaluation);
    }
  }

  tell<Params>(type: NotificationType<Params>, params: Params): void {
    this.channel.rpc.sendNotification(type.method, params).catch(() => undefined);
  }

  receive({ chunks, dropped }: OutputBatch): void {
    if (dropped)
      this.listeners.forEach((listener, evaluation) => listener({ evaluation, stream: 'stdout', text: DROPPED }));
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
