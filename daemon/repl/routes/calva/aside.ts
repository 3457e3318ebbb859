// Messages for Calva's session that leave it as it was. They answer in a line of output, as Calva shows every value.
import { posix } from 'node:path';
import type { Dictionary } from '../../nrepl/bencode';
import type { Evaluation, SourceText } from '../../nrepl/evaluation';
import { QUERY_MARK } from '../../runtime/data';
import source from './aside.clj?raw';
import greeting from './greeting.cljc?raw';

export const ANSWER_MARK = 'calva-bd.aside ';
const PRINTER = 'nrepl.middleware.print/print';
// As a printer, `vector` writes nothing.
const PRINT_NOTHING = { [PRINTER]: 'clojure.core/vector' };

/** What tells a process from any other: a JVM's nREPL session, or else these two. */
export interface Identity {
  session?: string;
  pid?: number;
  directory?: string;
}

/** Asks for the `Identity`. A JVM also gets aside.clj; `session` is Calva's, when this is sent to another. */
export const greet = (session?: string): Evaluation => ({
  code: `#_${QUERY_MARK} ${greeting}`,
  ns: 'user',
  own: true,
  options: { ...PRINT_NOTHING, 'calva-bd/source': source, 'calva-bd/session': session },
});

/** For a JVM that has been greeted. The answer is an `Outcome`. */
export function aside({ code, ns, options, needsSession }: Evaluation, userNamespace: string): Evaluation {
  const { eval: evaluator, [PRINTER]: printer, ...rest } = options;
  const work: Dictionary = {
    'calva-bd/code': code,
    'calva-bd/ns': ns,
    'calva-bd/eval': evaluator,
    'calva-bd/print': printer,
    'calva-bd/own-error': needsSession ? undefined : 1,
    'calva-bd/user-ns': userNamespace,
  };
  return {
    code: `#_${QUERY_MARK} (calva-bd.aside/run)`,
    ns: 'user',
    own: true,
    options: { ...rest, ...work, ...PRINT_NOTHING },
  };
}

export const loading = ({ name, text }: SourceText, options: Dictionary): Evaluation => ({
  code: text,
  ns: 'user',
  own: true,
  options: { ...options, 'calva-bd/path': name, 'calva-bd/name': posix.basename(name.replaceAll('\\', '/')) },
});
