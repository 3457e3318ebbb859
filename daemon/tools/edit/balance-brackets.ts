import { z } from 'zod';
import { mend, report } from '../../clojure/repair/mend';
import { defineTool } from '../tool';

export const balanceBrackets = defineTool({
  name: 'clojure_balance_brackets',
  title: 'Balance brackets',
  referenceName: 'balance-brackets',
  description: 'Repair the brackets of Clojure text. Edits do this themselves.',
  effect: 'reads',
  anyFolder: true,
  input: z.object({ text: z.string() }),
  returns:
    '`note` alone when it reads; `balanced-text` and `changes` when the repair is sure; else a failure with `line`, ' +
    '`column` and `candidates`.',
  run({ text }) {
    const mended = mend(text, 'The text');
    if (mended.changes.length === 0) return { note: 'The text reads as it is.' };
    return {
      ...report(mended, 'balanced-text'),
      note: 'Only brackets were changed. Check that this is what you meant.',
    };
  },
});
