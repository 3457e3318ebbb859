import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { mend, report } from '../../clojure/repair/mend';
import { read } from '../../clojure/syntax/reader';
import { evaluateForms, valueFields } from '../../repl/jobs/evaluate';
import { supervise } from '../../repl/jobs/supervise';
import { aimAtSession, count, defineTool, jobInput, namespaceName } from '../tool';
import { sessionFor } from './session-for';

function requireReadable(code: string): void {
  const mended = mend(code, 'The code was not run: it');
  if (mended.changes.length > 0) {
    throw new Failure(
      'The code was not run: its brackets do not balance.',
      'If this repair is what you meant, send it as the code.',
      report(mended, 'balanced-code'),
    );
  }
  if (read(code).forms.every(({ discarded }) => discarded)) throw new Failure('The code has no form.', 'Send one.');
}

export const evaluateCode = defineTool({
  name: 'clojure_evaluate_code',
  title: 'Evaluate Clojure code',
  referenceName: 'clojure-eval',
  description:
    'Evaluate Clojure or ClojureScript in the live REPL, to see what code does instead of guessing. ' +
    'Stops at the first error. Image data URLs come back as images.',
  effect: 'runs',
  input: z.object({
    code: z.string(),
    namespace: namespaceName.optional().describe('Loaded if need be. Default: your current one'),
    replSessionKey: jobInput.replSessionKey.describe('Only if several sessions fit'),
    who: jobInput.who.describe('Your name, if several agents share this client'),
    description: z.string().optional().describe('Shown to the user'),
    timeoutMs: jobInput.timeoutMs.describe('Default 30000; then it is interrupted, or reported as running'),
    background: jobInput.background.describe('Answer at once; the result goes to the output log'),
    stdin: z.string().optional(),
    maxLength: count.optional().describe('Items printed per collection. Default 25; 0 is all'),
    maxDepth: count.optional().describe('Default 7; 0 is all'),
    maxImages: count.optional().describe('Default 10'),
    targetRuntimeId: z.int().min(1).optional().describe('A shadow-cljs runtime'),
  }),
  maxImages: ({ maxImages = 10 }) => maxImages,
  whenCut: 'Evaluate for a smaller part, or read the output in clojure_repl_output_log.',
  aim: aimAtSession,
  returns:
    '`status` (`ok`, `error`, `interrupted` or `running`), `result` (the last value, printed), `ns`, `stdout`, `stderr`, ' +
    '`session-key`, `error`, `other-whos-since-last`, `notes`. Code that does not read is not run; its repair is in `balanced-code`.',
  async run(input, call) {
    const { code, namespace, description, stdin } = input;
    requireReadable(code);
    const session = await sessionFor(call, input.replSessionKey, namespace);
    if (input.targetRuntimeId !== undefined) session.repl.requireRuntimeTargeting();
    const caller = session.repl.state.caller(call.actor);
    return supervise(call, session, input, {
      code: { text: code, ns: namespace ?? caller.ns, description },
      async work(job) {
        if (job.dialect.lacks && !job.caller.ns) job.notes.push(job.dialect.lacks);
        const ns = namespace ?? job.currentNamespace;
        const outcome = await evaluateForms(job, { code, ns, description, stdin });
        if (!namespace) job.currentNamespace = outcome.ns ?? ns;
        return valueFields(job, outcome);
      },
    });
  },
});
