import { Failure } from '../../../protocol/failure';
import { mend } from '../repair/mend';
import { Lines } from '../syntax/lines';
import type { Mended, NewCode } from './change';

export function mended({ text, what, within }: NewCode): Mended {
  const result = mend(text, what);
  const lines = new Lines(text);
  const isInPatch = (at: number): boolean =>
    !within || within.some(({ start, end }) => at >= start && /^[)\]}]*$/.test(text.slice(end, at)));
  if (!result.places.every(({ line, column }) => isInPatch(lines.start(line) + column - 1))) {
    throw new Failure('The patch unbalances the form.', 'Give newText as many open and close brackets as oldText has.');
  }
  return { text: result.text, repairs: result.changes };
}
