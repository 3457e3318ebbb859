/** The edits that change a part of a form: patch, set and require. Those of one form are made together. */
import { Failure } from '../../../protocol/failure';
import type { Entry } from '../syntax/outline';
import { read, type Span } from '../syntax/reader';
import { applySplices, invert, type Splice } from '../syntax/splice';
import { countWhile, describe, describeAll, entryBefore, outermost, type OutlinedText, textOf } from './address';
import type { Change, Planning } from './change';
import { inEndingsOf, lineEndAt, lineStartAt } from './code-text';
import type { EditOf, Numbered } from './edit';
import { foundSeveral, notFound } from './misses';
import { withLibspec } from './requires';
import { withValueAt } from './set';
import { findForm, findForms, theOne } from './target';
import { findIgnoringTrailingSpace } from './trailing-space';
import { requireOneBranch } from './whole-forms';

const MAX_OCCURRENCES = 10_000;

/** An edit of the text in `site`, which is a form, or for a patch any run of whole forms and comments. */
export interface Part {
  index: number;
  site: Span;
  entry?: Entry;
  /** A patch's place refers to the file as it was. */
  patch?: Splice;
  /** Gives the new text, from a text in which the form is at `start`. */
  rewrite?: (text: string, start: number) => string;
  repairs?: string[];
}

/** Overlapping occurrences count where one alone is wanted. */
function occurrences(source: OutlinedText, span: Span, oldText: string, all: boolean): number[] {
  const text = textOf(source, span);
  const starts: number[] = [];
  for (let at = text.indexOf(oldText); at >= 0; at = text.indexOf(oldText, at + (all ? oldText.length : 1))) {
    if (starts.push(span.start + at) > MAX_OCCURRENCES) {
      throw new Failure('oldText occurs more often than the limit of 10,000 times.', 'Make it longer.');
    }
  }
  return starts;
}

/** The smallest form that holds `span`, or else the top-level forms and comment lines that it reaches into. */
function siteAround(source: OutlinedText, span: Span): Pick<Part, 'site' | 'entry'> {
  let entry = entryBefore(source, span.start + 1);
  const first = entry && outermost(entry);
  while (entry && (entry.end < span.end || (entry.parent && first?.error))) entry = entry.parent;
  if (entry) return { site: entry, entry };
  const ending = entryBefore(source, span.end);
  const last = ending && outermost(ending);
  const next = source.entries[countWhile(source.entries, ({ start }) => start < span.end)]?.start ?? Infinity;
  const lineStart = Math.max(lineStartAt(source.text, span.start), first?.end ?? 0);
  const start = first && first.end > span.start ? first.start : lineStart;
  const end = last && last.end >= span.end ? last.end : Math.min(lineEndAt(source.text, span.end), next);
  return { site: { start, end } };
}

export function patchParts({ source, padding }: Planning, edit: Numbered<EditOf<'patch'>>): Part[] {
  const { index, target, all } = edit;
  const forms = target && findForms(source, target, padding);
  const spans: Span[] = forms ?? [{ start: 0, end: source.text.length }];
  const oldText = inEndingsOf(source.text, spans[0]!.start, edit.oldText);
  const found = spans.map((span) => occurrences(source, span, oldText, all));
  const starts = found.flat();
  const partAt = (place: Span, form?: Entry): Part => {
    const patch = { ...place, text: inEndingsOf(source.text, place.start, edit.newText) };
    return { index, patch, ...(form ? { site: form, entry: form } : siteAround(source, patch)) };
  };
  if (starts.length === 0 && spans.length === 1) {
    const { start } = spans[0]!;
    const near = findIgnoringTrailingSpace(textOf(source, spans[0]!), oldText);
    if (near) return [partAt({ start: start + near.start, end: start + near.end }, forms?.[0])];
  }
  if (starts.length === 0 || (starts.length > 1 && !all)) {
    const where = forms ? describeAll(source, forms) : 'the file';
    if (starts.length > 0) throw foundSeveral(source, starts, where);
    throw notFound(source, { start: spans[0]!.start, end: spans.at(-1)!.end }, where, oldText);
  }
  return found.flatMap((some, i) => some.map((start) => partAt({ start, end: start + oldText.length }, forms?.[i])));
}

function requireSound(source: OutlinedText, entry: Entry): Entry {
  if (!entry.error) return entry;
  throw new Failure(`${describe(source, entry)} does not read.`, 'Mend it first, with a patch or a replace.');
}

function soleLiteral(source: OutlinedText): Entry {
  const forms = source.entries.filter(({ parent, discarded }) => !parent && !discarded);
  const root = forms.find(({ head }) => head === 'defproject') ?? (forms.length === 1 ? forms[0] : undefined);
  if (root && (root.kind !== 'list' || root.head === 'defproject')) return root;
  throw new Failure('The file is neither one EDN value nor a project.clj.', 'Give the name of a def as the target.');
}

export function setPart(planning: Planning, { index, target, path, newForm }: Numbered<EditOf<'set'>>): Part {
  const { source, padding } = planning;
  const entry = requireSound(source, target ? findForm(source, target, padding) : soleLiteral(source));
  const { text: code, repairs } = planning.mend({ text: newForm, what: 'newForm' });
  return { index, site: entry, entry, repairs, rewrite: (text, start) => withValueAt(text, start, path, code) };
}

export function requirePart(planning: Planning, edit: Numbered<EditOf<'require'>>): Part {
  const { source } = planning;
  const forms = source.entries.filter(({ head, name, parent }) => head === 'ns' && name && !parent);
  if (forms.length === 0) throw new Failure('The file has no ns form.', "Insert one, or a (require '[…]) form.");
  const entry = requireSound(source, theOne(source, forms));
  const { text: code, repairs } = planning.mend({ text: edit.code, what: 'code' });
  // A quote, as the REPL's require has it, means nothing here.
  const libspecs = read(code).forms.map(({ start, end }) => code.slice(start, end).replace(/^'/, ''));
  if (libspecs.length === 0) throw new Failure('code has no libspec.', 'Give one such as [clojure.string :as str].');
  const rewrite = (text: string): string => libspecs.reduce((merged, libspec) => withLibspec(merged, libspec), text);
  return { index: edit.index, site: entry, entry, repairs, rewrite };
}

/** The parts that share a site. Patches whose sites overlap share the whole. */
export function groupsOf(parts: Part[]): Part[][] {
  const groups: Part[][] = [];
  let reach = 0;
  for (const part of parts.toSorted((a, b) => a.site.start - b.site.start || a.index - b.index)) {
    const last = groups.at(-1)?.[0];
    const isShared = last?.site === part.site || (last?.patch && part.patch && part.site.start < reach);
    if (isShared) groups.at(-1)!.push(part);
    else groups.push([part]);
    reach = Math.max(reach, part.site.end);
  }
  return groups;
}

/** The patches are made first, and the result is checked as a whole. It yields the index of each edit that comes next. */
export function* changeOf(planning: Planning, group: Part[]): Generator<number, Change> {
  const { source } = planning;
  const { start } = group[0]!.site;
  const site = { start, end: group.reduce((end, part) => Math.max(end, part.site.end), 0) };
  const old = textOf(source, site);
  const patches = group
    .flatMap(({ patch }) => (patch ? [{ ...patch, start: patch.start - start, end: patch.end - start }] : []))
    .sort((a, b) => a.start - b.start);
  if (patches.some((patch, i) => i > 0 && patch.start < patches[i - 1]!.end)) {
    throw new Failure(`Two patches overlap, near line ${source.lines.lineAt(start)}.`, 'Merge them into one.');
  }
  const patched = { text: applySplices(old, patches), what: 'The patched form', old, within: invert(old, patches) };
  const mended = patches.length > 0 ? planning.mend(patched) : { text: old, repairs: [] };
  // A line break before the form tells a rewrite the file's line ending and the form's column.
  const lead = inEndingsOf(source.text, start, `\n${' '.repeat(start - lineStartAt(source.text, start))}`);
  let text = mended.text;
  for (const { index, rewrite } of group) {
    if (!rewrite) continue;
    yield index;
    text = rewrite(lead + text, lead.length).slice(lead.length);
  }
  if (group.every((part) => part.site === group[0]!.site)) requireOneBranch(group[0]!.entry, text);
  const indexes = [...new Set(group.map(({ index }) => index))];
  const repairs = [...mended.repairs, ...group.flatMap((part) => part.repairs ?? [])];
  return { ...site, text, indexes, claim: site, anchor: start, repairs };
}
