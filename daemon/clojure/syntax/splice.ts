/** Changes to a text, as data. */

export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** The splices are in order, and do not overlap. */
export function applySplices(text: string, splices: Splice[]): string {
  let [result, kept] = ['', 0];
  for (const splice of splices) {
    result += text.slice(kept, splice.start) + splice.text;
    kept = splice.end;
  }
  return result + text.slice(kept);
}

/** The splices that take the new text back to `old`. */
export function invert(old: string, splices: Splice[]): Splice[] {
  let shift = 0;
  return splices.map(({ start, end, text }) => {
    const inverse = { start: start + shift, end: start + shift + text.length, text: old.slice(start, end) };
    shift += text.length - (end - start);
    return inverse;
  });
}
