import { extname } from 'node:path';
import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { describeError, read } from '../../clojure/syntax/reader';
import { pathOrFileOf } from '../../project/locations';
import { supervise } from '../../repl/jobs/supervise';
import { loadAllChanged, loadFile as load } from '../../repl/reload/reload';
import { aimAtFile, aimAtSession, defineTool, jobInput } from '../tool';

export const loadFile = defineTool({
  name: 'clojure_load_file',
  title: 'Load a Clojure file',
  referenceName: 'clojure-load-file',
  description: 'Reload a file, or without filePath all changed files. Unchanged forms keep their state.',
  effect: 'runs',
  input: z.object({ filePath: z.string().optional(), ...jobInput }),
  whenCut: 'Read the output in clojure_repl_output_log.',
  aim: ({ filePath, replSessionKey }) => (filePath ? aimAtFile({ filePath }) : aimAtSession({ replSessionKey })),
  returns:
    'As `clojure_evaluate_code`, with file and line in errors. `reloaded` has the other files that were brought in line.',
  async run(input, call) {
    if (input.filePath === undefined) {
      const session = await call.repls.choose(input.replSessionKey);
      return supervise(call, session, input, { title: 'Loading changed files', work: loadAllChanged });
    }
    const { path, text } = await call.project.read(await pathOrFileOf(call.project, input.filePath));
    const name = call.project.display(path);
    if (extname(path) === '.edn') throw new Failure(`${name} is data, not code.`, 'Read it with clojure_read_forms.');
    const [error] = read(text).errors;
    if (error)
      throw new Failure(
        `${name} was not loaded: it does not read. ${describeError(text, error)}.`,
        'Mend that form first.',
      );
    const session = await call.repls.choose(input.replSessionKey, path);
    return supervise(call, session, input, { title: `Evaluating file: ${name}`, work: (job) => load(job, path, text) });
  },
});
