// An agent edits the same few files again and again, so their last outlines are kept for a while.
import type { OutlinedText } from '../clojure/edit/address';
import { outlining } from '../clojure/syntax/outline';
import type { Steps } from '../clojure/syntax/steps';
import { Recent } from '../support/recent';

/** Work on one form, and on all forms at once, cannot be paused. Within these bounds it takes some 20 ms. */
export const MAX_FORM = 250_000;
const MAX_FORMS = 30_000;

const kept = new Recent<{ text: string; outline: () => OutlinedText }>(4_000_000);

/** The outline is worked out by `settleOutline`, or when it is next asked for. */
export function keepOutline(path: string, text: string, outline: () => OutlinedText): void {
  kept.set(path, { text, outline }, text.length);
}

export function settleOutline(path: string): OutlinedText | undefined {
  const source = kept.get(path)?.outline();
  if (source) keep(path, source);
  return source;
}

/** By itself, as the function that made it holds on to the outline before it. */
const keep = (path: string, source: OutlinedText): void =>
  kept.set(path, { text: source.text, outline: () => source }, source.text.length);

/** Undefined for a text with so many forms, or so large a one, that work on it would hold up other calls. */
export function* outlineOf(path: string, text: string): Steps<OutlinedText | undefined> {
  if (kept.get(path)?.text === text) return settleOutline(path);
  const source = { text, ...(yield* outlining(text)) };
  const { entries, errors } = source;
  // A broken text is read again as a whole.
  const longest =
    errors.length > 0 ? text.length : entries.reduce((most, { start, end }) => Math.max(most, end - start), 0);
  if (entries.length > MAX_FORMS || longest > MAX_FORM) return undefined;
  keep(path, source);
  yield;
  return source;
}
