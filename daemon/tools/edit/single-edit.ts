// The two tools that are a batch of one edit.
import { z } from 'zod';
import { BatchFailure } from '../../edit/batch';
import { aimAtFile, defineTool, type Tool } from '../tool';
import { applyEdits } from './edit-files';

const singleEdit = (type: 'replace' | 'insert', description: string): Tool =>
  defineTool({
    name: `${type}_top_level_form`,
    title: `${type === 'replace' ? 'Replace' : 'Insert'} a top-level form`,
    referenceName: `${type}-top-level-form`,
    description,
    effect: 'edits',
    input: z.object({
      filePath: z.string(),
      line: z.int().min(1).describe("The form's first line"),
      targetLineText: z.string().describe("That line's text"),
      newForm: z.string(),
    }),
    aim: aimAtFile,
    whenCut: 'clojure_read_forms shows the file.',
    returns: 'As `clojure_edit_files`. A miss has `error`, `remedy` and `file-context` at the top level.',
    async run(input, call) {
      try {
        return await applyEdits(call, { edits: [{ type, ...input }], options: {}, picked: new Map() });
      } catch (error) {
        if (error instanceof BatchFailure) return { ...error.badEdits[0], index: undefined };
        throw error;
      }
    },
  });

export const replaceForm = singleEdit(
  'replace',
  'Replace one Clojure form, or with an empty newForm delete it. clojure_edit_files does more.',
);
export const insertForm = singleEdit('insert', 'Insert a Clojure form before another. clojure_edit_files does more.');
