// An agent edits the same few files again and again, so their last outlines are kept for a while.
import type { Source } from '../clojure/edit/address';
import { outlining } from '../clojure/syntax/outline';
import type { Steps } from '../clojure/syntax/steps';
import { Recent } from '../support/recent';

/** Work on one form, and on all forms at once, cannot be paused. Within these bounds it takes some 20 ms. */
export const MAX_FORM = 250_000;
const MAX_FORMS = 30_000;

const kept = new Recent<{ text: string; outline: () => Source }>(4_000_000);

/** The outline is worked out once the reply has left. */
export function keepOutline(path: string, text: string, outline: () => Source): void {
  let source: Source | undefined;
  const once = (): Source => (source ??= outline());
  kept.set(path, { text, outline: once }, text.length);
  setImmediate(() => {
    if (kept.get(path)?.outline === once) keep(path, once());
  });
}

/** By itself, as the function that made it holds on to the outline before it. */
const keep = (path: string, source: Source): void =>
  kept.set(path, { text: source.text, outline: () => source }, source.text.length);

/** Undefined for a text with so many forms, or so large a one, that work on it would hold up other calls. */
export function* outlineOf(path: string, text: string): Steps<Source | undefined> {
  const known = kept.get(path);
  if (known?.text === text) return known.outline();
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
