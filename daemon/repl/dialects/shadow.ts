// Compiled ClojureScript: a shadow-cljs build, or a Piggieback REPL, which differs only in sending `ex`.
import { readIfPresent } from '../../../protocol/platform/files';
import type { Outcome } from '../nrepl/evaluation';
import { type Answer, QUERY_MARK, readMarked } from '../runtime/data';
import { HISTORY, RUNTIME } from '../runtime/namespaces';
import type { Dialect, EvaluationFailure, Wire } from './dialect';
import { printingWith } from './printing';

const PRINTER = 'nrepl.util.print/pr';
/** Where `*1`, `*2` and `*3` wait while a namespace is installed, form by form. */
const SAVED = 'js/globalThis.calvaBdHistory';
const FIX_IT = 'The code was not run. Fix that, and send it again.';

/** How shadow-cljs begins to say that code was not run, or not to its end. Its value is then `nil`, or there is none. */
const REFUSALS: [start: RegExp, remedy: string][] = [
  [/^------ (WARNING|REPL Error|ERROR)/m, FIX_IT],
  [/^(?:\S+ )?\[line \d+, col \d+\] /m, FIX_IT],
  [/^No available JS runtime/m, "Open the build's page in a browser, or run its script with node."],
  [/^The previously used runtime disappeared/m, 'clojure_list_sessions has the runtimes that are connected.'],
  [/^Timeout while waiting for result/m, 'The runtime may still be running it; if it is stuck, reload or restart it.'],
  [/^The worker for this REPL has exited/m, "Start the build's watch again."],
];

function failureIn({ value, isMadeUp }: Outcome, stderr: string): EvaluationFailure | undefined {
  const message = stderr
    .replace(/^-{20,}$/gm, '')
    .replace(/ -{10,}$/gm, '')
    .trim();
  if (value === ':repl/exception!') return { message, threw: true };
  if (value === ':repl/print-error!')
    return { message, threw: false, remedy: 'The code did run. If its value is large, ask for a part of *1.' };
  const [start, remedy] = REFUSALS.find(([words]) => words.test(stderr)) ?? [];
  if (remedy === FIX_IT) return { message, threw: false, remedy };
  // It says this again for each form.
  if (start)
    return { message: stderr.slice(stderr.search(start)).split('\n')[0]!, threw: false, remedy, isOutage: true };
  // Its compiler has more ways to fail than we know by their words.
  return (value === undefined || isMadeUp) && message ? { message, threw: false } : undefined;
}

/** A page that was reloaded has lost our namespaces, although the compiler still knows them. */
async function sendOwn(wire: Wire, expression: string, needsSession?: boolean): Promise<Answer | undefined> {
  const code = `#_${QUERY_MARK} (when (cljs.core/exists? calva-bd.runtime/answer) ${expression})`;
  const options = printingWith(PRINTER);
  return readMarked<Answer>((await wire.send({ code, ns: RUNTIME.name, options, own: true, needsSession })).value);
}

/** A runtime has one `*1` for all, the user too. Failing to keep it is no reason to fail the work. */
async function keepingHistory<T>(wire: Wire, work: () => Promise<T>): Promise<T> {
  const tell = (name: string): Promise<unknown> =>
    wire.query({ expression: `(calva-bd.history/${name})` }).catch(() => undefined);
  await tell('save!');
  return work().finally(() => tell('restore-saved!'));
}

/** nREPL's printer says nothing of its cuts, so we look for their marks outside strings. */
function cutNote(value: string): string | undefined {
  const isCut = /\.\.\.[)\]}]|[\s([{]#[\s,)\]}]/.test(value.replace(/\\.|"(?:[^"\\]+|\\.)*"/g, '""'));
  return isCut ? '... and # mark cuts; raise maxLength or maxDepth for more.' : undefined;
}

const printing = ({ limits }: Wire): ReturnType<typeof printingWith> =>
  printingWith(PRINTER, { 'print-length': limits.length, 'print-level': limits.level });

export const SHADOW: Dialect = {
  name: 'shadow',
  key: 'cljs',
  platform: 'cljs',
  extensions: ['.cljs', '.cljc'],
  defaultNamespace: 'cljs.user',
  isCompiled: true,
  isInterruptible: false,
  keepsHalfLoaded: false,

  runtime: {
    async install(wire, namespace) {
      if (namespace !== HISTORY) await wire.install(HISTORY);
      const code = `#_${QUERY_MARK} (do (set! ${SAVED} [*1 *2 *3]) "${QUERY_MARK}") ${namespace.source}
        (calva-bd.history/printed-as (pr-str "${QUERY_MARK}") ${SAVED})`;
      await wire.send({ code, ns: 'cljs.user', options: {}, own: true });
    },
    ask: (wire, { expression, needsSession }) =>
      sendOwn(wire, `(calva-bd.runtime/answer (fn [] ${expression}))`, needsSession),
    poll: (wire) => sendOwn(wire, '(calva-bd.runtime/poll)'),
  },

  // The runtime prints the whole value and the JVM cuts that, so the limits reach no code.
  evaluate(wire, { code, ns, file, line, description, own }) {
    const send = (): Promise<Outcome> =>
      wire.send({ code, ns, description, own, options: { ...printing(wire), file, line } });
    return own ? keepingHistory(wire, send) : send();
  },

  // Its `load-file` reads the disk, whatever text it is sent.
  async load(wire, file) {
    if (readIfPresent(file.path) !== file.text) return undefined;
    return keepingHistory(wire, () => wire.load({ ...file, name: file.absoluteName }, printing(wire)));
  },

  requiring: (ns) => `(require '${ns})`,
  reportStart: () => 0,
  cutNote,
  failureIn,
  switchedBy: ({ value }, printed) =>
    value === ':cljs/quit' || printed.includes('You are now in CLJ again') ? 'home' : undefined,
};
