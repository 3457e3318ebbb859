import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { EditorContext } from '../../../protocol/messages/window';
import { defineTool } from '../tool';

export const editorContext = defineTool({
  name: 'clojure_editor_context',
  title: "See the user's editor",
  referenceName: 'clojure-editor-context',
  description:
    'What the user is looking at: the active file, its namespace, the selection, and the forms at the cursor.',
  effect: 'reads',
  anyFolder: true,
  input: z.object({}),
  whenCut: 'clojure_read_forms gives a form whole.',
  returns:
    '`file`, `line`, `namespace`, `ns-form`, `selection`, `current-form`, `enclosing-form` and `top-level-form`.',
  async run(_, { project, editor }) {
    if (!editor) {
      throw new Failure(
        `No editor window has ${project.folder} open.`,
        'Open it in VS Code with the calva-bd extension.',
      );
    }
    const context = await editor.ask(EditorContext, {});
    if (!context)
      throw new Failure('The active editor does not show a Clojure file.', 'Ask the user which file they mean.');
    // An untitled buffer is the window's own, and a jar's source is a dependency.
    if (!/^(untitled|jar):/.test(context.file)) project.resolve(context.file);
    return context;
  },
});
