// Which forms of a file, and which of their lines, a reader has asked for.
import { analysing } from '../../clojure/analysis/analyse';
import type { Definition } from '../../clojure/analysis/facts';
import { countWhile, entryAcross, entryBefore, firstFrom, type OutlinedText } from '../../clojure/edit/address';
import { formsNamed } from '../../clojure/edit/target';
import { type Entry, isComment } from '../../clojure/syntax/outline';
import type { Slices } from '../../support/slices';
import { inEndingsOf } from './hits';

/** The innermost form that holds the offset: a member of a comment block rather than the block. */
function formAt(source: OutlinedText, offset: number): Entry | undefined {
  let entry = entryBefore(source, offset + 1);
  while (entry && entry.end <= offset) entry = entry.parent;
  return entry;
}

const spellingsOf = ({ kind, namespace, name }: Definition): string[] =>
  kind === 'registration' ? [`:${namespace && `${namespace}/`}${name}`] : [name, `${namespace}/${name}`];

/** The forms of each name. The outline lacks full names, a protocol's methods and a record's constructors. */
export async function formsByName(
  path: string,
  source: OutlinedText,
  names: string[],
  slices: Slices,
): Promise<Map<string, Entry[]>> {
  const found = new Map(names.map((name) => [name, formsNamed(source, name)]));
  const missing = new Set(names.filter((name) => found.get(name)!.length === 0));
  const analyses = missing.size > 0 ? await slices.run(analysing(path, source.text)) : [];
  for (const definition of analyses.flatMap(({ definitions }) => definitions)) {
    for (const name of spellingsOf(definition).filter((spelling) => missing.has(spelling))) {
      found.get(name)!.push(formAt(source, definition.start)!);
    }
  }
  return found;
}

/** The forms that have the text, each with the lines on which it starts there. */
export function formsContaining(source: OutlinedText, text: string): Map<Entry, number[]> {
  const found = new Map<Entry, number[]>();
  const { entries, lines } = source;
  const sought = inEndingsOf(source.text, text);
  for (let at = source.text.indexOf(sought); at >= 0;) {
    const [entry, line] = [formAt(source, at), lines.lineAt(at)];
    if (entry && !found.get(entry)?.push(line)) found.set(entry, [line]);
    // Another match tells nothing new until the line or the form changes.
    const nextForm = entries[countWhile(entries, ({ start }) => start <= at)]?.start ?? Infinity;
    at = source.text.indexOf(sought, Math.min(lines.start(line + 1), entry?.end ?? Infinity, nextForm));
  }
  return found;
}

/** The form that a line number means: the innermost definition on it, or else the form around it. */
export function formOnLine(source: OutlinedText, line: number): Entry | undefined {
  const starting = source.entries.slice(firstFrom(source.entries, line), firstFrom(source.entries, line + 1));
  const across = entryAcross(source, line);
  const isInside = across !== undefined && !isComment(across) && across.kind !== 'conditional';
  return starting.find(({ name }) => name !== undefined) ?? (isInside ? across : (starting[0] ?? across));
}

/** In order, and without those that another one holds. */
export function outermostOf(entries: Entry[]): Entry[] {
  const chosen = new Set(entries);
  const isHeld = ({ parent }: Entry): boolean => parent !== undefined && (chosen.has(parent) || isHeld(parent));
  return [...chosen].filter((entry) => !isHeld(entry)).sort((a, b) => a.start - b.start);
}
