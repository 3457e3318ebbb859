import { distance } from 'fastest-levenshtein';

const MIN_SLIP_LENGTH = 4;

const isTransposed = (a: string, b: string, at: number): boolean =>
  a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2);

/** Whether one letter is added, dropped, changed or swapped. Names that differ in a digit or a sign are often kin. */
export function isSlipOf(written: string, name: string): boolean {
  if (written === name || name.length < MIN_SLIP_LENGTH || Math.abs(written.length - name.length) > 1) return false;
  let at = 0;
  while (written[at] === name[at]) at++;
  const isLetter = (word: string): boolean => /[a-z]/.test(word[at] ?? '');
  if (written.length > name.length) return isLetter(written) && written.slice(at + 1) === name.slice(at);
  if (written.length < name.length) return isLetter(name) && written.slice(at) === name.slice(at + 1);
  const isChanged = isLetter(written) && isLetter(name) && written.slice(at + 1) === name.slice(at + 1);
  return isChanged || isTransposed(written, name, at);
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
