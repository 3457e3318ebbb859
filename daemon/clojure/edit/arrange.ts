/** Each change is laid out alone. This makes them fit together. */
import { Failure } from '../../../protocol/failure';
import type { Splice } from '../syntax/splice';
import type { OutlinedText } from './address';
import type { Change } from './change';
import { endsInComment, inEndingsOf, lineEndAt, lineStartAt } from './code-text';

/** Orders the changes, refuses those that collide, and lets neighbours share the whitespace between them. */
export function arranged(changes: Change[], refuse: (index: number, failure: Failure) => void): Change[] {
  const sorted = changes.toSorted(
    (a, b) =>
      a.claim.start - b.claim.start ||
      a.claim.end - b.claim.end ||
      a.anchor - b.anchor ||
      a.indexes[0]! - b.indexes[0]!,
  );
  const fitting: Change[] = [];
  for (const change of sorted) {
    const previous = fitting.at(-1);
    if (previous && change.claim.start < previous.claim.end) {
      const overlap = `Edits ${previous.indexes[0]} and ${change.indexes[0]} touch the same form.`;
      refuse(change.indexes[0]!, new Failure(overlap, 'Merge them into one edit.'));
      continue;
    }
    const start = Math.max(change.start, previous?.end ?? 0);
    fitting.push({ ...change, start, end: Math.max(start, change.end) });
  }
  return fitting;
}

/** Ends the line after a comment that would otherwise come to stand before code. */
export function withCommentsEnded({ text }: OutlinedText, changes: Change[]): Change[] {
  const isFollowed = (i: number): boolean => {
    for (let at = i; at < changes.length; at++) {
      const next = changes[at + 1];
      const following = /[\S\n]/.exec(text.slice(changes[at]!.end, next?.start)) ?? /[\S\n]/.exec(next?.text ?? '');
      if (following) return following[0] !== '\n' && following[0] !== ';';
    }
    return false;
  };
  return changes.map((change, i) =>
    endsInComment(change.text) && isFollowed(i)
      ? { ...change, text: change.text + inEndingsOf(text, change.end, '\n') }
      : change,
  );
}

/** The last few characters of the text once the splices are made. */
export function endingAfter({ text }: OutlinedText, splices: Splice[], length: number): string {
  let [ending, kept] = ['', text.length];
  for (let i = splices.length - 1; i >= -1 && ending.length < length; i--) {
    const { start = 0, end = 0, text: added = '' } = splices[i] ?? {};
    ending = added.slice(-length) + text.slice(Math.max(end, kept - length), kept) + ending;
    kept = start;
  }
  return ending.slice(-length);
}

/** The splice without the whole lines at its start and end that it leaves as they are. */
export function narrowed<Some extends Splice>(source: Pick<OutlinedText, 'text'>, splice: Some): Some {
  const [old, { text }] = [source.text.slice(splice.start, splice.end), splice];
  const most = Math.min(old.length, text.length);
  let same = 0;
  while (same < most && old[same] === text[same]) same++;
  const head = lineStartAt(old, same);
  same = 0;
  while (same < most - head && old[old.length - 1 - same] === text[text.length - 1 - same]) same++;
  const tail = Math.min(old.length - lineEndAt(old, old.length - same), same);
  const splitsLineEnding = old[old.length - tail - 1] === '\r';
  const kept = splitsLineEnding ? 0 : tail;
  return { ...splice, start: splice.start + head, end: splice.end - kept, text: text.slice(head, text.length - kept) };
}

/** One splice that turns `before` into `after`, from the first line that differs to the last. */
export const spliceBetween = (before: string, after: string): Splice =>
  narrowed({ text: before }, { start: 0, end: before.length, text: after });
