export const SETTINGS_SECTION = 'calva-backseat-driver';
export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];
/** The longest delay that a Node timer holds. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

interface Spec<T> {
  type: 'boolean' | 'integer' | 'string' | 'array';
  default: T;
  description: string;
  scope: 'resource' | 'machine';
  minimum?: number;
  maximum?: number;
  enum?: readonly string[];
  items?: { type: 'string' };
}

const flag = (value: boolean, description: string): Spec<boolean> => ({
  type: 'boolean',
  default: value,
  description,
  scope: 'resource',
});

const integer = (value: number, minimum: number, maximum: number, description: string): Spec<number> => ({
  type: 'integer',
  default: value,
  minimum,
  maximum,
  description,
  scope: 'resource',
});

const additionalRoots: Spec<string[]> = {
  type: 'array',
  items: { type: 'string' },
  default: [],
  description: 'More folders, as absolute paths, that tools may read and edit. Only user settings count.',
  scope: 'machine',
};

const logLevel: Spec<LogLevel> = {
  type: 'string',
  enum: LOG_LEVELS,
  default: 'info',
  description: "How much the daemon logs. The most verbose of all served folders' levels applies.",
  scope: 'resource',
};

/** The manifest's configuration and docs/settings.md are generated from this table. */
export const SETTINGS = {
  enableMcpReplEvaluation: flag(true, 'Let agents run code. Off at any level turns it off, for every kind of client.'),
  mcpSocketServerPort: integer(1664, 0, 65535, "The MCP server's port. With 0, or when it is busy, a free one."),
  autoStartMCPServer: flag(false, 'Start the MCP server when the window opens, not only when a client asks for it.'),
  'editor.fuzzyLineTargetingPadding': integer(2, 0, 1000, "How many lines an edit's line number may be off by."),
  'editor.lineContextResponsePadding': integer(10, 0, 1000, 'How many lines to show on each side of a missed target.'),
  'editor.additionalRoots': additionalRoots,
  'evaluation.maxLength': integer(25, 0, 1e9, 'How many items of a collection a result shows. 0 is no limit.'),
  'evaluation.maxDepth': integer(7, 0, 1e9, 'How many levels of nesting a result shows. 0 is no limit.'),
  'evaluation.timeoutMs': integer(30_000, 1, MAX_TIMEOUT_MS, 'The deadline of an evaluation, load or test run.'),
  autoRegisterCursorMcp: flag(true, 'In Cursor, register the MCP server when the window opens.'),
  autoRegisterEcaMcp: flag(true, 'With ECA installed, add the MCP server to `.eca/config.json`.'),
  provideBdSkill: flag(true, 'Offer agents the skill for REPL work.'),
  provideEditSkill: flag(true, 'Offer agents the skill for editing Clojure files.'),
  logLevel,
};

export type SettingName = keyof typeof SETTINGS;
export type Settings = { [Name in SettingName]: (typeof SETTINGS)[Name]['default'] };
const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

function fits(spec: Spec<unknown>, value: unknown): boolean {
  switch (spec.type) {
    case 'boolean':
      return typeof value === 'boolean';
    case 'integer':
      return Number.isInteger(value) && Number(value) >= spec.minimum! && Number(value) <= spec.maximum!;
    case 'string':
      return spec.enum!.includes(value as string);
    case 'array':
      return Array.isArray(value) && value.every((item) => typeof item === 'string');
  }
}

/** The valid values among those that `lookUp` finds. */
export function collectSettings(lookUp: (name: SettingName) => unknown): Partial<Settings> {
  const found = SETTING_NAMES.map((name) => [name, lookUp(name)] as const);
  const settings: Partial<Settings> = Object.fromEntries(found.filter(([name, value]) => fits(SETTINGS[name], value)));
  // Someone who wrote "false" or 0 meant to turn it off.
  if ((lookUp('enableMcpReplEvaluation') ?? true) !== true) settings.enableMcpReplEvaluation = false;
  return settings;
}

export const DEFAULT_SETTINGS = collectSettings((name) => SETTINGS[name].default) as Settings;
