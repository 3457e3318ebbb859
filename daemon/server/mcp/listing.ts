// What the server says of itself and its tools. Each request of an agent pays for the tool list.
import * as mcp from '@modelcontextprotocol/sdk/types.js';
import { thisBuild } from '../../../protocol/build';
import type { Settings } from '../../../protocol/settings';
import { availableTools, inputSchemaOf } from '../../tools/registry';
import type { Tool } from '../../tools/tool';
import { INSTRUCTIONS, listSkills, TEMPLATES } from './resources';

export const CAPABILITIES = { tools: { listChanged: true }, resources: { listChanged: true } };
export const serverInfo = (): mcp.Implementation => ({ name: 'calva-backseat-driver', version: thisBuild().version });

/** Only hints that differ from MCP's defaults, which are those of a tool that runs any code. */
function hintsOf({ effect, runningOptions }: Tool, evaluation: boolean): mcp.ToolAnnotations | undefined {
  if (effect === 'reads') return { readOnlyHint: true, openWorldHint: false };
  return effect === 'runs' || (evaluation && runningOptions) ? undefined : { openWorldHint: false };
}

const listings = new Map<boolean, mcp.Tool[]>();

export function listTools({ enableMcpReplEvaluation: evaluation }: Settings): mcp.Tool[] {
  if (!listings.has(evaluation)) {
    const rows = availableTools(evaluation).map((tool) => ({
      name: tool.name,
      title: tool.title,
      description: tool.description,
      inputSchema: inputSchemaOf(tool, evaluation),
      annotations: hintsOf(tool, evaluation),
    }));
    listings.set(evaluation, rows);
  }
  return listings.get(evaluation)!;
}

export const introduction = (settings: Settings, asked = ''): Record<string, object> => ({
  initialize: {
    protocolVersion: mcp.SUPPORTED_PROTOCOL_VERSIONS.includes(asked) ? asked : mcp.LATEST_PROTOCOL_VERSION,
    capabilities: CAPABILITIES,
    serverInfo: serverInfo(),
    instructions: INSTRUCTIONS,
  },
  'tools/list': { tools: listTools(settings) },
  'resources/list': { resources: listSkills(settings) },
  'resources/templates/list': { resourceTemplates: TEMPLATES },
});
