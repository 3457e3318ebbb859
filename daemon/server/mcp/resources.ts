import { unescape } from 'node:querystring';
import { ErrorCode, McpError, type Resource, type ResourceTemplate } from '@modelcontextprotocol/sdk/types.js';
import type { ToolReply } from '../../../protocol/messages/daemon';
import type { Settings } from '../../../protocol/settings';
import { symbolInfo } from '../../tools/project/symbol-info';
import { clojureDocs } from '../../tools/repl/clojuredocs';
import replSkill from './skills/backseat-driver/SKILL.md?raw';
import editSkill from './skills/editing-clojure-files/SKILL.md?raw';

export const INSTRUCTIONS =
  'For Clojure and EDN files, use these tools instead of grep, cat, text edits and shell test runs. ' +
  'Locate code with clojure_find, and read it with clojure_read_forms (my.ns/f or file:line will do). ' +
  'Then send the whole change, with its requires and tests, as one clojure_edit_files call with test: true, which ' +
  'writes, checks, reloads and runs the affected tests. clojure_rename and clojure_move take test: true too. ' +
  'You need not read a file back, load it or restart the REPL. Evaluate to find out instead of guessing, but mind ' +
  "side effects: the REPL may be the user's live program. If there is none, call clojure_start_repl.";

const SKILLS = [
  { name: 'backseat-driver', text: replSkill, setting: 'provideBdSkill' },
  { name: 'editing-clojure-files', text: editSkill, setting: 'provideEditSkill' },
] as const;

export const TEMPLATES: ResourceTemplate[] = [
  {
    name: 'symbol-info',
    uriTemplate: '/symbol-info/{symbol}@{session-key}@{namespace}',
    description: symbolInfo.description,
  },
  { name: 'clojuredocs', uriTemplate: '/clojuredocs/{symbol}', description: clojureDocs.description },
].map((template) => ({ ...template, mimeType: 'application/json' }));

export const listSkills = (settings: Settings): Resource[] =>
  SKILLS.filter(({ setting }) => settings[setting]).map(({ name, text }) => ({
    uri: `skill://${name}/SKILL.md`,
    name,
    description: /^description: (.*)$/m.exec(text)?.[1],
    mimeType: 'text/markdown',
  }));

/** Agent Skills' discovery file, which the original also served. */
const skillIndex = (settings: Settings): object => ({
  $schema: 'https://schemas.agentskills.io/discovery/0.2.0/schema.json',
  skills: listSkills(settings).map(({ name, description, uri }) => ({ name, type: 'skill-md', description, url: uri })),
});

export async function readResource(
  uri: string,
  settings: Settings,
  call: (tool: string, input: object) => Promise<ToolReply>,
): Promise<{ mimeType: string; text: string }> {
  if (uri === 'skill://index.json') return { mimeType: 'application/json', text: JSON.stringify(skillIndex(settings)) };
  const skill = SKILLS.find(
    ({ name, setting }) => settings[setting] && uri.replace(/\/SKILL\.md$/, '') === `skill://${name}`,
  );
  if (skill) return { mimeType: 'text/markdown', text: skill.text };
  const [, symbol, replSessionKey, namespace] = (/^\/symbol-info\/(.+)@(.*)@(.+)$/.exec(uri) ?? []).map((part) =>
    unescape(part),
  );
  const documented = /^\/clojuredocs\/(.+)$/.exec(uri)?.[1];
  if (!symbol && !documented) {
    throw new McpError(ErrorCode.InvalidParams, `There is no resource ${uri}. See resources/list and its templates.`);
  }
  const { text, isError } = await (documented
    ? call(clojureDocs.name, { clojureSymbol: unescape(documented) })
    : call(symbolInfo.name, { clojureSymbol: symbol, replSessionKey, namespace }));
  if (isError) throw new McpError(ErrorCode.InvalidParams, text);
  return { mimeType: 'application/json', text };
}
