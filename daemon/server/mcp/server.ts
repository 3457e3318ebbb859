// The MCP server of one connection.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import * as mcp from '@modelcontextprotocol/sdk/types.js';
import { explain } from '../../../protocol/failure';
import type { Caller, ToolReply } from '../../../protocol/messages/daemon';
import type { Settings } from '../../../protocol/settings';
import { windowsOf } from '../../app/db';
import type { Runtime } from '../../app/runtime';
import { callTool, findTool } from '../calls';
import { CAPABILITIES, listTools, serverInfo } from './listing';
import { INSTRUCTIONS, listSkills, readResource, TEMPLATES } from './resources';

const PROGRESS_MS = 1000;

/** VS Code also loads a project's .mcp.json, though its chat has the same tools from the extension. */
const VS_CODE = /^(Visual Studio Code|Code - OSS|code-server|VSCodium)/;

// Only elicitation validates against JSON schemas, and building the default validator costs each connection 10 ms.
const noValidator = {
  getValidator(): never {
    throw new Error('This server does not elicit.');
  },
};

/** The specification makes an unknown tool a protocol error. */
function requireTool(name: string): void {
  try {
    findTool(name);
  } catch (error) {
    throw new mcp.McpError(mcp.ErrorCode.InvalidParams, explain(error));
  }
}

export interface McpConnection {
  announceLists(): void;
  /** Tells the client if its tools depend on a window that has opened or closed. */
  followWindows(): void;
}

export function openConnection(runtime: Runtime, folder: string, relay: Caller, transport: Transport): McpConnection {
  const options = { capabilities: CAPABILITIES, instructions: INSTRUCTIONS, jsonSchemaValidator: noValidator };
  const server = new Server(serverInfo(), options);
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
    callTool(runtime, {
      tool,
      input,
      signal,
      onProgress,
      caller: { ...relay, name: clientName() },
      channel: runtime.relays.get(relay.id),
      from: { folder },
    });

  server.oninitialized = () => runtime.store.dispatch([{ type: 'client/named', id: relay.id, name: clientName() }]);
  const hasToolsAlready = (): boolean => VS_CODE.test(clientName()) && windowsOf(runtime.store.db, folder).length > 0;
  let listedNone: boolean | undefined;
  server.setRequestHandler(mcp.ListToolsRequestSchema, () => {
    listedNone = hasToolsAlready();
    return { tools: listedNone ? [] : listTools(settings()) };
  });
  server.setRequestHandler(mcp.CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    requireTool(params.name);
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

  const announceLists = (): void => {
    listedNone = undefined;
    Promise.all([server.sendToolListChanged(), server.sendResourceListChanged()]).catch(() => undefined);
  };
  return {
    announceLists,
    followWindows() {
      if (listedNone === !hasToolsAlready()) announceLists();
    },
  };
}
