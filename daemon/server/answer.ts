import { type CancellationToken, ErrorCodes, type RequestType, ResponseError } from 'vscode-jsonrpc/node';
import { explain, Failure } from '../../protocol/failure';
import type { Channel } from '../../protocol/transport/ipc';

type Answer = <Params, Result>(
  type: RequestType<Params, Result, unknown>,
  handler: (params: Params, token: CancellationToken) => Result | Promise<Result>,
) => void;

/** Registers handlers whose failures reach the peer with their remedy. */
export const answerOn =
  ({ rpc }: Channel): Answer =>
  (type, handler) =>
    rpc.onRequest(type.method, async (params: unknown, token: CancellationToken) => {
      try {
        return await handler(params as never, token);
      } catch (error) {
        const parts = error instanceof Failure ? { error: error.message, remedy: error.remedy } : undefined;
        throw new ResponseError(ErrorCodes.InternalError, explain(error), parts);
      }
    });
