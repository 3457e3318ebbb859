/** Turns a reading's new runs of closers into the smallest changes to the text. */
import type { Splice } from '../syntax/splice';
import type { RunEdit } from './search';

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function sharedEnd(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.at(-1 - length) === b.at(-1 - length)) length++;
  return length;
}

function runSplices({ run, closers, endsComment }: RunEdit): Splice[] {
  const { closers: written, offsets } = run;
  // Where equal closers leave a choice, change the last. A closer on a line of its own is deliberate, though, when
  // closers are missing before it or it ends a comment block.
  const hasGaps = written !== '' && offsets.at(-1)! >= run.start + written.length;
  const keepsEnd = hasGaps && (closers.length > written.length || endsComment);
  const room = Math.min(written.length, closers.length);
  const tailFirst = keepsEnd ? sharedEnd(written, closers) : 0;
  const head = Math.min(sharedStart(written, closers), room - tailFirst);
  const tail = Math.min(sharedEnd(written, closers), room - head);
  const removed = written.slice(head, written.length - tail);
  const added = closers.slice(head, closers.length - tail);
  if (!removed) {
    const start = head === 0 ? run.start : offsets[head - 1]! + 1;
    return [{ start, end: start, text: added }];
  }

  const splices: Splice[] = [];
  for (let index = 0; index < removed.length; index++) {
    const start = offsets[head + index]!;
    const text = added.slice(index, index === removed.length - 1 ? undefined : index + 1);
    const previous = splices.at(-1);
    if (previous?.end === start) {
      previous.end++;
      previous.text += text;
    } else if (text !== removed[index]) splices.push({ start, end: start + 1, text });
  }
  return splices;
}

export function splicesOf(lastEdit: RunEdit | undefined): Splice[] {
  const edits: RunEdit[] = [];
  for (let edit = lastEdit; edit; edit = edit.previous) edits.push(edit);
  return edits.reverse().flatMap(runSplices);
}
