// Shows hits as rows under their files' paths, a page at a time.
import { entryBefore, type OutlinedText } from '../../clojure/edit/address';
import { squeeze } from '../../clojure/edit/code-text';
import { type Entry, outlining } from '../../clojure/syntax/outline';
import type { Slices } from '../../support/slices';
import type { Hit } from './hits';
import type { Searched } from './reach';

export interface FileHits {
  file: Searched;
  hits: Hit[];
}

/** A heading and what it counts. */
export interface Section {
  heading: string;
  files: FileHits[];
  /** Hits that come before and after `files`, and were only counted. */
  skipped?: { before: number; after: number };
}

export interface PageOptions {
  /** How many hits earlier pages have shown. */
  offset: number;
  context: number;
  maxLength: number;
  display: (path: string) => string;
}

const MAX_ROW = 160;
const MAX_FORM_NAME = 60;

const sources = new WeakMap<Searched, OutlinedText>();

async function sourceOf(file: Searched, slices: Slices): Promise<OutlinedText> {
  if (!sources.has(file)) sources.set(file, { text: file.text, ...(await slices.run(outlining(file.text))) });
  return sources.get(file)!;
}

/** The innermost form around the offset that has a name, or else the top-level one. */
function formAround(source: OutlinedText, offset: number): Entry | undefined {
  let entry = entryBefore(source, offset + 1);
  while (entry && (entry.end <= offset || (entry.name === undefined && entry.parent))) entry = entry.parent;
  return entry;
}

function formName(source: OutlinedText, { offset, kind }: Hit): string {
  const form = kind === 'definition' ? undefined : formAround(source, offset);
  if (!form?.head) return '';
  // As in `(defmethod area :circle`, where the row would only repeat itself.
  const isItsName =
    form.name !== undefined && source.text.indexOf(form.name, form.bodyStart + form.head.length) === offset;
  const opensForm = source.lines.lineAt(offset) === form.line && (form.name === undefined || kind === 'text');
  if (isItsName || opensForm) return '';
  const name = form.head === 'ns' ? 'ns' : [form.name ?? form.head, form.dispatch].filter(Boolean).join(' ');
  return `${squeeze(name).slice(0, MAX_FORM_NAME)}: `;
}

/** A long line is cut to the part around `offset`. */
function lineText({ text, lines }: OutlinedText, line: number, offset = lines.start(line)): string {
  const [lineStart, lineEnd] = [lines.start(line), lines.end(line)];
  if (lineEnd - lineStart <= MAX_ROW) return text.slice(lineStart, lineEnd).trimEnd();
  const start = Math.max(lineStart, Math.min(offset - MAX_ROW / 4, lineEnd - MAX_ROW));
  const end = start + MAX_ROW;
  const part = text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  return `${text.slice(lineStart, start).trim() && '…'}${part}${end < lineEnd ? '…' : ''}`;
}

/** Drops the closers at a line's end that belong to the lines above. */
function withoutOuterClosers(line: string): string {
  const surplus = line.replace(/[^)\]}]/g, '').length - line.replace(/[^([{]/g, '').length;
  const trailing = line.length - line.replace(/[)\]}]+$/, '').length;
  return surplus > 0 ? line.slice(0, line.length - Math.min(surplus, trailing)) : line;
}

function hitRow(source: OutlinedText, line: number, hits: Hit[], keepsLayout: boolean): string {
  const hit = hits.find(({ kind }) => kind === 'definition') ?? hits[0]!;
  const whole = lineText(source, line, hit.offset);
  const text = keepsLayout ? whole : hit.kind === 'text' ? whole.trim() : withoutOuterClosers(whole.trim());
  const mark = hits.every(({ kind }) => kind === 'unsure') ? ' ;; unsure' : '';
  return `${line} ${formName(source, hit)}${text}${mark}`;
}

/** For each line with hits: how many, and its row among the lines of context that no other row has. */
function* rowsOf(source: OutlinedText, hits: Hit[], context: number): Generator<{ count: number; text: string }> {
  const lineOf = (i: number): number => (hits[i] ? source.lines.lineAt(hits[i].offset) : Infinity);
  const lastLine = source.lines.lineAt(source.text.length - 1);
  const around = (from: number, to: number): string[] =>
    Array.from({ length: Math.max(0, to - from + 1) }, (_, i) =>
      `${from + i}- ${lineText(source, from + i)}`.trimEnd(),
    );
  for (let first = 0, shownTo = 0; first < hits.length;) {
    const line = lineOf(first);
    let next = first + 1;
    while (lineOf(next) === line) next++;
    const before = around(Math.max(shownTo + 1, line - context), line - 1);
    shownTo = Math.min(line + context, lineOf(next) - 1, lastLine);
    const row = hitRow(source, line, hits.slice(first, next), context > 0);
    yield { count: next - first, text: [...before, row, ...around(line + 1, shownTo)].join('\n') };
    first = next;
  }
}

export const moreFollows = (left: number, offset: number): string =>
  `;; ${left} more: repeat the call with offset ${offset}.`;

export async function pageOfHits(sections: Section[], options: PageOptions, slices: Slices): Promise<string> {
  const { offset, context, maxLength, display } = options;
  const countOf = ({ files, skipped }: Section): number =>
    files.reduce((sum, { hits }) => sum + hits.length, skipped ? skipped.before + skipped.after : 0);
  const total = sections.reduce((sum, section) => sum + countOf(section), 0);
  let [page, passed] = ['', 0];
  for (const section of sections) {
    let pending = `${section.heading}\n`;
    if (total === 0) return section.heading;
    passed += section.skipped?.before ?? 0;
    for (const { file, hits } of section.files) {
      const wanted = hits.slice(Math.max(0, offset - passed));
      passed += hits.length - wanted.length;
      if (wanted.length === 0) continue;
      pending += `${display(file.path)}\n`;
      for (const { count, text } of rowsOf(await sourceOf(file, slices), wanted, context)) {
        if (page && page.length + pending.length + text.length > maxLength)
          return page + moreFollows(total - passed, passed);
        page += `${pending}${text}\n`;
        [pending, passed] = ['', passed + count];
      }
    }
  }
  return page.trimEnd() || `;; There are only ${total}, so offset ${offset} is past the end.`;
}
