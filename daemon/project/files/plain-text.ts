import { basename } from 'node:path';
import { MB } from '../../../protocol/limits';
import { readIfReadable } from './read';
import { statsOf } from './stamp';

/** Larger files are data or bundles, which nobody keeps in line by hand. */
const MAX_BYTES = MB;

/** A file's text, if it is one that a person writes and an excerpt of it may be shown. A hidden one may hold secrets. */
export function plainText(path: string): string | undefined {
  if (basename(path).startsWith('.') || (statsOf(path)?.size ?? 0) > MAX_BYTES) return undefined;
  const text = readIfReadable(path);
  return text?.includes('\0') ? undefined : text;
}
