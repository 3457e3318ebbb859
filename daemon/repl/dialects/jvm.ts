// Clojure on a JVM. nREPL lets a message name its own eval function and printer, so the agent's code goes as written.
import { stringLiteral } from '../../clojure/syntax/literal';
import type { Dictionary } from '../nrepl/bencode';
import { type Answer, QUERY_MARK, readMarked, toEdn } from '../runtime/data';
import source from '../runtime/jvm.clj?raw';
import { PRINT, RUNTIME, type RuntimeNamespace, runtimeNamespace } from '../runtime/namespaces';
import type { Dialect, Wire } from './dialect';
import { lastStart, printingWith } from './printing';
import { SHADOW } from './shadow';

const EVALUATOR = runtimeNamespace(source, [PRINT]);

const REPORT = /(Execution|Syntax|Unexpected) error |Error (printing return value|reading eval result) /g;

/** A class file holds no string of over 64 KB. */
const longString = (text: string): string =>
  `(str ${(text.match(/[^]{1,16000}/g) ?? []).map(stringLiteral).join(' ')})`;

/** Its value is the caller's last one, and the REPL shifts `*1` and `*2` back as it takes that. */
export function installing({ name, source: text, digest }: RuntimeNamespace): string {
  const file = `${name.split('.').at(-1)}.cljc`;
  return `#_${QUERY_MARK}
    (let [newest *1]
      (locking #'load-reader
        (when-not (= "${digest}" (:calva-bd/digest (meta (find-ns '${name}))))
          (binding [*warn-on-reflection* false, *unchecked-math* false]
            (Compiler/load (java.io.StringReader. ${longString(text)}) "calva_bd/${file}" "${file}"))
          (alter-meta! (the-ns '${name}) assoc :calva-bd/digest "${digest}")))
      (set! *1 *2)
      (set! *2 *3)
      newest)`;
}

async function evaluatorKeys(wire: Wire): Promise<Dictionary> {
  await wire.install(EVALUATOR);
  return { eval: 'calva-bd.jvm/evaluate', ...printingWith('calva-bd.jvm/print-result', { ...wire.limits }) };
}

export const JVM: Dialect = {
  name: 'clj',
  key: 'clj',
  platform: 'clj',
  extensions: ['.clj', '.cljc'],
  defaultNamespace: 'user',
  isCompiled: false,
  isInterruptible: true,
  namesFilesByClassPath: true,
  delaysReplies: true,
  keepsHalfLoaded: false,

  runtime: {
    async install(wire, namespace) {
      // As a printer, `vector` writes nothing.
      const options = printingWith('clojure.core/vector');
      await wire.send({ code: installing(namespace), ns: 'clojure.core', options, own: true });
    },

    async ask(wire, { expression, needsSession }) {
      await wire.install(EVALUATOR);
      const options = {
        eval: 'calva-bd.jvm/answer',
        'nrepl.middleware.print/print': 'calva-bd.history/print-restoring',
        file: 'NO_SOURCE_PATH',
      };
      const code = `#_${QUERY_MARK} ${expression}`;
      return readMarked<Answer>((await wire.send({ code, ns: RUNTIME.name, options, own: true, needsSession })).value);
    },
  },

  // From nREPL 1.5 a session keeps `*file*`, so code with no file would be blamed on the one loaded last.
  async evaluate(wire, { code, ns, file = 'NO_SOURCE_PATH', line, description, input, own }) {
    const stdin = { 'calva-bd/input-id': input?.id, 'calva-bd/input': input?.text };
    return wire.send({ code, ns, description, own, options: { ...(await evaluatorKeys(wire)), ...stdin, file, line } });
  },

  load: async (wire, file) => wire.load(file, await evaluatorKeys(wire)),

  requiring: (ns) => `(clojure.core/require '${ns} :reload)`,

  reportStart: (stderr) => lastStart(REPORT, stderr),

  // Both shadow-cljs and Piggieback say this as they take a session over.
  switchedBy: (_, printed) => (printed.includes('To quit, type: :cljs/quit') ? SHADOW : undefined),

  confirmStop: (wire, sessionId) =>
    wire.query({ expression: `(calva-bd.jvm/await-interrupted '${toEdn(sessionId)})` }, [EVALUATOR]),
};
