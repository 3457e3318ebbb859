import { extname } from 'node:path';
import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { describeError, read } from '../../clojure/syntax/reader';
import { valueFields } from '../../repl/jobs/evaluate';
import { type JobOptions, type Report, supervise } from '../../repl/jobs/supervise';
import { loadTracked } from '../../repl/testing/test-files';
import { aimAtFile, type Call, defineTool, jobInput } from '../tool';

export async function load(
  call: Call,
  { path, text }: { path: string; text: string },
  options: JobOptions & { replSessionKey?: string },
): Promise<Report> {
  const name = call.project.display(path);
  if (extname(path) === '.edn') throw new Failure(`${name} is data, not code.`, 'Read it with clojure_read_forms.');
  const [error] = read(text).errors;
  if (error)
    throw new Failure(
      `${name} was not loaded: it does not read. ${describeError(text, error)}.`,
      'Mend that form first.',
    );
  const session = await call.repls.choose(options.replSessionKey, path);
  return supervise(call, session, options, {
    title: `Evaluating file: ${name}`,
    work: async (job) => ({ ...valueFields(job, await loadTracked(job, path, text)), ns: undefined }),
  });
}

export const loadFile = defineTool({
  name: 'clojure_load_file',
  title: 'Load a Clojure file',
  referenceName: 'clojure-load-file',
  description: "Load a file into the REPL, with the editor's unsaved changes. Options as in clojure_evaluate_code.",
  effect: 'runs',
  input: z.object({ filePath: z.string(), ...jobInput }),
  whenCut: 'Read the output in clojure_repl_output_log.',
  aim: aimAtFile,
  returns: 'As `clojure_evaluate_code`, with file and line in errors.',
  async run(input, call) {
    return load(call, await call.project.read(input.filePath), input);
  },
});
