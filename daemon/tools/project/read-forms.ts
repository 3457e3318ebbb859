import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { named, type Source, sourceOf, textOf } from '../../clojure/edit/address';
import { formRows, outlineRows, page } from '../../clojure/edit/listing';
import type { Entry } from '../../clojure/syntax/outline';
import { MAX_REPLY_LENGTH } from '../reply';
import { aimAtFile, defineTool, plural } from '../tool';

/** The innermost forms that hold the text: a member of a comment block rather than the block. */
function containing(source: Source, text: string): Entry[] {
  const holders = source.entries.filter((entry) => textOf(source, entry).includes(text));
  const parents = new Set(holders.map(({ parent }) => parent));
  return holders.filter((entry) => !parents.has(entry));
}

export const readForms = defineTool({
  name: 'clojure_read_forms',
  title: 'Read Clojure forms',
  referenceName: 'clojure-read-forms',
  description:
    'Outline a Clojure file, a line per top-level form; or with names or contains, show those forms whole. ' +
    "Cheaper than reading the file, and sees the editor's unsaved changes.",
  effect: 'reads',
  input: z.object({
    filePath: z.string(),
    names: z.array(z.string()).optional(),
    contains: z.string().optional().describe('Show the forms that have this text'),
    fromLine: z.int().min(1).optional().describe('For the next page'),
  }),
  aim: aimAtFile,
  returns: 'Plain text, paged: the outline, or the chosen forms with numbered lines and a `formHash` each.',
  async run({ filePath, names = [], contains, fromLine = 1 }, call) {
    const document = await call.project.read(filePath);
    const source = sourceOf(document.text);
    const file = call.project.display(document.path);
    const lineCount = source.lines.lineAt(source.text.length - 1);
    const facts = [
      plural(lineCount, 'line'),
      document.buffer?.dirty && 'unsaved changes',
      source.errors[0] && 'does not read',
    ];
    const heading = `;; ${file}: ${facts.filter(Boolean).join(', ')}`;
    const room = MAX_REPLY_LENGTH - heading.length - 1500;
    if (names.length === 0 && !contains) return `${heading}\n${page(outlineRows(source, fromLine), room)}`;

    const chosen = new Set([
      ...names.flatMap((name) => named(source, name)),
      ...(contains ? containing(source, contains) : []),
    ]);
    const unknown = names
      .filter((name) => named(source, name).length === 0)
      .join(', ')
      .slice(0, 1000);
    if (chosen.size === 0) {
      const sought = [unknown && `defines ${unknown}`, contains && `contains ${contains}`].filter(Boolean).join(' or ');
      throw new Failure(`No form in ${file} ${sought}.`, 'Leave out names and contains to get the outline.');
    }
    const inOrder = [...chosen].sort((a, b) => a.start - b.start);
    return [heading, unknown && `;; No form defines ${unknown}`, page(formRows(source, inOrder, fromLine), room)]
      .filter(Boolean)
      .join('\n');
  },
});
