import { readdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { contents, project, scratch, write } from '../support/product';
import { freshHome } from '../support/served';

const jsonc = (section = 'mcpServers') =>
  `{\r\n\t// Mine.\r\n\t"${section}": {\r\n\t\t"other": { "command": "x" } // Keep.\r\n\t}\r\n}`;
const JSONC = jsonc();
const TOML =
  '# Mine.\nmodel = "m"\n\n[mcp_servers.backseat-driver]\nargs = [\n  "old",\n]\ncwd = "." # Keep.\n\n[mcp_servers.other]\ncommand = "x"\n';

const USER_FOLDERS = ['HOME', 'USERPROFILE', 'APPDATA', 'CODEX_HOME'];

test.each([
  ['claude-code', '.mcp.json', JSONC],
  ['cursor', '.cursor/mcp.json', `\uFEFF${JSONC}`],
  ['eca', '.eca/config.json', JSONC],
  ['claude-desktop', 'user/Claude/claude_desktop_config.json', JSONC],
  ['windsurf', 'user/.codeium/windsurf/mcp_config.json', JSONC],
  ['gemini', '.gemini/settings.json', JSONC],
  ['opencode', 'opencode.json', jsonc('mcp')],
  ['opencode', 'opencode.jsonc', jsonc('mcp')],
  ['vscode', '.vscode/mcp.json', jsonc('servers')],
  ['zed', '.zed/settings.json', jsonc('context_servers')],
  ['codex', 'user/config.toml', TOML],
  ['codex', 'user/config.toml', '# Mine.\r\n[mcp_servers.other]\r\ncommand = "x" # Keep.'],
])('setup %s keeps the rest of %s, is idempotent, and works', async (client, name, original) => {
  const dir = project({ [name]: original });
  const home = freshHome(Object.fromEntries(USER_FOLDERS.map((name) => [name, join(dir, 'user')])));
  expect(await home.cli(['setup', client], { cwd: dir })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('AGENTS.md'),
  });
  const written = contents(dir, name);
  expect(written).toMatch(/Mine\..*(}|"[.x]") (\/\/|#) Keep\./s);
  if (original.includes('\r')) expect(written).not.toMatch(/[^\r]\n/);
  if (!name.startsWith('user')) expect(written).not.toContain(basename(dirname(home.dir)));
  expect((await home.cli(['setup', client], { cwd: dir })).stderr).toContain('already has');
  expect(contents(dir, name)).toBe(written);

  const servers: any =
    client === 'codex' ? parseToml(written).mcp_servers : Object.values(parseJson(written.trim()))[0];
  expect(servers.other.command).toBe('x');
  const { command, args = [] } = servers['backseat-driver'];
  const [node, ...words] = [command, args].flat();
  expect(node).toMatch(name.endsWith('_config.json') ? /[/\\]node(\.exe)?$/ : /^node$/);
  expect(words.join()).not.toMatch(/[|&<>^%"]/);
  const relay = words.map((argument) => argument.replace('${workspaceFolder}', dir));
  expect(
    (await (await home.connect(dir, { relay })).call('clojure_read_forms', { filePath: 'deps.edn' })).isError,
  ).toBe(false);
});

test("the relay's home reaches it through clients that pass on few variables, beside the user's own", async () => {
  const dir = project({
    'user/config.toml': '[mcp_servers.backseat-driver]\nenv_vars = ["MINE"]\n',
    'user/Claude/claude_desktop_config.json': '{"mcpServers": {"backseat-driver": {"env": {"MINE": "1"}}}}',
  });
  const home = freshHome({ APPDATA: join(dir, 'user'), CODEX_HOME: join(dir, 'user') });
  for (const client of ['codex', 'claude-desktop']) await home.cli(['setup', client], { cwd: dir });
  expect(parseToml(contents(dir, 'user/config.toml')).mcp_servers['backseat-driver'].env_vars).toEqual([
    'MINE',
    'CALVA_BD_HOME',
    'JAVA_HOME',
  ]);
  const { mcpServers } = JSON.parse(contents(dir, 'user/Claude/claude_desktop_config.json'));
  expect(mcpServers['backseat-driver'].env).toEqual({ MINE: '1', CALVA_BD_HOME: home.dir });
});

test.skipIf(process.platform === 'win32')(
  'a broken file is left alone, and a link out of the project is not followed',
  async () => {
    const [home, dir, outside] = [freshHome(), project({ '.mcp.json': '{\n"a": }' }), write(scratch(), { keep: '' })];
    expect(await home.cli(['setup', 'claude-code'], { cwd: dir })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('line 2'),
    });
    expect(contents(dir, '.mcp.json')).toBe('{\n"a": }');
    symlinkSync(outside, join(dir, '.cursor'));
    expect((await home.cli(['setup', 'cursor'], { cwd: dir })).stderr).toContain('through a link');
    expect(readdirSync(outside)).toEqual(['keep']);
  },
);
