// Each agent's after-edit event, and the answer that reaches its model. No answer ever holds a permission.
import { resolve } from 'node:path';
import { isClojurePath } from '../../protocol/limits';
import type { AgentEdit, EditedFile, Replacement } from '../../protocol/messages/hook';
import { nativePath } from '../../protocol/platform/os';
import { filesOfPatch } from './apply-patch';

type Fields = Record<string, unknown>;

export interface Event {
  edit: AgentEdit;
  /** What to print so that the model reads `context`; nothing if that is empty. */
  answer: (context: string) => string;
}

const fields = (value: unknown): Fields => (typeof value === 'object' && value !== null ? (value as Fields) : {});
const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);
const texts = (value: unknown): string[] => list(value).flatMap((item) => text(item) || []);

function replacementsIn(input: Fields): Replacement[] | undefined {
  const replacements = list(input.edits ?? input).flatMap((edit) => {
    const { old_string: old, new_string: written, replace_all, allow_multiple } = fields(edit);
    if (typeof old !== 'string' || typeof written !== 'string') return [];
    return [{ old, new: written, all: replace_all === true || allow_multiple === true }];
  });
  // Replacing nothing is how these tools create a file.
  return replacements.some(({ old }) => old) ? replacements : undefined;
}

const fileIn = (input: Fields, before?: unknown): EditedFile[] =>
  texts(input.file_path).map((path) => ({ path, before: text(before), replacements: replacementsIn(input) }));

function reported(event: Fields): Pick<AgentEdit, 'agent' | 'files' | 'turn'> | undefined {
  const [input, response] = [fields(event.tool_input), fields(event.tool_response)];
  const tool = text(event.tool_name) ?? '';
  const conversation = text(event.conversation_id) ?? '';
  switch (event.hook_event_name) {
    case 'PostToolUse':
      if (tool === 'apply_patch') return { agent: 'codex', files: filesOfPatch(texts(input.command).join('\n')) };
      if (!/^(?:Edit|MultiEdit|Write)$/.test(tool)) return undefined;
      return { agent: 'claude-code', files: fileIn(input, response.originalFile) };
    case 'AfterTool':
      if (!/^(?:write_file|replace)$/.test(tool) || response.error) return undefined;
      return { agent: 'gemini', files: fileIn(input, fields(response.returnDisplay).originalContent) };
    case 'afterFileEdit':
      return { agent: 'cursor', files: fileIn(event), turn: { conversation, canAnswer: false } };
    case 'postToolUse':
      if (tool !== 'Write') return undefined;
      return { agent: 'cursor', files: fileIn(input), turn: { conversation, canAnswer: true } };
    default:
      return undefined;
  }
}

/** Undefined unless the event may be about a Clojure file. */
export function readEvent(json: string): Event | undefined {
  const event = fields(JSON.parse(json.replace(/^\uFEFF/, '')));
  const report = reported(event);
  if (!report) return undefined;
  const named = [event.cwd, event.workspace_roots, process.env.CLAUDE_PROJECT_DIR].flatMap(texts);
  const places = named.length > 0 ? named.map((place) => resolve(nativePath(place))) : [process.cwd()];
  const files = report.files
    .map((file) => ({ ...file, path: resolve(places[0]!, nativePath(file.path)) }))
    .filter(({ path }) => isClojurePath(path));
  const mayHaveWaiting = report.turn?.canAnswer && report.files.length === 0;
  if (files.length === 0 && !mayHaveWaiting) return undefined;
  const replyWith = (context: string): object =>
    report.turn
      ? { additional_context: context }
      : { hookSpecificOutput: { hookEventName: event.hook_event_name, additionalContext: context } };
  return {
    edit: { ...report, places, files },
    answer: (context) => context && `${JSON.stringify(replyWith(context))}\n`,
  };
}
