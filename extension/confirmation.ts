// A model wrote the input, so all of it stays inside code fences, where Markdown means nothing.
const CODE_FIELDS = ['code', 'oldText', 'newText', 'newForm', 'content'];

function fence(language: string, text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const ticks = '`'.repeat(longestRun + 1);
  return `${ticks}${language}\n${text}\n${ticks}`;
}

function blocksOf(input: unknown): string[] {
  if (typeof input !== 'object' || input === null) return [fence('text', JSON.stringify(input ?? null))];
  const facts: string[] = [];
  const blocks: string[][] = [];
  for (const [name, value] of Object.entries<unknown>({ ...input })) {
    if (CODE_FIELDS.includes(name) && typeof value === 'string') blocks.push([`${name}:`, fence('clojure', value)]);
    else if (name === 'edits' && Array.isArray(value)) blocks.push(value.flatMap(blocksOf));
    else facts.push(`${name}: ${JSON.stringify(value)}`);
  }
  return [...(facts.length > 0 ? [fence('text', facts.join('\n'))] : []), ...blocks.flat()];
}

/** A tool's whole input as Markdown, with code shown as code. */
export const describeInput = (input: unknown): string => blocksOf(input).join('\n\n');
