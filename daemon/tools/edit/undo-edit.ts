import { z } from 'zod';
import { defineTool, who } from '../tool';

export const undoEdit = defineTool({
  name: 'clojure_undo_edit',
  title: 'Undo an edit',
  referenceName: 'clojure-undo-edit',
  description: 'Undo an edit, rename or move in the files, unless they changed since. Does not reload.',
  effect: 'edits',
  anyFolder: true,
  input: z.object({ editId: z.string().optional().describe('Default: your last edit'), who }),
  returns: '`summary` and `files: [{file, saved, removed}]`.',
  async run({ editId }, { edits, project }) {
    const { id, files } = await edits.undo(editId);
    return {
      summary: `Edit ${id} is undone`,
      files: files.map(({ path, saved, removed }) => ({
        file: project.display(path),
        saved,
        removed: removed || undefined,
      })),
    };
  },
});
