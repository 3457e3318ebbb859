/** Says what a patch's oldText came close to, or where else it occurs. */
import { Failure } from '../../../protocol/failure';
import type { Span } from '../syntax/reader';
import { describe, entryBefore, outermost, type OutlinedText, textOf } from './address';
import { countNewlines, squeeze } from './code-text';

const MAX_SHOWN = 10;
const MAX_SHOWN_LINES = 40;
const MAX_LINE = 300;
const MAX_SEARCHED = 1_000_000;
/** The share of oldText that a near match has. */
const NEAR = 0.4;

function numbered({ text, lines }: OutlinedText, line: number, at = 0): string {
  const start = Math.max(lines.start(line), at - MAX_LINE / 2);
  const end = Math.min(lines.end(line), start + MAX_LINE);
  return `${line} | ${start > lines.start(line) ? '…' : ''}${text.slice(start, end)}${end < lines.end(line) ? '…' : ''}`;
}

function trigramsOf(line: string): string[] {
  const text = squeeze(line);
  return Array.from({ length: Math.max(0, text.length - 2) }, (_, i) => text.slice(i, i + 3));
}

/** The run of lines that has the most of `oldText` and the least else. */
function nearestLines(source: OutlinedText, span: Span, oldText: string): number[] {
  const wanted = oldText.trim().split('\n').flatMap(trigramsOf);
  const known = new Set(wanted);
  const first = source.lines.lineAt(span.start);
  const rows = textOf(source, span)
    .split('\n')
    .map((line) => {
      const trigrams = trigramsOf(line);
      const hits = new Set(trigrams.filter((trigram) => known.has(trigram))).size;
      return hits - (trigrams.length - hits) / 100;
    });
  const height = Math.min(countNewlines(oldText.trim()) + 1, rows.length);
  let [score, best, bestStart] = [0, NEAR * known.size, -1];
  rows.forEach((row, i) => {
    score += row - (rows[i - height] ?? 0);
    if (i >= height - 1 && score > best) [best, bestStart] = [score, i - height + 1];
  });
  return bestStart < 0
    ? []
    : Array.from({ length: Math.min(height, MAX_SHOWN_LINES) }, (_, i) => first + bestStart + i);
}

/** `where` names `span`, in which oldText does not occur. */
export function notFound(source: OutlinedText, span: Span, where: string, oldText: string): Failure {
  const message = `oldText does not occur in ${where}.`;
  const elsewhere = source.text.indexOf(oldText);
  const holder = elsewhere < 0 ? undefined : entryBefore(source, elsewhere + 1);
  const isHeld = holder && outermost(holder).end > elsewhere;
  const place = isHeld ? `in ${describe(source, outermost(holder))}` : `at line ${source.lines.lineAt(elsewhere)}`;
  const lines = span.end - span.start > MAX_SEARCHED ? [] : nearestLines(source, span, oldText);
  const remedies = [
    lines.length > 0
      ? 'Copy it exactly from nearest, indentation included.'
      : 'Read the present text, and copy it exactly.',
    elsewhere >= 0 ? `It does occur ${place}.` : '',
  ];
  const nearest = lines.map((line) => numbered(source, line)).join('\n') || undefined;
  return new Failure(message, remedies.join(' ').trim(), { nearest });
}

export function foundSeveral(source: OutlinedText, starts: number[], where: string): Failure {
  return new Failure(
    `oldText occurs more than once in ${where}: ${starts.length} times.`,
    'Include more of the text around it, or set all.',
    { occurrences: starts.slice(0, MAX_SHOWN).map((at) => numbered(source, source.lines.lineAt(at), at)) },
  );
}
