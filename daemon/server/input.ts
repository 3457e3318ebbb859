// Checks a call's arguments against its tool's schema, forgiving what models and older prompts send.
import { distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { Failure } from '../../protocol/failure';
import type { Tool } from '../tools/tool';

export type Input = Record<string, unknown>;

const MAX_LISTED = 10;
const MAX_NAME_LENGTH = 60;

const isRecord = (value: unknown): value is Input =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const isEmpty = (value: unknown): boolean =>
  value === '' || (typeof value === 'object' && Object.values(value ?? {}).every((item) => item === ''));

/** Some models send null for each option that they leave out. */
function withoutNulls(input: Input): Input {
  const fields = Object.entries(input).filter(([, value]) => value !== null);
  const clean = (item: unknown): unknown => (isRecord(item) ? withoutNulls(item) : item);
  return Object.fromEntries(fields.map(([key, value]) => [key, Array.isArray(value) ? value.map(clean) : value]));
}

const schemaOf = (tool: Tool, name: string): z.ZodType | undefined =>
  Object.hasOwn(tool.input.shape, name) ? (tool.input.shape[name] as z.ZodType) : undefined;

/** Others send "", [] or 0. A schema that allows 0 gives it a meaning. */
function isLeftOut(tool: Tool, name: string, value: unknown): boolean {
  if ((value !== 0 && !isEmpty(value)) || tool.keepsEmpty?.includes(name)) return false;
  const allows = (sample: unknown): boolean | undefined => schemaOf(tool, name)?.safeParse(sample).success;
  return allows(undefined) !== false && !(value === 0 && allows(0));
}

/** The arguments that the caller meant to give. */
export function argumentsOf(tool: Tool, sent: unknown): Input {
  const given = sent ?? {};
  if (!isRecord(given)) throw new Failure('The arguments are not a JSON object.', 'Send an object of named arguments.');
  return Object.fromEntries(
    Object.entries(withoutNulls(given)).filter(([name, value]) => !isLeftOut(tool, name, value)),
  );
}

/** Whether `written` looks like a try at `name`: dry_run, dryrn, timeout for timeoutMs, ns for namespace. */
function resembles(written: string, name: string): boolean {
  const [a, b] = [written, name].map((text) => text.toLowerCase().replace(/[^a-z]/g, '')) as [string, string];
  const steps = distance(a.slice(0, MAX_NAME_LENGTH), b);
  const isAbbreviation = a.length >= 2 && steps === b.length - a.length;
  return isAbbreviation || (b.length >= 4 && (steps <= 2 || a.includes(b)));
}

/** Why an argument that the tool does not have cannot simply be ignored, if so. */
function objectionTo(extra: string, tool: Tool, input: Input): string | undefined {
  const unused = Object.keys(tool.input.shape).filter((name) => input[name] === undefined || input[name] === false);
  const meant = input[extra] === false ? undefined : unused.find((name) => resembles(extra, name));
  if (meant) return `${extra} is not an argument, but ${meant} is`;
  // Under whatever name, a switch may have been meant to hold back the write.
  const isSwitch = input[extra] === true || input[extra] === 'true';
  return isSwitch && tool.effect === 'edits' ? `${extra} is not an argument` : undefined;
}

export function parseInput(tool: Tool, given: Input): { input: Input; ignored: string[] } {
  // Any tool may be told who calls.
  const extras = Object.keys(given).filter((name) => name !== 'who' && !schemaOf(tool, name));
  const objections = extras.flatMap((extra) => objectionTo(extra, tool, given) ?? []);
  const parsed = tool.input.safeParse(
    Object.fromEntries(Object.entries(given).filter(([name]) => schemaOf(tool, name))),
  );
  if (parsed.success && objections.length === 0) {
    return { input: parsed.data, ignored: extras.slice(0, MAX_LISTED).map((name) => name.slice(0, MAX_NAME_LENGTH)) };
  }
  const issues = [
    ...objections,
    ...(parsed.error?.issues ?? []).map(({ path, message }) =>
      `${path.join('.')}: ${message}`.replace(/: Invalid input: expected \w+, received undefined/, ' is missing'),
    ),
  ];
  throw new Failure(
    `Wrong arguments for ${tool.name}: ${issues.slice(0, MAX_LISTED).join('; ')}.`,
    `It takes ${Object.keys(tool.input.shape).join(', ') || 'no arguments'}.`,
  );
}

/** A tool's result, saying which arguments had no effect. A result that must keep its exact shape is left alone. */
export function mentionIgnored(returned: unknown, ignored: string[]): unknown {
  if (ignored.length === 0) return returned;
  if (typeof returned === 'string') return `${returned.trimEnd()}\n;; Not arguments, so ignored: ${ignored.join(', ')}`;
  return isRecord(returned) && returned.constructor === Object
    ? { ...returned, 'ignored-arguments': ignored }
    : returned;
}
