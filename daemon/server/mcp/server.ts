// The MCP server of one connection.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import * as mcp from '@modelcontextprotocol/sdk/types.js';
import { thisBuild } from '../../../protocol/build';
import type { Caller, ToolReply } from '../../../protocol/messages/daemon';
import type { Settings } from '../../../protocol/settings';
import type { Runtime } from '../../app/runtime';
import { availableTools, inputSchemaOf } from '../../tools/registry';
import { callTool } from '../calls';
import { INSTRUCTIONS, listSkills, readResource, TEMPLATES } from './resources';

const PROGRESS_MS = 1000;

const listings = new Map<boolean, mcp.Tool[]>();

function listTools(evaluation: boolean): mcp.Tool[] {
  if (!listings.has(evaluation)) {
    const rows = availableTools(evaluation).map((tool) => ({
      name: tool.name,
      description: tool.description,
      inputSchema: inputSchemaOf(tool, evaluation),
      annotations: { readOnlyHint: tool.effect === 'reads' },
    }));
    listings.set(evaluation, rows);
  }
  return listings.get(evaluation)!;
}

// Only elicitation validates against JSON schemas, and building the default validator costs each connection 10 ms.
const noValidator = {
  getValidator(): never {
    throw new Error('This server does not elicit.');
  },
};

export interface McpConnection {
  announceLists(): void;
}

export function openConnection(runtime: Runtime, folder: string, relay: Caller, transport: Transport): McpConnection {
  const server = new Server(
    { name: 'calva-backseat-driver', version: thisBuild().version },
    {
      capabilities: { tools: { listChanged: true }, resources: { listChanged: true } },
      instructions: INSTRUCTIONS,
      jsonSchemaValidator: noValidator,
    },
  );
  const clientName = (): string => server.getClientVersion()?.name.trim().slice(0, 100) || relay.name;
  const settings = (): Settings => {
    runtime.workspace(folder);
    return runtime.settings(folder);
  };
  const call = (
    tool: string,
    input: unknown,
    signal: AbortSignal,
    onProgress: (message: string) => void = () => undefined,
  ): Promise<ToolReply> =>
    callTool(runtime, { tool, input, signal, onProgress, caller: { ...relay, name: clientName() }, from: { folder } });

  server.oninitialized = () => runtime.store.dispatch([{ type: 'client/named', id: relay.id, name: clientName() }]);
  server.setRequestHandler(mcp.ListToolsRequestSchema, () => ({
    tools: listTools(settings().enableMcpReplEvaluation),
  }));
  server.setRequestHandler(mcp.CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    let latest: string | undefined;
    const report = (token: mcp.ProgressToken): void => {
      const update = { progressToken: token, progress: ++progress, message: latest ?? `Running for ${progress} s` };
      sendNotification({ method: 'notifications/progress', params: update }).catch(() => undefined);
    };
    const ticker = progressToken === undefined ? undefined : setInterval(report, PROGRESS_MS, progressToken);
    const { text, images, isError } = await call(
      params.name,
      params.arguments,
      signal,
      (message) => (latest = message),
    );
    clearInterval(ticker);
    const content = [{ type: 'text', text }, ...images.map((image) => ({ type: 'image', ...image }))];
    return isError ? { content, isError } : { content };
  });
  server.setRequestHandler(mcp.ListResourcesRequestSchema, () => ({ resources: listSkills(settings()) }));
  server.setRequestHandler(mcp.ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: TEMPLATES }));
  server.setRequestHandler(mcp.ReadResourceRequestSchema, async ({ params: { uri } }, { signal }) => ({
    contents: [{ uri, ...(await readResource(uri, settings(), (tool, input) => call(tool, input, signal))) }],
  }));
  void server.connect(transport);

  return {
    announceLists() {
      Promise.all([server.sendToolListChanged(), server.sendResourceListChanged()]).catch(() => undefined);
    },
  };
}
