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

/**
 * JavaScript that loads an installed bundle on any user's machine. It has no character that `cmd /C` acts on, such as
 * `|` or `&`, as Volta starts Node through that.
 */
export const loaderOf = (bundle: string): string =>
  `require(require('path').resolve(process.env.CALVA_BD_HOME?process.env.CALVA_BD_HOME:require('os').homedir()+'/${DEFAULT_HOME}','${bundle}'))`;

/** Holds no user name, version or port, so it can be committed. The script's name fills `argv[1]` under `-e`. */
export const portableEntry = (...args: string[]): ServerEntry => ({
  command: 'node',
  args: ['-e', loaderOf(RELAY_BUNDLE), RELAY_BUNDLE, ...args],
});

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Each value that is not a table, with the keys that lead to it. */
const leavesOf = (value: unknown, keys: string[] = []): [string[], unknown][] =>
  isTable(value) ? Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...keys, key])) : [[keys, value]];

type Table = Record<string, unknown>;
type SetValue = (keys: (string | number)[], value: unknown, first?: boolean) => void;

/** Lets `change` set values in JSON that has a table under `section`, and keeps its comments and layout. */
export function editJson(
  original: string,
  section: string,
  change: (table: Table, set: SetValue, config: Table) => void,
): string {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  let text = original.trim() ? original.slice(bom.length) : '{}\n';
  const errors: ParseError[] = [];
  const config: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
  }
  const table = isTable(config) ? (config[section] ?? {}) : undefined;
  if (!isTable(table)) throw new Error(`"${section}" is not an object in an object`);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  const set: SetValue = (keys, value, first = true) => {
    // Inserting first leaves a comment at the end of the last entry's line with that entry.
    const options = { formattingOptions, getInsertionIndex: () => (first ? 0 : -1) };
    text = applyEdits(text, modify(text, keys, value, options));
  };
  change(table, set, config as Table);
  return bom + text;
}

/** Sets the entry's values and keeps all else, the user's own keys in the entry too. */
export const withJsonServer = (original: string, entry: object, section = 'mcpServers'): string =>
  editJson(original, section, (servers, set) => {
    const name = serverNameIn(servers);
    for (const [i, [keys, value]] of leavesOf(entry).entries()) {
      const present = keys.reduce((table, key) => (isTable(table) ? table[key] : undefined), servers[name]);
      if (!isDeepStrictEqual(present, value)) set([section, name, ...keys], value, i === 0);
    }
  });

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
