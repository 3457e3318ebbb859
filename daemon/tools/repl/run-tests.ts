import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import type { Summary } from '../../../protocol/messages/tests';
import { isVarName } from '../../clojure/syntax/literal';
import { type JobOptions, type Report, supervise } from '../../repl/jobs/supervise';
import type { Session } from '../../repl/routes/repl';
import { runTests as run, type TestSelection } from '../../repl/testing/run-tests';
import { aimAtSession, type Call, defineTool, jobInput, namespaceName } from '../tool';
import { sessionFor } from './session-for';

const MAX_GREEN_OUTPUT = 500;

/** A run that is green leaves long output to the log. */
export async function test(
  call: Call,
  session: Session,
  options: JobOptions,
  selection: TestSelection,
): Promise<Report> {
  const { namespaces = [], vars = [], only = selection.edited && 'affected' } = selection;
  const report = await supervise(call, session, options, {
    title: `Running tests: ${[...namespaces, ...vars].join(' ') || (only ?? 'all')}`,
    work: (job) => run(job, selection),
  });
  const summary = report.summary as Summary | undefined;
  const printed = `${report.stdout as string}${report.stderr as string}`;
  if (report.status !== 'ok') return report;
  if (summary!.fail + summary!.error > 0) return { ...report, status: 'failed' };
  if (printed.length <= MAX_GREEN_OUTPUT) return report;
  const notes = (report.notes as string[]).filter((note) => !note.startsWith('Output was cut'));
  return { ...report, stdout: '', stderr: '', notes: [...notes, 'What they printed is in clojure_repl_output_log.'] };
}

const selectors = z.array(z.string().overwrite((key) => key.replace(/^\^?:/, ''))).optional();

export const runTests = defineTool({
  name: 'clojure_run_tests',
  title: 'Run Clojure tests',
  referenceName: 'clojure-run-tests',
  description:
    'Reload what changed, then run all tests or those named. Gives the verdict of a fresh process, with no restart.',
  effect: 'runs',
  input: z.object({
    namespaces: z.array(namespaceName).optional(),
    vars: z
      .array(z.string().refine(isVarName, 'is not of the form my.ns/my-test'))
      .optional()
      .describe('Like my.ns/my-test'),
    include: selectors.describe('Metadata keys'),
    exclude: selectors,
    only: z.enum(['failed', 'affected']).optional().describe('Since the last run'),
    ...jobInput,
  }),
  whenCut: 'Run fewer tests to see the rest.',
  aim: aimAtSession,
  returns:
    '`summary: {test, pass, fail, error}`, `failures: [{var, file, line, expected, actual, diff, message, count, also}]`, ' +
    '`unlisted`, `reloaded`, and the fields of an evaluation. A file that does not load counts as an error, and is a failure ' +
    'with `error` and `not-run`. At a deadline, `running` names the test. Failing tests give `status: failed`, and do not set `isError`.',
  async run(input, call) {
    if (input.namespaces?.length && input.vars?.length)
      throw new Failure('Both namespaces and vars are given.', 'Give one of them.');
    const namespace = input.namespaces?.[0] ?? input.vars?.[0]?.split('/')[0];
    return test(call, await sessionFor(call, input.replSessionKey, namespace), input, input);
  },
});
