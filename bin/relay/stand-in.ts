// Answers a client when there is no server to do so. Some clients hide the text of a refused `initialize`,
// so the client is let in, and its first tool call says what is wrong.
import { thisBuild } from '../../protocol/build';
import { explain } from '../../protocol/failure';
import { encode, isRequest, listenToClient, type Message, refusal, tellClient } from './stdio';

const METHOD_NOT_FOUND = -32601;
/** All that is said here is in MCP's first revision, which every client speaks. */
const FIRST_REVISION = '2024-11-05';

/** Results, by method. */
export type Introduction = Record<string, object>;

/** With no daemon to ask for the real tools, one tool carries the problem to the model. */
export const introduceProblem = (problem: unknown): Introduction => ({
  initialize: {
    protocolVersion: FIRST_REVISION,
    capabilities: { tools: { listChanged: true }, resources: { listChanged: true } },
    serverInfo: { name: 'calva-backseat-driver', version: thisBuild().version },
  },
  'tools/list': {
    tools: [
      {
        name: 'clojure_tools_unavailable',
        description: `The Clojure tools are not available. ${explain(problem)}`,
        inputSchema: { type: 'object', properties: {} },
        annotations: { readOnlyHint: true },
      },
    ],
  },
  'resources/list': { resources: [] },
  'resources/templates/list': { resourceTemplates: [] },
});

export const unknownMethod = (request: Message): string => refusal(request, 'Method not found', METHOD_NOT_FOUND);

export function standIn(request: Message, introduction: Introduction, problem?: unknown): string {
  const result = new Map(Object.entries({ ...introduction, ping: {} })).get(request.method!);
  if (result) return encode({ id: request.id, result });
  return ['tools/call', 'resources/read'].includes(request.method!)
    ? refusal(request, problem)
    : unknownMethod(request);
}

/** For a problem that this process cannot get over. */
export function standInUntilEnd(problem: unknown): void {
  console.error(`calva-bd: ${explain(problem)}`);
  listenToClient(({ message }) => {
    if (isRequest(message)) tellClient(standIn(message, introduceProblem(problem), problem));
  });
}
