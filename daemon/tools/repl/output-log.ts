import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { OUTPUT_CATEGORIES, type OutputEntry } from '../../../protocol/messages/daemon';
import { queryLog } from '../../output/datalog';
import { withoutImages } from '../images';
import { MAX_REPLY_LENGTH } from '../reply';
import { count, defineTool, Verbatim } from '../tool';

const DEFAULT_LIMIT = 50;

const shown = ({ replSessionKey, shadowBuild, shadowRuntimeId, ...entry }: OutputEntry): object => ({
  ...entry,
  'repl-session-key': replSessionKey,
  'shadow-build': shadowBuild,
  'shadow-runtime-id': shadowRuntimeId,
});

export const outputLog = defineTool({
  name: 'clojure_repl_output_log',
  title: 'Read REPL output',
  referenceName: 'calva-output',
  description:
    "The newest of anyone's REPL code and output, also late output. Pass a reply's last-line as sinceLine to read on.",
  effect: 'reads',
  input: z.object({
    sinceLine: count.optional(),
    who: z.string().optional().describe('ui is the user'),
    category: z.enum(OUTPUT_CATEGORIES).optional(),
    contains: z.string().optional(),
    limit: z.int().min(1).optional(),
    query: z
      .string()
      .optional()
      .describe('Instead of filters: Datalog over :output/line, text, category, who, ns, timestamp, repl-session-key'),
    inputs: z
      // Any value is taken, but some model providers refuse a list whose items do not have exactly one type.
      .array(z.unknown().meta({ type: 'string' }))
      .optional()
      .describe('For :in; write numbers in the query'),
    maxImages: count.optional().describe('Default 0'),
  }),
  keepsEmpty: ['inputs'],
  maxImages: ({ maxImages = 0 }) => maxImages,
  whenCut: 'Ask for fewer entries; `calva-bd output` prints long ones whole.',
  returns:
    `With filters, up to \`limit\` (default ${DEFAULT_LIMIT}): ` +
    '`entries: [{line, category, text, who, timestamp, …}]` oldest first, `last-line`, `dropped` (entries ' +
    "after `sinceLine` that have left the ring) and `more`. With `query`: the query's result.",
  async run({ query, inputs = [], ...filter }, { output }) {
    if (query !== undefined) {
      const unused = (['sinceLine', 'who', 'category', 'contains', 'limit'] as const).find((name) => filter[name]);
      if (unused) throw new Failure(`${unused} does not apply to a query.`, 'Make it a clause.');
      const { result, total } = await queryLog(output, query, inputs);
      const isPartial = Array.isArray(result) && total !== undefined && total > result.length;
      return new Verbatim(isPartial ? { result, total } : (result ?? null));
    }
    const page = output.read({
      ...filter,
      limit: filter.limit ?? DEFAULT_LIMIT,
      maxLength: MAX_REPLY_LENGTH - 1000,
      sizeOf: (entry) =>
        JSON.stringify(shown({ ...entry, text: withoutImages(entry.text).slice(0, MAX_REPLY_LENGTH) })).length + 1,
    });
    const { entries, lastLine, dropped, more } = page;
    return new Verbatim({ entries: entries.map(shown), 'last-line': lastLine, dropped, more: more || undefined });
  },
});
