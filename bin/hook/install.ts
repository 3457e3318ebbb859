// Where each agent keeps its hooks, and the entries that run ours after its edits.
import { HOOK_BUNDLE } from '../../protocol/client/bundles';
import { editJson, loaderOf } from '../../protocol/client/client-config';

const TIMEOUT_S = 20;

/** It names no user or version, so it can be committed, and it does nothing on a machine without calva-bd. */
const COMMAND = `node -e "try{${loaderOf(HOOK_BUNDLE)}}catch(e){}"`;

interface Hooks {
  /** From the project's folder. */
  file: string;
  events: Record<string, object>;
  /** What the file must also have. */
  version?: number;
  /** What the user still has to do. */
  todo?: string;
}

const nested = (matcher: string, timeout: number): object => ({
  matcher,
  hooks: [{ type: 'command', command: COMMAND, timeout }],
});

/** Only events after an edit. One before it is a gate, which Cursor shuts unless the hook approves the edit. */
export const HOOKS: Record<string, Hooks> = {
  'claude-code': { file: '.claude/settings.json', events: { PostToolUse: nested('Edit|Write', TIMEOUT_S) } },
  codex: {
    file: '.codex/hooks.json',
    events: { PostToolUse: nested('apply_patch', TIMEOUT_S) },
    todo: 'Codex runs it once you have approved it there.',
  },
  cursor: {
    file: '.cursor/hooks.json',
    version: 1,
    events: {
      afterFileEdit: { command: COMMAND, timeout: TIMEOUT_S },
      postToolUse: { command: COMMAND, matcher: 'Write', timeout: TIMEOUT_S },
    },
  },
  gemini: {
    file: '.gemini/settings.json',
    events: { AfterTool: nested('write_file|replace', TIMEOUT_S * 1000) },
    todo: 'Gemini CLI runs it once you have approved it there.',
  },
};

const runsOurs = (entry: unknown): boolean => {
  const json = JSON.stringify(entry);
  return json.includes('calva-bd hook') || json.includes(`'${HOOK_BUNDLE}'`);
};

/** The file's text with our entries added. One that runs the hook already is the user's, and stays as it is. */
export const withHooks = (original: string, { events, version }: Hooks): string =>
  editJson(original, 'hooks', (hooks, set, config) => {
    for (const [event, entry] of Object.entries(events)) {
      const entries = hooks[event] ?? [];
      if (!Array.isArray(entries)) throw new Error(`"hooks.${event}" is not a list`);
      if (!entries.some(runsOurs)) set(['hooks', event, -1], entry);
    }
    if (version !== undefined && config.version === undefined) set(['version'], version);
  });
