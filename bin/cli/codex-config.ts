// Codex keeps its servers in TOML. No TOML library writes comments back, so the entry's lines are edited as text.
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'smol-toml';
import { type ServerEntry, serverNameIn } from '../../protocol/client/client-config';
import { withoutBom } from '../../protocol/platform/files';

type Config = { mcp_servers?: Record<string, { env_vars?: unknown[] }> };

/** Codex keeps all but a few variables from its servers. */
const VARIABLES = ['CALVA_BD_HOME', 'JAVA_HOME'];

// Through JSON, as the parser's tables have no prototype.
const read = (text: string): Config => JSON.parse(JSON.stringify(parse(withoutBom(text)))) as Config;

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`;
const VALUE = String.raw`${STRING}|\[(?:${STRING}|#.*\n|[\s,])*\]`;

export function withTomlServer(text: string, server: ServerEntry): string {
  const config = read(text);
  const name = serverNameIn(config.mcp_servers);
  const entry = { ...server, env_vars: [...new Set([...(config.mcp_servers?.[name]?.env_vars ?? []), ...VARIABLES])] };
  const wanted = {
    ...config,
    mcp_servers: { ...config.mcp_servers, [name]: { ...config.mcp_servers?.[name], ...entry } },
  };
  if (isDeepStrictEqual(config, wanted)) return text;
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const header = new RegExp(String.raw`^\uFEFF?[ \t]*\[mcp_servers\."?${name}"?\].*`, 'm');
  const withTable = header.test(text) ? text : `${text}${text && eol}[mcp_servers.${name}]${eol}`;
  const found = header.exec(withTable)!;
  const start = found.index + found[0].length;
  const end = start + withTable.slice(start).search(/^[ \t]*\[\[?[\w"']|$(?![^])/m);
  let table = withTable.slice(start, end);
  for (const [key, value] of Object.entries(entry).reverse()) {
    const [line, present] = [
      `${key} = ${JSON.stringify(value)}`,
      new RegExp(String.raw`^[ \t]*${key}\s*=\s*(?:${VALUE})`, 'm'),
    ];
    table = present.test(table) ? table.replace(present, () => line) : eol + line + table;
  }
  const updated = withTable.slice(0, start) + table + withTable.slice(end);
  if (!isDeepStrictEqual(read(updated), wanted))
    throw new Error('its servers are not laid out as [mcp_servers.NAME] tables');
  return updated;
}
