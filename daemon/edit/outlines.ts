// An agent edits the same few files again and again, so their last outlines are kept for a while.
import { type Source, sourceOf } from '../clojure/edit/address';

const MAX_FILES = 16;
const MAX_LENGTH = 4_000_000;
const KEPT_MS = 5 * 60_000;

interface Kept {
  text: string;
  outline: () => Source;
}

/** By path, the least recently used first. */
const kept = new Map<string, Kept>();
let expiry: NodeJS.Timeout | undefined;

/** `outline` is called at most once, and only if the text is asked for again. */
export function keepOutline(path: string, text: string, outline: () => Source): void {
  kept.delete(path);
  kept.set(path, { text, outline });
  let length = 0;
  for (const [i, [other, one]] of [...kept].reverse().entries()) {
    length += one.text.length;
    if (i >= MAX_FILES || length > MAX_LENGTH) kept.delete(other);
  }
  expiry = expiry?.refresh() ?? setTimeout(() => kept.clear(), KEPT_MS).unref();
}

export function outlineOf(path: string, text: string): Source {
  const known = kept.get(path);
  const source = known?.text === text ? known.outline() : sourceOf(text);
  keepOutline(path, text, () => source);
  return source;
}
