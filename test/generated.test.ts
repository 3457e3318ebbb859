// `make generate` rewrites these files; otherwise a stale one fails.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inputSchemaOf, TOOLS } from '../daemon/tools/registry';
import { SETTINGS, SETTINGS_SECTION } from '../protocol/settings';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const cell = (text = '') => text.replaceAll('|', '\\|');

/** The page with what follows its marker replaced. */
function withGenerated(path, lines) {
  const marker = '<!-- Generated from here on by `make generate`. -->\n';
  return `${read(path).split(marker)[0]}${marker}\n${lines.join('\n')}\n`;
}

function languageModelTool(tool) {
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

test('the manifest has the settings and tools as they are defined', async () => {
  const manifest = JSON.parse(read('../package.json'));
  const properties = Object.entries(SETTINGS).map(([name, { description, ...spec }]) => [
    `${SETTINGS_SECTION}.${name}`,
    { ...spec, markdownDescription: description },
  ]);
  manifest.contributes.configuration = { title: 'Calva Backseat Driver', properties: Object.fromEntries(properties) };
  manifest.contributes.languageModelTools = TOOLS.map(languageModelTool);
  await expect(`${JSON.stringify(manifest, null, 2)}\n`).toMatchFileSnapshot('../package.json');
});

function inputRows(schema, prefix = '') {
  return Object.entries<any>(schema.properties).flatMap(([name, field]) => {
    const type = field.enum?.map((value) => `\`${value}\``).join(', ') ?? field.type;
    const row = `| \`${prefix}${name}${schema.required?.includes(name) ? '' : '?'}\` | ${type} | ${cell(field.description)} |`;
    return [row, ...(field.items?.properties ? inputRows(field.items, `${name}[].`) : [])];
  });
}

test('the tool reference is current', async () => {
  const sections = TOOLS.flatMap((tool) => {
    const rows = inputRows(inputSchemaOf(tool));
    const table = rows.length > 0 ? ['| Input | Type | |', '| --- | --- | --- |', ...rows, ''] : [];
    return [`## \`${tool.name}\``, '', tool.description, '', ...table, `Result: ${tool.returns}`, ''];
  });
  await expect(withGenerated('../docs/tools.md', sections.slice(0, -1))).toMatchFileSnapshot('../docs/tools.md');
});

test('the settings page is current', async () => {
  const rows = Object.entries(SETTINGS).map(
    ([name, spec]) => `| \`${name}\` | \`${JSON.stringify(spec.default)}\` | ${cell(spec.description)} |`,
  );
  const table = ['| Setting | Default | |', '| --- | --- | --- |', ...rows];
  await expect(withGenerated('../docs/settings.md', table)).toMatchFileSnapshot('../docs/settings.md');
});
