import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { countWhile, type OutlinedText } from '../../clojure/edit/address';
import { formRows, lineRows, outlineRows, page, type Row } from '../../clojure/edit/listing';
import { outlining } from '../../clojure/syntax/outline';
import { locate, type Location, withoutLine } from '../../project/locations';
import { isDataFile } from '../../project/model/source-file';
import { formOnLine, formsByName, formsContaining, outermostOf } from '../../project/search/choose-forms';
import { Slices } from '../../support/slices';
import { MAX_REPLY_LENGTH } from '../reply';
import { type Call, count, defineTool, plural } from '../tool';
import { indexOf } from './indexed';

/** How much of a long form is shown on either side of a location's line. */
const AROUND_LOCATION = 60;
const MAX_OTHER_FILES = 10;
const MAX_SHOWN_UNASKED = 8000;

const input = z.object({
  filePath: z.string().describe('Or my.ns, my.ns/f or file:line, in dependencies too'),
  names: z.array(z.string()).optional(),
  contains: z.string().optional().describe('Literal text'),
  context: count.optional().describe('Only so many lines around it'),
  fromLine: z.int().min(1).optional(),
  toLine: z.int().min(1).optional(),
});
type Input = z.infer<typeof input>;

function headingOf({ project }: Call, { path, isDirty, others = [] }: Location, source: OutlinedText): string {
  const facts = [
    plural(source.lines.lineAt(source.text.length - 1), 'line'),
    isDirty && 'unsaved changes',
    source.errors[0] && 'does not read',
    !project.has(path) && 'read-only',
    others[0] &&
      `also in ${others
        .slice(0, MAX_OTHER_FILES)
        .map((other) => project.display(other))
        .join(', ')}`,
  ];
  return `;; ${project.display(path)}: ${facts.filter(Boolean).join(', ')}`;
}

/** The forms that `names` and `contains` choose, and a note on the names that no form has. */
async function chosenRows(
  location: Location,
  file: string,
  source: OutlinedText,
  asked: Input,
): Promise<[Iterable<Row>, string]> {
  const { contains, context, fromLine = 1, toLine = Infinity } = asked;
  const byName = await formsByName(location.path, source, asked.names ?? [], new Slices());
  const named = [...byName.values()].flat();
  const holders = contains ? formsContaining(source, contains) : undefined;
  const unknown = [...byName.keys()]
    .filter((name) => byName.get(name)!.length === 0)
    .join(', ')
    .slice(0, 1000);
  const chosen = outermostOf([...named, ...(holders?.keys() ?? [])]);
  if (chosen.length === 0) {
    const sought = [unknown && `defines ${unknown}`, contains && `contains ${contains}`].filter(Boolean).join(' or ');
    throw new Failure(`No form in ${file} ${sought}.`, 'Leave out names and contains to get the outline.');
  }
  const matches = [...(holders?.values() ?? [])].flat().sort((a, b) => a - b);
  const later = (contains?.split('\n').length ?? 1) - 1;
  const isShown = (line: number): boolean =>
    context === undefined ||
    (matches[countWhile(matches, (match) => match + later + context < line)] ?? Infinity) - context <= line ||
    named.some((entry) => entry.line <= line && line <= entry.endLine);
  return [formRows(source, chosen, { fromLine, toLine, isShown }), unknown && `;; No form defines ${unknown}`];
}

function locationRows(source: OutlinedText, line: number, { fromLine, toLine }: Input): Iterable<Row> {
  const form = formOnLine(source, line);
  if (!form) return lineRows(source, fromLine ?? Math.max(1, line - 2), toLine ?? line + 2);
  const isLong = form.endLine - form.line > 2 * AROUND_LOCATION && fromLine === undefined && toLine === undefined;
  if (isLong) return formRows(source, [form], { fromLine: line - AROUND_LOCATION, toLine: line + AROUND_LOCATION });
  return formRows(source, [form], { fromLine: fromLine ?? 1, toLine: toLine ?? Infinity });
}

function unnamedRows({ path, line, endLine }: Location, source: OutlinedText, asked: Input): Iterable<Row> {
  const { fromLine, toLine = endLine } = asked;
  const [first, last] = [fromLine ?? line ?? 1, source.lines.lineAt(source.text.length - 1)];
  if (first > last && (line ?? toLine))
    throw new Failure(`The file has only ${plural(last, 'line')}.`, 'It may have changed.');
  if (line !== undefined && toLine === undefined) return locationRows(source, line, asked);
  if (toLine !== undefined) return lineRows(source, first, toLine);
  // The outline of a deps.edn would be its first line.
  const isOneShortForm = source.entries.length === 1 && source.text.length <= MAX_SHOWN_UNASKED;
  const [entry] = source.entries;
  if (isDataFile(path) && isOneShortForm && !entry!.error)
    return formRows(source, [entry!], { fromLine: first, toLine: last });
  return outlineRows(source, first);
}

export const readForms = defineTool({
  name: 'clojure_read_forms',
  title: 'Read Clojure forms',
  referenceName: 'clojure-read-forms',
  description:
    'Read a Clojure file, unsaved changes included: the forms chosen by names or contains, ' +
    'the lines up to toLine, or else an outline.',
  effect: 'reads',
  input,
  aim: ({ filePath }) => ({ path: withoutLine(filePath) }),
  returns: 'Plain text, paged: the outline, or the chosen forms with numbered lines and a `formHash` each.',
  async run(given, call) {
    if ((given.toLine ?? Infinity) < (given.fromLine ?? 1))
      throw new Failure('toLine is before fromLine.', 'Swap them.');
    if (given.context && !given.contains) throw new Failure('context is for contains.', 'Use fromLine and toLine.');
    const location = await locate(call.project, given.filePath, () => indexOf(call));
    const names = given.names ?? (location.name === undefined ? undefined : [location.name]);
    const source = { text: location.text, ...(await new Slices().run(outlining(location.text))) };
    const heading = headingOf(call, location, source);
    const [rows, note] =
      names?.length || given.contains
        ? await chosenRows(location, call.project.display(location.path), source, { ...given, names })
        : [unnamedRows(location, source, given)];
    return [heading, note, page(rows, MAX_REPLY_LENGTH - heading.length - 1500)].filter(Boolean).join('\n');
  },
});
