import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { contents, project, scratch, write } from '../support/product';
import { freshHome } from '../support/served';

const JSONC = '{\r\n\t// Mine.\r\n\t"mcpServers": {\r\n\t\t"other": { "command": "x" } // Keep.\r\n\t}\r\n}';
const TOML =
  '# Mine.\nmodel = "m"\n\n[mcp_servers.backseat-driver]\nargs = [\n  "old",\n]\ncwd = "." # Keep.\n\n[mcp_servers.other]\ncommand = "x"\n';

test.each([
  ['claude-code', '.mcp.json', JSONC],
  ['cursor', '.cursor/mcp.json', `\uFEFF${JSONC}`],
  ['eca', '.eca/config.json', JSONC],
  ['claude-desktop', 'user/Claude/claude_desktop_config.json', JSONC],
  ['codex', 'user/config.toml', TOML],
  ['codex', 'user/config.toml', '# Mine.\r\n[mcp_servers.other]\r\ncommand = "x" # Keep.'],
])('setup %s keeps the rest of %s, is idempotent, and works', async (client, name, original) => {
  const dir = project({ [name]: original });
  const home = freshHome({ APPDATA: join(dir, 'user'), CODEX_HOME: join(dir, 'user') });
  expect(await home.cli(['setup', client], { cwd: dir })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('AGENTS.md'),
  });
  const written = contents(dir, name);
  expect(written).toMatch(/Mine\..*(}|"[.x]") (\/\/|#) Keep\./s);
  if (original.includes('\r')) expect(written).not.toMatch(/[^\r]\n/);
  if (!name.startsWith('user')) expect(written).not.toContain(scratch().slice(0, -6));
  expect((await home.cli(['setup', client], { cwd: dir })).stderr).toContain('already has');
  expect(contents(dir, name)).toBe(written);

  const servers: any = client === 'codex' ? parseToml(written).mcp_servers : parseJson(written.trim()).mcpServers;
  expect(servers.other.command).toBe('x');
  const relay = servers['backseat-driver'].args.map((argument) => argument.replace('${workspaceFolder}', dir));
  expect(
    (await (await home.connect(dir, { relay })).call('clojure_read_forms', { filePath: 'deps.edn' })).isError,
  ).toBe(false);
});

test('a broken file is left alone, and a link out of the project is not followed', async () => {
  const [home, dir, outside] = [freshHome(), project({ '.mcp.json': '{\n"a": }' }), write(scratch(), { keep: '' })];
  expect(await home.cli(['setup', 'claude-code'], { cwd: dir })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('line 2'),
  });
  expect(contents(dir, '.mcp.json')).toBe('{\n"a": }');
  symlinkSync(outside, join(dir, '.cursor'));
  expect((await home.cli(['setup', 'cursor'], { cwd: dir })).stderr).toContain('through a link');
  expect(readdirSync(outside)).toEqual(['keep']);
});
