// The way into every tool, for MCP, the LM tools and the CLI alike.
import { existsSync } from 'node:fs';
import { codeOf, Failure, messageOf } from '../../protocol/failure';
import { type Caller, type Environment, ReadEnvironment, type ToolReply } from '../../protocol/messages/daemon';
import { within } from '../../protocol/platform/time';
import type { Settings } from '../../protocol/settings';
import type { Channel } from '../../protocol/transport/ipc';
import { windowsOf } from '../app/db';
import { FolderLauncher } from '../app/launcher';
import type { Runtime } from '../app/runtime';
import { Edits } from '../edit/edits';
import { RESERVED_WHOS } from '../output/log';
import type { Actor } from '../support/actor';
import { log } from '../support/log';
import { TOOLS } from '../tools/registry';
import { toReply } from '../tools/reply';
import type { Call, Tool } from '../tools/tool';
import { argumentsOf, type Input, mentionIgnored, parseInput } from './input';
import { foldersForWindowCall } from './routing';

const ENVIRONMENT_MS = 5000;

export interface Invocation {
  tool: string;
  input: unknown;
  caller: Caller;
  /** The caller's control connection. */
  channel?: Channel;
  from: { folder: string } | { windowId: string };
  signal: AbortSignal;
  onProgress: (message: string) => void;
}

export function findTool(name: string): Tool {
  const tool = TOOLS.find((other) => other.name === name);
  if (!tool)
    throw new Failure(`There is no tool ${name}.`, `The tools are ${TOOLS.map((other) => other.name).join(', ')}.`);
  return tool;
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

function requireEvaluation(folder: string, settings: Settings): void {
  if (settings.enableMcpReplEvaluation) return;
  throw new Failure(
    `Evaluation is turned off for ${folder}.`,
    'Only the user can turn it on, with the setting calva-backseat-driver.enableMcpReplEvaluation.',
  );
}

async function environmentOf(channel: Channel | undefined): Promise<Environment> {
  const answer = channel?.rpc.sendRequest(ReadEnvironment, {}).catch(() => undefined);
  const environment = answer && (await within(ENVIRONMENT_MS, answer, () => undefined));
  if (environment) return environment;
  throw new Failure('The client did not tell its environment.', 'Restart the client, or run `calva-bd up --repl`.');
}

/** The parts of the daemon that a tool may use. The call is about the first of `folders`. */
function callIn(runtime: Runtime, folders: string[], actor: Actor, invocation: Invocation): Call {
  const { caller, from, signal, onProgress } = invocation;
  const folder = folders[0]!;
  if (!existsSync(folder)) throw new Failure(`The folder ${folder} no longer exists.`, 'Restore it, or open another.');
  const workspace = runtime.workspace(folder);
  const { project, repls } = workspace;
  const settings = runtime.settings(folder);
  const windowId = 'windowId' in from ? from.windowId : windowsOf(runtime.store.db, folder)[0];
  return {
    project,
    repls,
    replsOfAllFolders: folders.map((other) => (other === folder ? repls : runtime.workspace(other).repls)),
    launcher: new FolderLauncher(runtime, folder, () => environmentOf(invocation.channel)),
    edits: new Edits({ project, journal: runtime.journal, settings, actor, searchPath: caller.path, signal }),
    // Opening it reads the stored history, which most calls do not need.
    get output() {
      return workspace.output;
    },
    editor: windowId === undefined ? undefined : runtime.windows.get(windowId),
    settings,
    actor,
    signal,
    progress: onProgress,
    keepAlive: (work) => runtime.activity.during(folder, work, actor.who),
  };
}

async function prepare(
  runtime: Runtime,
  tool: Tool,
  invocation: Invocation,
): Promise<{ input: Input; ignored: string[]; call: Call }> {
  const { caller, from } = invocation;
  const given = argumentsOf(tool, invocation.input);
  const { folder: named, ...rest } = given;
  const { input, ignored } = parseInput(tool, 'folder' in from ? given : rest);
  const folders =
    'folder' in from
      ? [from.folder]
      : await foldersForWindowCall(runtime, from.windowId, tool, { ...tool.aim?.(input), folder: named });
  const call = callIn(runtime, folders, { callerId: caller.id, who: whoOf(tool, given, caller) }, invocation);
  if (tool.effect === 'runs' || tool.runsCode?.(input)) requireEvaluation(call.project.folder, call.settings);
  return { input, ignored, call };
}

function failureOf(error: unknown, tool: string): object {
  if (error instanceof Failure) return { error: error.message, remedy: error.remedy, ...error.details };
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
    const { input, ignored, call } = await prepare(runtime, tool, invocation);
    const returned = await call.keepAlive(Promise.resolve(tool.run(input, call)));
    return toReply(mentionIgnored(returned, ignored), {
      maxImages: tool.maxImages?.(input),
      whenCut: tool.whenCut,
    });
  };
  return run().catch((error: unknown) => toReply(failureOf(error, invocation.tool)));
}
