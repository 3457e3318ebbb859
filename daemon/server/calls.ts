// The way into every tool, for MCP, the LM tools and the CLI alike.
import { existsSync } from 'node:fs';
import { codeOf, Failure, messageOf } from '../../protocol/failure';
import type { Caller, ToolReply } from '../../protocol/messages/daemon';
import { foldersOf, windowsOf } from '../app/db';
import { Refusal } from '../clojure/edit/address';
import { log } from '../support/log';
import { RESERVED_WHOS } from '../output/log';
import { foldersForWindowCall } from './routing';
import type { Runtime } from '../app/runtime';
import { TOOLS } from '../tools/registry';
import { toReply } from '../tools/reply';
import type { Call, Tool } from '../tools/tool';

export interface Invocation {
  tool: string;
  input: unknown;
  caller: Caller;
  from: { folder: string } | { windowId: string };
  signal: AbortSignal;
}

type Input = Record<string, unknown>;
const MAX_LISTED_ISSUES = 10;
const isRecord = (value: unknown): value is Input =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function findTool(name: string): Tool {
  const tool = TOOLS.find((other) => other.name === name);
  if (!tool)
    throw new Failure(`There is no tool ${name}.`, `The tools are ${TOOLS.map((other) => other.name).join(', ')}.`);
  return tool;
}

/** Some models send null for each option that they leave out. */
function withoutNulls(input: Input): Input {
  const fields = Object.entries(input).filter(([, value]) => value !== null);
  const clean = (item: unknown): unknown => (isRecord(item) ? withoutNulls(item) : item);
  return Object.fromEntries(
    fields.map(([key, value]) => [key, key === 'edits' && Array.isArray(value) ? value.map(clean) : value]),
  );
}

function parseInput(tool: Tool, input: Input): Input {
  const names = Object.keys(tool.input.shape);
  // A misspelt dryRun must not pass for none. Any tool may be told who calls.
  const unknown = Object.keys(input).filter((name) => name !== 'who' && !names.includes(name));
  const parsed = tool.input.safeParse(input);
  if (parsed.success && unknown.length === 0) return parsed.data;
  const issues = [
    ...unknown.map((name) => `${name} is not an argument`),
    ...(parsed.error?.issues ?? []).map(({ path, message }) =>
      `${path.join('.')}: ${message}`.replace(/: Invalid input: expected \w+, received undefined/, ' is missing'),
    ),
  ];
  throw new Failure(
    `Wrong arguments for ${tool.name}: ${issues.slice(0, MAX_LISTED_ISSUES).join('; ')}.`,
    `It takes ${names.join(', ') || 'no arguments'}.`,
  );
}

function whoOf(tool: Tool, input: Input, caller: Caller): string {
  // To the log's reader, `who` is a filter.
  const given = tool.effect === 'reads' ? undefined : input.who;
  if (typeof given !== 'string') return RESERVED_WHOS.includes(caller.name) ? `${caller.name}-client` : caller.name;
  if (given.trim() && given.length <= 100 && !RESERVED_WHOS.includes(given)) return given;
  throw new Failure(
    `who cannot be blank, over 100 characters, ${RESERVED_WHOS.join(' or ')}.`,
    'Use a name of your own, or leave it out.',
  );
}

async function prepare(
  runtime: Runtime,
  tool: Tool,
  { input: sent, caller, from, signal }: Invocation,
): Promise<[Input, Call]> {
  if (!isRecord(sent ?? {}))
    throw new Failure('The arguments are not a JSON object.', 'Send an object of named arguments.');
  const given = withoutNulls((sent ?? {}) as Input);
  const { folder: named, ...rest } = given;
  const input = parseInput(tool, 'folder' in from ? given : rest);
  const folders =
    'folder' in from
      ? [from.folder]
      : await foldersForWindowCall(runtime, from.windowId, tool, { ...input, folder: named });
  const folder = folders[0]!;
  if (!existsSync(folder)) throw new Failure(`The folder ${folder} no longer exists.`, 'Restore it, or open another.');
  const workspace = runtime.workspace(folder);
  const { db } = runtime.store;
  const { settings } = db.folders[folder]!;
  if (!settings.enableMcpReplEvaluation && (tool.effect === 'runs' || input.load)) {
    throw new Failure(
      `Evaluation is turned off for ${folder}.`,
      'Only the user can turn it on, with the setting calva-backseat-driver.enableMcpReplEvaluation.',
    );
  }
  const siblings = windowsOf(db, folder).flatMap((id) => foldersOf(db.windows[id]));
  const scope = { folder, siblings, additionalRoots: settings['editor.additionalRoots'] };
  const who = whoOf(tool, given, caller);
  const window = 'windowId' in from ? { id: from.windowId, folders } : undefined;
  return [input, { runtime, workspace, scope, settings, caller, who, lane: `${caller.id}\n${who}`, signal, window }];
}

function failureOf(error: unknown, tool: string): object {
  if (error instanceof Failure || error instanceof Refusal)
    return { error: error.message, remedy: error.remedy, ...error.details };
  if (codeOf(error)) return { error: messageOf(error), remedy: 'Remove that cause and try again.' };
  log.bug(tool, error);
  return {
    error: `${tool} failed: ${messageOf(error)}`,
    remedy: 'Check the input. `calva-bd logs` shows where it failed.',
  };
}

/** Never rejects: a failure is a reply like any other. */
export function callTool(runtime: Runtime, invocation: Invocation): Promise<ToolReply> {
  const run = async (): Promise<ToolReply> => {
    const tool = findTool(invocation.tool);
    const [input, call] = await prepare(runtime, tool, invocation);
    const returned = await runtime.activity.during(call.scope.folder, Promise.resolve(tool.run(input, call)));
    return toReply(returned, {
      maxImages: (input.maxImages as number | undefined) ?? tool.defaultMaxImages,
      whenCut: tool.whenCut,
    });
  };
  return run().catch((error: unknown) => toReply(failureOf(error, invocation.tool)));
}
