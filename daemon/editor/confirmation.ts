// What the user reads before allowing a call. Chat renders it as Markdown, and elsewhere a dialog shows it as plain
// text, with nothing between blocks. A model wrote the input, so all of it stays inside one code fence.
const NO_BREAK_SPACE = '\u00a0';

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The rest is shown as a comment, which nothing that could run must look like. */
const isCode = (value: unknown): value is string => typeof value === 'string' && /[\n([{]/.test(value);

/** Short values first, each on a line. Then code under its name, and each item of a list, such as an edit. */
function paragraphsOf(input: unknown): string[] {
  if (!isRecord(input)) return [JSON.stringify(input ?? null)];
  const facts: string[] = [];
  const code: string[] = [];
  const items: string[][] = [];
  for (const [name, value] of Object.entries(input)) {
    if (isCode(value)) code.push(`;; ${name}:\n${value}`);
    else if (Array.isArray(value) && value.some(isRecord)) items.push(value.flatMap(paragraphsOf));
    else facts.push(`;; ${name}: ${value && typeof value === 'string' ? value : JSON.stringify(value)}`);
  }
  return [[...facts, ...code].join('\n'), ...items.flat()].filter(Boolean);
}

export function describeCall(input: unknown): string {
  const text = paragraphsOf(input).join('\n\n') || ';; With no options';
  // The dialog drops ordinary spaces at the start of a line.
  const indented = text.replace(/^ +/gm, (spaces) => NO_BREAK_SPACE.repeat(spaces.length));
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const ticks = '`'.repeat(longestRun + 1);
  return `${ticks}clojure\n${indented}\n${ticks}`;
}
