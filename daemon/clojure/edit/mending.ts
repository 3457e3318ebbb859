import { mend } from '../repair/mend';
import type { Mended, NewCode } from './change';

export function mended({ text, what, old, within }: NewCode): Mended {
  const result = mend(text, what, { old, within, forWriting: true });
  return { text: result.text, repairs: result.changes };
}
