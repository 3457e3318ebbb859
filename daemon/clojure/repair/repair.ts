/** Mends the closing brackets of text that does not read, or refuses. docs/repair.md explains how it decides. */
import { Char, classAt, lexemeAt, skipTrivia } from '../syntax/lexer';
import { Lines } from '../syntax/lines';
import { read, type Form, type ReadError, type Span } from '../syntax/reader';
import { applySplices } from '../syntax/splice';
import { MARGIN, search } from './search';
import { splicesOf, type Splice } from './splices';
import { stepsOf, type Step } from './steps';

/** The line and column are those of the input, from 1. */
export interface BracketChange {
  line: number;
  column: number;
  removed?: string;
  added?: string;
}

export interface Repaired {
  text: string;
  changes: BracketChange[];
}

export type Repair =
  | { outcome: 'reads' }
  | ({ outcome: 'repaired' } & Repaired)
  | { outcome: 'refused'; error: ReadError; candidates: Repaired[] };

/** The most characters of broken forms that one call searches, as it holds the event loop meanwhile. */
const MAX_REPAIR_SIZE = 128_000;
const MAX_CANDIDATES = 3;
const TAB_WIDTHS = [8, 4, 2];

interface Region extends Span {
  error: ReadError;
  /** Where the forms that follow it without a blank line end. */
  paragraphEnd: number;
}

interface Candidate {
  splices: Splice[];
  cost: number;
  doubtful: boolean;
}

/**
 * The broken forms. Lines in column 0 inside a form make the reader cut it into unclosed parts, and perhaps a part with
 * stray closers, so those are joined again.
 */
function brokenRegions(text: string, forms: Form[]): Region[] {
  const regions: Region[] = [];
  let firstUnclosed = -1;
  let previousEnd = 0;
  for (const { start, end, error } of forms) {
    if (error?.cause === 'stray' && firstUnclosed >= 0) regions.length = firstUnclosed + 1;
    const last = regions.at(-1);
    const sameParagraph = last?.paragraphEnd === previousEnd && !/\n\s*\n/.test(text.slice(previousEnd, start));
    previousEnd = end;
    if (!error) {
      if (sameParagraph) last.paragraphEnd = end;
      continue;
    }
    if (last && firstUnclosed >= 0 && (error.cause === 'stray' || sameParagraph)) last.end = last.paragraphEnd = end;
    else regions.push({ start, end, error, paragraphEnd: end });
    if (error.cause === 'stray') firstUnclosed = -1;
    else if (error.cause === 'unclosed' && firstUnclosed < 0) firstUnclosed = regions.length - 1;
  }
  return regions;
}

/** Whether a string runs straight into a token: the sign of a lost quote, after which code and text have swapped. */
function hasLostQuote(text: string, { start, end }: Span): boolean {
  for (let at = start; at < end;) {
    const lexeme = lexemeAt(text, at, end);
    if (lexeme.end < 0) return true;
    if (lexeme.type === 'string' && lexeme.end < end && classAt(text, lexeme.end) <= Char.Percent) return true;
    at = skipTrivia(text, lexeme.end, end);
  }
  return false;
}

/** How far the first line may have been indented, given that the other lines align with something on it. */
function possibleShifts(steps: Step[]): number[] {
  const items = steps.filter((step) => step.type === 'item');
  let leftmost = Infinity;
  for (const item of items) if (item.startsLine && !item.onFirstLine) leftmost = Math.min(leftmost, item.column);
  const anchors = items.slice(0, 3).flatMap((item) => (item.onFirstLine ? [item.column] : []));
  const shifts = new Set([2, ...anchors].map((anchor) => leftmost - anchor));
  return [...shifts].filter((shift) => shift > 0 && shift < Infinity);
}

/** The best repair of `span`, and those that are as plausible. */
function plausibleRepairs(text: string, span: Span): Candidate[] {
  if (hasLostQuote(text, span)) return [];
  const tabWidths = text.slice(span.start, span.end).includes('\t') ? TAB_WIDTHS : TAB_WIDTHS.slice(0, 1);
  const readings = tabWidths
    .flatMap((tabWidth) => {
      const steps = stepsOf(text, span, tabWidth);
      return search(steps, span.start === 0 ? possibleShifts(steps) : []);
    })
    .sort((a, b) => a.cost - b.cost);

  // A misshapen winner is refused anyway, so a more distant rival is worth showing beside it.
  const margin = readings[0]?.doubtful ? 2 * MARGIN : MARGIN;
  const candidates = new Map<string, Candidate>();
  for (const { cost, doubtful, lastEdit } of readings) {
    if (cost >= readings[0]!.cost + margin || candidates.size === MAX_CANDIDATES) break;
    const splices = splicesOf(lastEdit);
    const key = JSON.stringify(splices);
    if (!candidates.has(key)) candidates.set(key, { splices, cost, doubtful });
  }
  return [...candidates.values()];
}

function describe(text: string, splices: Splice[]): Repaired {
  const lines = new Lines(text);
  const changes = splices.map(({ offset, removed, added }) => ({
    ...lines.position(offset),
    ...(removed && { removed }),
    ...(added && { added }),
  }));
  const spans = splices.map(({ offset, removed, added }) => ({
    start: offset,
    end: offset + removed.length,
    text: added,
  }));
  return { text: applySplices(text, spans), changes };
}

export function repair(text: string): Repair {
  const { forms, errors } = read(text);
  const [firstError] = errors;
  if (!firstError) return { outcome: 'reads' };
  const refuse = (error: ReadError, candidates: Repaired[] = []): Repair => ({ outcome: 'refused', error, candidates });
  const beyondBrackets = errors.find(({ cause }) => cause === 'string' || cause === 'depth' || cause === 'syntax');
  if (beyondBrackets) return refuse(beyondBrackets);

  const regions = brokenRegions(text, forms);
  if (regions.reduce((size, { start, end }) => size + end - start, 0) > MAX_REPAIR_SIZE) {
    return refuse({ ...firstError, message: `${firstError.message} (too large to repair: over 128,000 characters)` });
  }

  const choices: Candidate[][] = [];
  for (const region of regions) {
    let candidates = plausibleRepairs(text, region);
    if (candidates[0]?.doubtful && region.paragraphEnd > region.end) {
      candidates = plausibleRepairs(text, { start: region.start, end: region.paragraphEnd });
    }
    if (candidates.every(({ doubtful }) => doubtful)) return refuse(region.error);
    choices.push(candidates);
  }

  const tied = choices.findIndex((candidates) => candidates.length > 1);
  const repairs = choices[Math.max(tied, 0)]!.map((_, rank) =>
    describe(
      text,
      choices.flatMap((candidates, index) => candidates[index === tied ? rank : 0]!.splices),
    ),
  ).filter((repaired) => read(repaired.text).errors.length === 0);
  if (tied >= 0) return refuse(regions[tied]!.error, repairs);
  return repairs[0] ? { outcome: 'repaired', ...repairs[0] } : refuse(firstError);
}
