// nbb: ClojureScript interpreted in Node. Its server has one thread, one `*1` and one current namespace for everyone.
import { stringLiteral } from '../../clojure/syntax/literal';
import { children, read } from '../../clojure/syntax/reader';
import { type Answer, QUERY_MARK, readMarked, toEdn } from '../runtime/data';
import { HISTORY, PRINT, RUNTIME, runtimeNamespace } from '../runtime/namespaces';
import source from '../runtime/nbb.cljc?raw';
import type { Dialect, Wire } from './dialect';
import { PRINT_NOTHING } from './printing';

const PRINTER = runtimeNamespace(source, [HISTORY, PRINT]);
/** The server's decoder hangs on a message that holds a multi-byte character and arrives in more than one piece. */
const SAFE_BYTES = 16_000;

/** A promise of running the code, in plain ASCII. The current namespace stays as it is. */
const loading = (code: string): string => `(nbb.core/load-string ${stringLiteral(code)})`;

function transportable(code: string, ns: string): string {
  const bytes = Buffer.byteLength(code);
  return bytes <= SAFE_BYTES || bytes === code.length ? code : `(nbb.core/await ${loading(`(ns ${ns}) ${code}`)})`;
}

async function sendOwn(wire: Wire, promise: string, needsSession?: boolean): Promise<string | undefined> {
  const code = `#_${QUERY_MARK} (nbb.core/await ${promise})`;
  return (await wire.send({ code, ns: 'user', options: {}, own: true, needsSession })).value;
}

/** nbb 1.6 ignores a message's `ns`. Asking for the current one leaves `*1` alone. */
async function switchingTo(wire: Wire, ns: string): Promise<string> {
  const current = await wire.send({ code: `#_${QUERY_MARK}`, ns, options: {}, own: true });
  return current.ns === ns ? '' : `(ns ${ns}) `;
}

/** `in-ns` does not outlast its own form here, so we follow it ourselves. */
function namespaceEntered(code: string): string | undefined {
  const form = read(code).forms.find(({ discarded }) => !discarded);
  if (form?.kind !== 'list' || !code.includes('in-ns')) return undefined;
  const [head, name] = children(code, form).map(({ start, end }) => code.slice(start, end));
  return head?.replace(/^(clojure|cljs)\.core\//, '') === 'in-ns' && name?.[0] === "'" ? name.slice(1) : undefined;
}

export const NBB: Dialect = {
  name: 'nbb',
  key: 'cljs',
  platform: 'cljs',
  extensions: ['.cljs', '.cljc'],
  defaultNamespace: 'user',
  isCompiled: false,
  isInterruptible: false,
  keepsHalfLoaded: true,

  runtime: {
    async install(wire, namespace) {
      if (namespace !== HISTORY) await wire.install(HISTORY);
      const keepingHistory = `(resolve 'calva-bd.history/printed-as) "${QUERY_MARK}" history`;
      await sendOwn(
        wire,
        `(let [history [*1 *2 *3]] (.then ${loading(namespace.source)} (fn [_] (${keepingHistory}))))`,
      );
    },

    async ask(wire, { expression, needsSession }) {
      const answering = loading(`(ns ${RUNTIME.name}) (answer (fn [] ${expression}))`);
      return readMarked<Answer>(await sendOwn(wire, answering, needsSession));
    },

    async abandon(wire) {
      await sendOwn(wire, '(js/Promise.resolve (calva-bd.runtime/abandon!))');
    },
  },

  async evaluate(wire, { code, ns, file, description, own }) {
    if (own) {
      const expression = `(calva-bd.nbb/load-text ${toEdn({ text: code, ns, file, limits: wire.limits })})`;
      return { value: await wire.query<string>({ expression }, [PRINTER]) };
    }
    await wire.install(PRINTER);
    const printing = `(calva-bd.nbb/last-result ${toEdn(wire.limits)})`;
    const sent = `${await switchingTo(wire, ns)}${transportable(code, ns)}\n${printing}`;
    const outcome = await wire.send({
      code: sent,
      written: code,
      ns,
      description,
      options: { ...PRINT_NOTHING, file },
    });
    return { ...outcome, ns: namespaceEntered(code) ?? outcome.ns };
  },

  // Its `load-file` takes the file's content for its name, and its `eval` stops at the first error anyway.
  load: (wire, { name, text }) => NBB.evaluate(wire, { code: text, ns: 'user', file: name, own: true }),

  requiring: (ns) => `(clojure.core/require '${ns} :reload)`,

  // What the code itself writes to stderr goes to nbb's terminal.
  reportStart: () => 0,
};
