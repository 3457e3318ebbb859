/** Outlines an edited text by reading only around the splices. */
import { Lines } from '../syntax/lines';
import { type Entry, outline } from '../syntax/outline';
import type { Span } from '../syntax/reader';
import { applySplices, type Splice } from '../syntax/splice';
import { countWhile, entryBefore, outermost, type OutlinedText, sourceOf, textOf } from './address';

export interface Reread {
  text: string;
  /** The top-level forms that were read again, as they were and as they are. All others are unchanged. */
  before: Entry[];
  after: Entry[];
  /** The whole outline, which takes time in proportion to the file. */
  source: () => OutlinedText;
}

/** Runs from the end of an untouched top-level form to the end of another, or to the ends of the text. */
interface Region extends Span {
  splices: Splice[];
  closing?: Entry;
}

const topLevel = (entries: Entry[]): Entry[] => entries.filter(({ parent }) => !parent);

function regionsAround(source: OutlinedText, splices: Splice[]): Region[] {
  const { entries } = source;
  const regions: Region[] = [];
  for (const splice of splices) {
    let opening = entryBefore(source, splice.start);
    while (opening && outermost(opening).end >= splice.start) opening = entryBefore(source, outermost(opening).start);
    let next = countWhile(entries, ({ start }) => start <= splice.end);
    const holder = entries[next]?.parent && outermost(entries[next]!);
    if (holder) next = countWhile(entries, ({ start }) => start < holder.end);
    const closing = entries[next];
    const [start, end] = [opening ? outermost(opening).end : 0, closing?.end ?? source.text.length];
    const last = regions.at(-1);
    if (last && start <= last.end) Object.assign(last, { end, closing }).splices.push(splice);
    else regions.push({ start, end, closing, splices: [splice] });
  }
  return regions;
}

function moved(entries: Entry[], by: number, byLines: number): Entry[] {
  if (by === 0 && byLines === 0) return entries;
  const parents = new Map<Entry, Entry>();
  return entries.map((entry, i) => {
    const copy = { ...entry };
    copy.start += by;
    copy.bodyStart += by;
    copy.end += by;
    copy.line += byLines;
    copy.endLine += byLines;
    if (entry.parent) copy.parent = parents.get(entry.parent);
    if (entries[i + 1]?.parent === entry) parents.set(entry, copy);
    return copy;
  });
}

function rereadWhole(source: OutlinedText, text: string): Reread {
  const after = sourceOf(text);
  return { text, before: topLevel(source.entries), after: topLevel(after.entries), source: () => after };
}

export function reread(source: OutlinedText, splices: Splice[]): Reread {
  const { entries, lines } = source;
  const text = applySplices(source.text, splices);
  // Where a broken form ends depends on all that follows it.
  if (source.errors.length > 0) return rereadWhole(source, text);
  const before: Entry[][] = [];
  const after: Entry[][] = [];
  const runs: (() => Entry[])[] = [];
  let [by, byLines, kept] = [0, 0, 0];
  const keepUntil = (end: number, from = kept, shift = by, lineShift = byLines): void =>
    void runs.push(() => moved(entries.slice(from, end), shift, lineShift));
  for (const region of regionsAround(source, splices)) {
    const inside = region.splices.map((one) => ({
      ...one,
      start: one.start - region.start,
      end: one.end - region.start,
    }));
    const part = applySplices(textOf(source, region), inside);
    const outlined = outline(part);
    const last = topLevel(outlined.entries).at(-1);
    const { closing } = region;
    // Once a form is read as it was, so is everything after it.
    const isInStep = !closing || (last?.end === part.length && last.end - last.start === closing.end - closing.start);
    if (outlined.errors.length > 0 || !isInStep) return rereadWhole(source, text);
    const [first, end] = [region.start, region.end].map((at) => countWhile(entries, ({ start }) => start < at));
    const line = lines.lineAt(region.start);
    const fresh = moved(outlined.entries, region.start + by, line - 1 + byLines);
    keepUntil(first!);
    runs.push(() => fresh);
    before.push(topLevel(entries.slice(first, end)));
    after.push(topLevel(fresh));
    kept = end!;
    by += part.length - (region.end - region.start);
    byLines += outlined.lines.count - 1 - (lines.lineAt(region.end) - line);
  }
  keepUntil(entries.length);
  const whole = (): OutlinedText => ({
    text,
    entries: ([] as Entry[]).concat(...runs.map((run) => run())),
    errors: [],
    lines: new Lines(text),
  });
  return { text, before: before.flat(), after: after.flat(), source: whole };
}
