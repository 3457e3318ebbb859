import { z } from 'zod';
import { displayPath, resolveFile } from '../../project/access';
import { defineTool, who } from '../tool';

export const undoEdit = defineTool({
  name: 'clojure_undo_edit',
  title: 'Undo an edit',
  referenceName: 'clojure-undo-edit',
  description: 'Undo an edit or batch in the files, not in the REPL. Refuses if a file has changed since.',
  effect: 'edits',
  anyFolder: true,
  input: z.object({ editId: z.string().optional().describe('Default: your last edit'), who }),
  returns: '`summary` and `files: [{file, saved, removed}]`.',
  async run({ editId }, { runtime, scope, lane }) {
    const record = runtime.journal.find(lane, editId);
    for (const { path } of record.files) resolveFile(scope, path);
    const written = await runtime.journal.undo(record, runtime.windowsByFocus());
    return {
      summary: `Edit ${record.id} is undone`,
      files: record.files.map(({ path, created }, i) => ({
        file: displayPath(scope.folder, path),
        saved: written[i]!.saved,
        removed: created || undefined,
      })),
    };
  },
});
