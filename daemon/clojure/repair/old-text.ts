/** Marks on a broken form what the text that it replaces says about the lines that both have. */
import { diffArrays } from 'diff';
import type { Item, Piece, Run } from './pieces';

/** Beyond this many lines that differ, the two have too little in common to be worth comparing. */
const MOST_CHANGED_LINES = 400;

interface Line {
  items: Item[];
  /** The run after each item. An opener that touches its first form has none. */
  runs: (Run | undefined)[];
  /** The line without its closers, blanks and the contents of its strings. */
  key: string;
}

function linesOf(pieces: Piece[]): Line[] {
  const lines: Line[] = [];
  for (const piece of pieces) {
    if (piece.type === 'item' && (piece.startsLine || lines.length === 0)) lines.push({ items: [], runs: [], key: '' });
    const line = lines.at(-1)!;
    if (piece.type === 'run') line.runs[line.items.length - 1] = piece;
    else {
      line.items.push(piece);
      line.runs.push(undefined);
      line.key += `${piece.prefix}${piece.spelling} `;
    }
  }
  return lines;
}

function parentsOf(pieces: Piece[]): Map<Item, Item | undefined> {
  const parents = new Map<Item, Item | undefined>();
  const openers: Item[] = [];
  for (const piece of pieces) {
    if (piece.type === 'run') openers.length -= piece.closers.length;
    else {
      parents.set(piece, openers.at(-1));
      if (piece.closer) openers.push(piece);
    }
  }
  return parents;
}

/** For each of `lines` that the old text has, its index there. */
function align(old: Line[], lines: Line[]): Map<number, number> {
  const keys = (of: Line[]): string[] => of.map(({ key }) => key);
  const kept = new Map<number, number>();
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(keys(old), keys(lines), { maxEditLength: MOST_CHANGED_LINES }) ??
    []) {
    if (!added && !removed) for (let i = 0; i < count; i++) kept.set(to + i, from + i);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return kept;
}

const indentOf = (line: Line | undefined): number => line?.items[0]!.column ?? NaN;

/** Notes the old closers on `line`, unless they differ in several places, which is no slip but a change of mind. */
function markRuns(line: Line, before: Line, endsAlike: boolean): void {
  const closersAt = ({ runs }: Line, i: number): string => runs[i]?.closers ?? '';
  const inside = line.runs.slice(0, -1);
  if (inside.filter((_, i) => closersAt(line, i) !== closersAt(before, i)).length > 1) return;
  for (const [i, run] of (endsAlike ? line.runs : inside).entries()) if (run) run.was = closersAt(before, i);
}

/** Returns whether the old form goes on after the last line of `pieces`, which is then one of its own, as it was. */
export function compareWithOld(pieces: Piece[], oldPieces: Piece[]): boolean {
  const [lines, old] = [linesOf(pieces), linesOf(oldPieces)];
  const kept = align(old, lines);
  const parents = parentsOf(oldPieces);
  const successors = new Map<Item, Item>();
  for (const [to, from] of kept) old[from]!.items.forEach((item, i) => successors.set(item, lines[to]!.items[i]!));
  const placeOf = ({ word, column }: Item): string => `${word} ${column}`;
  const openers = new Set(lines.flatMap(({ items }, i) => (kept.has(i) ? [] : items.map(placeOf))));

  for (const [to, from] of kept) {
    const [line, before] = [lines[to]!, old[from]!];
    const isLast = to === lines.length - 1 && from === old.length - 1;
    const step = indentOf(lines[to + 1]) - indentOf(line);
    markRuns(
      line,
      before,
      isLast || (kept.get(to + 1) === from + 1 && step === indentOf(old[from + 1]) - indentOf(before)),
    );
    for (const [i, item] of line.items.entries()) {
      const former = before.items[i]!;
      const parent = parents.get(former);
      if (!parent) continue;
      const successor = successors.get(parent);
      if (successor) {
        if (!item.startsLine || item.column - successor.column === former.column - parent.column)
          item.wasIn = successor;
      } else if (item.column === former.column && !openers.has(placeOf(parent))) item.wasIn = 'gone';
    }
  }
  const last = kept.get(lines.length - 1) ?? Infinity;
  const next = old[last + 1]?.items[0];
  const endOf = (line: Line | undefined): string | undefined => line?.runs.at(-1)?.closers;
  return next !== undefined && parents.get(next) !== undefined && endOf(old[last]) === endOf(lines.at(-1));
}
