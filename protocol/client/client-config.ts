// Adding the server to an MCP client's JSON configuration; `calva-bd setup` and the extension share it.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify, parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { Failure } from '../failure';
import { readIfPresent, writeAtomically } from '../platform/files';
import { DEFAULT_HOME } from '../platform/paths';
import { RELAY_BUNDLE } from './bundles';

export const SERVER_NAME = 'backseat-driver';
/** The original extension has used both names; an entry under either is updated in place. */
export const serverNameIn = (servers: object | undefined): string =>
  servers && `calva-${SERVER_NAME}` in servers ? `calva-${SERVER_NAME}` : SERVER_NAME;

export interface ServerEntry {
  command: string;
  args: string[];
}

const LOAD_RELAY = `require(require('path').resolve(process.env.CALVA_BD_HOME||require('os').homedir()+'/${DEFAULT_HOME}','${RELAY_BUNDLE}'))`;

/** Holds no user name, version or port, so it can be committed. The script's name fills `argv[1]` under `-e`. */
export const portableEntry = (...args: string[]): ServerEntry => ({
  command: 'node',
  args: ['-e', LOAD_RELAY, RELAY_BUNDLE, ...args],
});

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function withJsonServer(original: string, entry: ServerEntry): string {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  let text = original.trim() ? original.slice(bom.length) : '{}\n';
  const errors: ParseError[] = [];
  const config: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
  }
  const servers = isTable(config) ? (config.mcpServers ?? {}) : undefined;
  if (!isTable(servers)) throw new Error('"mcpServers" is not an object in an object');
  const name = serverNameIn(servers);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  for (const [field, value] of Object.entries(entry)) {
    const present = servers[name];
    if (isTable(present) && isDeepStrictEqual(present[field], value)) continue;
    // Inserting first leaves a comment at the end of the last entry's line with that entry.
    const options = { formattingOptions, getInsertionIndex: () => (field === 'args' ? -1 : 0) };
    text = applyEdits(text, modify(text, ['mcpServers', name, field], value, options));
  }
  return bom + text;
}

/** Whether the file had to change. */
export function updateConfigFile(path: string, update: (text: string) => string): boolean {
  const original = readIfPresent(path) ?? '';
  let updated: string;
  try {
    if (original.includes('\uFFFD')) throw new Error('it is not UTF-8');
    updated = update(original);
  } catch (error) {
    throw new Failure(`${path} was left as it is: ${(error as Error).message}.`, 'Mend it and try again.');
  }
  if (updated === original) return false;
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, updated);
  return true;
}
