// Babashka. Up to 1.13, its server keeps `*1` and a thread for each connection, and has no `interrupt` or `stdin`.
import { randomUUID } from 'node:crypto';
import type { Outcome } from '../nrepl/evaluation';
import source from '../runtime/babashka.clj?raw';
import { type Answer, QUERY_MARK, readMarked, toEdn } from '../runtime/data';
import { PRINT, RUNTIME, runtimeNamespace } from '../runtime/namespaces';
import type { Dialect, Wire } from './dialect';
import { lastStart, PRINT_NOTHING, printingWithin } from './printing';

const EVALUATOR = runtimeNamespace(source, [PRINT]);

/** As a load, since that leaves `*1` alone. */
function sendOwn(wire: Wire, expression: string, ns: string, needsSession?: boolean): Promise<Outcome> {
  const code = `#_${QUERY_MARK} ${expression}`;
  const options = { op: 'load-file', file: code, 'file-path': 'NO_SOURCE_PATH', 'file-name': 'NO_SOURCE_FILE' };
  return wire.send({ code, ns, options, own: true, needsSession, needsCopy: true });
}

export const BABASHKA: Dialect = {
  name: 'bb',
  key: 'bb',
  platform: 'bb',
  extensions: ['.bb', '.clj', '.cljc'],
  defaultNamespace: 'user',
  isCompiled: false,
  separatesBy: 'connection',
  isInterruptible: false,
  delaysReplies: true,
  keepsHalfLoaded: true,

  runtime: {
    async install(wire, namespace) {
      await sendOwn(wire, `${namespace.source}\n"${QUERY_MARK}"`, 'user');
    },

    async ask(wire, { expression, needsSession }) {
      return readMarked<Answer>(
        (await sendOwn(wire, `(answer (fn [] ${expression}))`, RUNTIME.name, needsSession)).value,
      );
    },
  },

  async evaluate(wire, { code, ns, file, description, input, own }) {
    if (own) {
      const expression = `(calva-bd.babashka/load-text ${toEdn({ text: code, ns, file, limits: wire.limits })})`;
      return { value: await wire.query<string>({ expression }, [EVALUATOR]) };
    }
    await wire.install(EVALUATOR);
    const id = randomUUID();
    const wrapped = `(calva-bd.babashka/evaluate ${toEdn({ id, input, limits: wire.limits })} '${code}\n)`;
    const options = { ...(wire.showsResults ? printingWithin(wire.limits) : PRINT_NOTHING), file };
    const outcome = await wire.send({ code: wrapped, written: code, ns, description, options });
    const expression = `(calva-bd.babashka/take-result ${toEdn(id)})`;
    return { ...outcome, value: await wire.query<string>({ expression }) };
  },

  load: (wire, { name, text }) => BABASHKA.evaluate(wire, { code: text, ns: 'user', file: name, own: true }),

  requiring: (ns) => `(clojure.core/require '${ns} :reload)`,
  reportStart: (stderr) => lastStart(/^(?:(?:[\w$]+\.)+[\w$]+)?: /gm, stderr),
};
