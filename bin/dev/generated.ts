// What comes from the tool and setting definitions: parts of package.json, docs/tools.md and docs/settings.md.
import { readFileSync } from 'node:fs';
import { inputSchemaOf, TOOLS } from '../../daemon/tools/registry';
import type { Tool } from '../../daemon/tools/tool';
import { SETTINGS, SETTINGS_SECTION } from '../../protocol/settings';

const MARKER = '<!-- Generated from here on by `make generate`. -->\n';

interface Field {
  type?: string;
  enum?: string[];
  description?: string;
  properties?: Record<string, Field>;
  required?: string[];
  items?: Field;
}

const cell = (text = ''): string => text.replaceAll('|', '\\|');
const belowMarker = (page: string, lines: string[]): string =>
  `${page.split(MARKER)[0]}${MARKER}\n${lines.join('\n')}\n`;

function languageModelTool(tool: Tool): object {
  const schema = inputSchemaOf(tool);
  const folder = { type: 'string', description: 'In a multi-root window, when no path or session tells which folder' };
  return {
    name: tool.name,
    displayName: tool.title,
    modelDescription: tool.description,
    userDescription: tool.title,
    toolReferenceName: tool.referenceName,
    canBeReferencedInPrompt: true,
    tags: tool.effect === 'reads' ? ['clojure'] : ['clojure', 'confirm'],
    when: tool.effect === 'runs' ? `config.${SETTINGS_SECTION}.enableMcpReplEvaluation` : undefined,
    inputSchema: { ...schema, properties: { ...schema.properties, folder } },
  };
}

function manifest(present: string): string {
  const parsed = JSON.parse(present) as { contributes: Record<string, unknown> };
  const properties = Object.entries(SETTINGS).map(
    ([name, { description, ...spec }]) =>
      [`${SETTINGS_SECTION}.${name}`, { ...spec, markdownDescription: description }] as const,
  );
  parsed.contributes.configuration = { title: 'Calva Backseat Driver', properties: Object.fromEntries(properties) };
  parsed.contributes.languageModelTools = TOOLS.map(languageModelTool);
  return `${JSON.stringify(parsed, null, 2)}\n`;
}

function inputRows({ properties = {}, required = [] }: Field, prefix = ''): string[] {
  return Object.entries(properties).flatMap(([name, field]) => {
    const type = field.enum?.map((value) => `\`${value}\``).join(', ') ?? field.type;
    const row = `| \`${prefix}${name}${required.includes(name) ? '' : '?'}\` | ${type} | ${cell(field.description)} |`;
    return [row, ...inputRows(field.items ?? {}, `${name}[].`)];
  });
}

function toolReference(present: string): string {
  const sections = TOOLS.flatMap((tool) => {
    const rows = inputRows(inputSchemaOf(tool));
    const table = rows.length > 0 ? ['| Input | Type | |', '| --- | --- | --- |', ...rows, ''] : [];
    return [`## \`${tool.name}\``, '', tool.description, '', ...table, `Result: ${tool.returns}`, ''];
  });
  return belowMarker(present, sections.slice(0, -1));
}

function settingsPage(present: string): string {
  const rows = Object.entries(SETTINGS).map(
    ([name, spec]) => `| \`${name}\` | \`${JSON.stringify(spec.default)}\` | ${cell(spec.description)} |`,
  );
  return belowMarker(present, ['| Setting | Default | |', '| --- | --- | --- |', ...rows]);
}

const GENERATORS = { 'package.json': manifest, 'docs/tools.md': toolReference, 'docs/settings.md': settingsPage };

/** Each file, by its path from the working directory, as it is and as it should be. */
export const generatedFiles = (): { path: string; present: string; wanted: string }[] =>
  Object.entries(GENERATORS).map(([path, generate]) => {
    const present = readFileSync(path, 'utf8');
    return { path, present, wanted: generate(present) };
  });
