import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { isVarName } from '../../clojure/syntax/literal';
import { supervise } from '../../repl/jobs/supervise';
import { runTests as run } from '../../repl/testing/run-tests';
import { aimAtSession, defineTool, jobInput, namespaceName } from '../tool';

export const runTests = defineTool({
  name: 'clojure_run_tests',
  title: 'Run Clojure tests',
  referenceName: 'clojure-run-tests',
  description:
    "Run clojure.test or cljs.test tests in the REPL: all of the project's, or those named. " +
    'First reloads the test namespaces and the changed files that they require.',
  effect: 'runs',
  input: z.object({
    namespaces: z.array(namespaceName).optional(),
    vars: z
      .array(z.string().refine(isVarName, 'is not of the form my.ns/my-test'))
      .optional()
      .describe('Like my.ns/my-test'),
    ...jobInput,
  }),
  whenCut: 'Run fewer tests to see the rest.',
  aim: aimAtSession,
  returns:
    '`summary: {test, pass, fail, error}`, `failures: [{var, file, line, expected, actual, message}]`, `reloaded`, and the ' +
    'fields of an evaluation. Failing tests do not set `isError`.',
  async run(input, call) {
    const { namespaces = [], vars = [] } = input;
    if (namespaces.length > 0 && vars.length > 0)
      throw new Failure('Both namespaces and vars are given.', 'Give one of them.');
    const session = await call.repls.choose(input.replSessionKey);
    return supervise(call, session, input, {
      title: `Running tests: ${[...namespaces, ...vars].join(' ') || 'all'}`,
      work: (job) => run(call.project, session, job, { namespaces, vars }),
    });
  },
});
