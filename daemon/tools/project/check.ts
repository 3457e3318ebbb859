import { z } from 'zod';
import { findingsIn } from '../../project/check';
import { count, defineTool, plural } from '../tool';
import { indexOf } from './indexed';

/** With their messages, these fit a reply. */
const PAGE_LENGTH = 15_000;

export const check = defineTool({
  name: 'clojure_check',
  title: 'Check Clojure code',
  referenceName: 'clojure-check',
  description:
    'Find what would not compile or would throw when called: unresolved names, wrong arity, private vars, ' +
    'circular requires. Needs no REPL. Edits already report what they add.',
  effect: 'reads',
  input: z.object({
    paths: z.array(z.string()).optional().describe('Files or folders. Default all'),
    offset: count.optional(),
  }),
  aim: ({ paths }) => ({ path: paths?.[0] }),
  returns:
    '`summary`, `findings: [{file, line, column, kind, message}]`, and `next-offset` when there are more. ' +
    'Findings do not make it a failure.',
  async run({ paths, offset = 0 }, call) {
    const { project } = call;
    const { files, unread, all } = await findingsIn(project, await indexOf(call), paths, (message) =>
      call.progress(message),
    );
    let length = 0;
    const findings = all
      .slice(offset, offset + PAGE_LENGTH)
      .map(({ path, line, column, kind, message }) => ({ file: project.display(path), line, column, kind, message }))
      .filter((finding, i) => (length += JSON.stringify(finding).length) < PAGE_LENGTH || i === 0);
    const next = offset + findings.length;
    return {
      summary: `${all.length === 0 ? 'No findings' : plural(all.length, 'finding')} in ${plural(files, 'file')}`,
      findings,
      'not-checked': unread,
      'next-offset': next < all.length ? next : undefined,
    };
  },
});
