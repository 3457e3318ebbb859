// Checks a call's arguments against its tool's schema.
import { Failure } from '../../protocol/failure';
import type { Tool } from '../tools/tool';

export type Input = Record<string, unknown>;
const MAX_LISTED_ISSUES = 10;
const isRecord = (value: unknown): value is Input =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Some models send null for each option that they leave out. */
function withoutNulls(input: Input): Input {
  const fields = Object.entries(input).filter(([, value]) => value !== null);
  const clean = (item: unknown): unknown => (isRecord(item) ? withoutNulls(item) : item);
  return Object.fromEntries(fields.map(([key, value]) => [key, Array.isArray(value) ? value.map(clean) : value]));
}

export function argumentsOf(sent: unknown): Input {
  const given = sent ?? {};
  if (isRecord(given)) return withoutNulls(given);
  throw new Failure('The arguments are not a JSON object.', 'Send an object of named arguments.');
}

export function parseInput(tool: Tool, input: Input): Input {
  const names = Object.keys(tool.input.shape);
  // A misspelt dryRun must not pass for none. Any tool may be told who calls.
  const unknown = Object.keys(input).filter((name) => name !== 'who' && !names.includes(name));
  const parsed = tool.input.safeParse(input);
  if (parsed.success && unknown.length === 0) return parsed.data;
  const issues = [
    ...unknown.map((name) => `${name} is not an argument`),
    ...(parsed.error?.issues ?? []).map(({ path, message }) =>
      `${path.join('.')}: ${message}`.replace(/: Invalid input: expected \w+, received undefined/, ' is missing'),
    ),
  ];
  throw new Failure(
    `Wrong arguments for ${tool.name}: ${issues.slice(0, MAX_LISTED_ISSUES).join('; ')}.`,
    `It takes ${names.join(', ') || 'no arguments'}.`,
  );
}
