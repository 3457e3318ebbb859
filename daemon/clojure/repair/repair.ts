/** Mends the closing brackets of text that does not read, or refuses. docs/repair.md explains how it decides. */
import { Lines } from '../syntax/lines';
import { type Form, read, type ReadError, type Span } from '../syntax/reader';
import { applySplices, type Splice } from '../syntax/splice';
import { aritiesIn } from './arities';
import { type Choice, choiceFor, MAX_CANDIDATES, type Weighing } from './candidates';
import { Habits } from './habits';
import { type Piece, piecesOf } from './pieces';
import { brokenRegions, type Region } from './regions';
import { Shapes } from './shapes';

export interface Evidence {
  /** The form or file that the text replaces. */
  old?: string;
  /** What a patch wrote. A repair anywhere else is never sure. */
  within?: Span[];
  habits?: Habits;
  /** Whether the result goes into a file, and so has to be surer than one that is only shown. */
  forWriting?: boolean;
}

/** The line and column are those of the input, from 1. */
export interface BracketChange {
  line: number;
  column: number;
  removed?: string;
  added?: string;
}

export interface Repaired {
  text: string;
  splices: Splice[];
  changes: BracketChange[];
  /** The lines that it changes, as they would be, such as `3: (f (g a) b)`. */
  shows: string;
}

export interface Unrepaired {
  error: ReadError;
  /** Why none of the candidates is sure. */
  doubt?: string;
  candidates: Repaired[];
}

export type Repair =
  { outcome: 'reads' } | ({ outcome: 'repaired' } & Repaired) | ({ outcome: 'refused' } & Unrepaired);

/** The most characters of broken forms that one call searches, as it holds the event loop meanwhile. */
const MAX_REPAIR_SIZE = 128_000;
const SHOWN_LINES = 6;
const SHOWN_WIDTH = 160;

function show(repaired: string, changes: BracketChange[]): string {
  const lines = new Lines(repaired);
  const changed = [...new Map(changes.map(({ line, column }) => [line, column]))];
  const shown = changed.slice(0, SHOWN_LINES).map(([line, column]) => {
    const whole = lines.text(line);
    const from = Math.max(0, Math.min(column - SHOWN_WIDTH / 2, whole.length - SHOWN_WIDTH));
    const [before, after] = [whole.slice(0, from).trim() && '…', whole.length > from + SHOWN_WIDTH ? '…' : ''];
    return `${line}: ${before}${whole.slice(from, from + SHOWN_WIDTH).trim()}${after}`;
  });
  if (changed.length > SHOWN_LINES) shown.push(`… and ${changed.length - SHOWN_LINES} more`);
  return shown.join('\n');
}

function describe(broken: string, splices: Splice[]): Repaired {
  const lines = new Lines(broken);
  const changes = splices.map(({ start, end, text: added }) => ({
    ...lines.position(start),
    ...(end > start && { removed: broken.slice(start, end) }),
    ...(added && { added }),
  }));
  const text = applySplices(broken, splices);
  return { text, splices, changes, shows: show(text, changes) };
}

/** The forms of `old` that `text` does not have as they were, so that a large file costs no more than its change. */
function replacedPieces(old: string, text: string, forms: Form[]): Weighing['oldPieces'] {
  const intact = new Set(old ? forms.flatMap(({ start, end, error }) => (error ? [] : text.slice(start, end))) : []);
  const replaced = read(old).forms.filter(({ start, end, error }) => !error && !intact.has(old.slice(start, end)));
  const isSmall = replaced.reduce((size, { start, end }) => size + end - start, 0) <= 2 * MAX_REPAIR_SIZE;
  const byTabWidth: Piece[][] = [];
  return (tabWidth) =>
    (byTabWidth[tabWidth] ??= isSmall ? replaced.flatMap((form) => piecesOf(old, form, tabWidth)) : []);
}

function choose(text: string, region: Region, weighing: Weighing): Choice {
  const choice = choiceFor(text, region, weighing);
  const mayGoOn = choice.candidates[0]?.misshapen && region.paragraphEnd > region.end;
  return mayGoOn ? choiceFor(text, { start: region.start, end: region.paragraphEnd }, weighing) : choice;
}

/** The cheapest ways to take one candidate from each choice. */
function combine(choices: Choice[]): Splice[][] {
  let best = [{ cost: 0, splices: [] as Splice[] }];
  for (const { candidates } of choices) {
    best = best
      .flatMap((sum) =>
        candidates.map(({ cost, splices }) => ({ cost: sum.cost + cost, splices: sum.splices.concat(splices) })),
      )
      .sort((a, b) => a.cost - b.cost)
      .slice(0, MAX_CANDIDATES);
  }
  return best.map(({ splices }) => splices);
}

export function repair(text: string, evidence: Evidence = {}): Repair {
  const { forms, errors } = read(text);
  const [firstError] = errors;
  if (!firstError) return { outcome: 'reads' };
  const refuse = (error: ReadError): Repair => ({ outcome: 'refused', error, candidates: [] });
  const beyondBrackets = errors.find(({ cause }) => cause === 'string' || cause === 'depth' || cause === 'syntax');
  if (beyondBrackets) return refuse(beyondBrackets);

  const regions = brokenRegions(text, forms);
  if (regions.reduce((size, { start, end }) => size + end - start, 0) > MAX_REPAIR_SIZE) {
    return refuse({ ...firstError, message: `${firstError.message} (too large to repair: over 128,000 characters)` });
  }

  const { old = '', within, habits = new Habits(), forWriting = false } = evidence;
  const shapes = new Shapes(aritiesIn(text, habits.surroundings));
  const weighing = { habits, shapes, within, forWriting, oldPieces: replacedPieces(old, text, forms) };
  const choices: Choice[] = [];
  for (const region of regions) {
    const choice = choose(text, region, weighing);
    if (choice.candidates.every(({ misshapen }) => misshapen)) return refuse(region.error);
    choices.push(choice);
  }

  const candidates = combine(choices)
    .map((splices) => describe(text, splices))
    .filter((repaired) => read(repaired.text).errors.length === 0);
  if (!candidates[0]) return refuse(firstError);
  const unsure = choices.findIndex(({ doubt }) => doubt);
  if (unsure < 0) return { outcome: 'repaired', ...candidates[0] };
  return { outcome: 'refused', error: regions[unsure]!.error, doubt: choices[unsure]!.doubt, candidates };
}
