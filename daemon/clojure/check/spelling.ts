import { distance } from 'fastest-levenshtein';

const isLetter = (char = ''): boolean => char >= 'a' && char <= 'z';

/**
 * Whether `written` is a slip of the fingers for `name`, rather than a word of its own. A doubled or swapped letter
 * hardly makes another word. One that is added, dropped or changed does in a short name, and a plural is no slip.
 */
export function isSlipOf(written: string, name: string): boolean {
  if (written === name || name.length < 3 || Math.abs(written.length - name.length) > 1) return false;
  let at = 0;
  while (written[at] === name[at]) at++;
  const isLong = name.length >= 5;
  if (written.length > name.length) {
    const isDoubled = written[at] === written[at - 1];
    const fits = isLetter(written[at]) && (isDoubled || (isLong && written !== `${name}s`));
    return fits && written.slice(at + 1) === name.slice(at);
  }
  if (written.length < name.length) {
    return isLong && isLetter(name[at]) && name !== `${written}s` && written.slice(at) === name.slice(at + 1);
  }
  if (written.slice(at + 1) === name.slice(at + 1)) return isLong && isLetter(written[at]) && isLetter(name[at]);
  return written[at] === name[at + 1] && written[at + 1] === name[at] && written.slice(at + 2) === name.slice(at + 2);
}

/** The name that was most likely meant. Of equals, the first. */
export function nearest(written: string, names: Iterable<string>): string | undefined {
  let best: string | undefined;
  let limit = Math.min(Math.floor(written.length / 3), 3) + 1;
  for (const name of names) {
    if (name === written || Math.abs(name.length - written.length) > limit) continue;
    if (isSlipOf(written, name)) return name;
    const apart = distance(written, name);
    if (apart < limit) [best, limit] = [name, apart];
  }
  return best;
}
