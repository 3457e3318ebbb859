// An agent edits the same few files again and again, so their last outlines are kept for a while.
import { type Source, sourceOf } from '../clojure/edit/address';
import { skipTrivia } from '../clojure/syntax/lexer';
import { scanForm } from '../clojure/syntax/scanner';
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

function* isModest(text: string): Generator<void, boolean> {
  if (text.length <= 2 * MAX_FORMS) return true;
  let forms = 0;
  for (let at = skipTrivia(text, 0, text.length); at < text.length;) {
    const { start, end, error } = scanForm(text, at, text.length);
    // At a stray closer, the scan does not advance.
    if (error || end === start) return text.length <= MAX_FORM;
    if (end - start > MAX_FORM || ++forms > MAX_FORMS) return false;
    at = skipTrivia(text, end, text.length);
    if (forms % 100 === 0) yield;
  }
  return true;
}

/** Undefined for a text with so many forms, or so large a one, that work on it would hold up other calls. */
export function* outlineOf(path: string, text: string): Generator<void, Source | undefined> {
  const known = kept.get(path);
  if (known?.text === text) return known.outline();
  if (!(yield* isModest(text))) return undefined;
  const source = sourceOf(text);
  keep(path, source);
  yield;
  return source;
}
