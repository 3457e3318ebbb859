import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { lookUp } from '../../repl/routes/lookup';
import { aimAtSession, clojureSymbol, defineTool, namespaceName, replSessionKey } from '../tool';

const FIELDS = [
  'name',
  'ns',
  'doc',
  'file',
  'line',
  'macro',
  'special-form',
  'deprecated',
  'class',
  'member',
  'candidates',
];

export const symbolInfo = defineTool({
  name: 'clojure_symbol_info',
  title: 'Look up a symbol',
  referenceName: 'clojure-symbol',
  description: "A loaded symbol's docstring, arglists, file and line, from the REPL.",
  effect: 'reads',
  input: z.object({
    clojureSymbol,
    namespace: namespaceName.optional().describe('Where to resolve it'),
    replSessionKey,
  }),
  aim: aimAtSession,
  returns: '`name`, `ns`, `doc`, `arglists-str`, `file` and `line`, as far as the REPL knows them.',
  async run({ clojureSymbol, namespace, replSessionKey: key }, call) {
    const session = await call.repls.choose(key);
    const { repl } = session;
    const ns = namespace ?? repl.state.caller(call.actor).ns ?? repl.dialect?.defaultNamespace ?? 'user';
    const info = await lookUp(session, clojureSymbol, ns);
    if (typeof info.name !== 'string' && !info.class && !info.candidates) {
      throw new Failure(
        `The REPL knows no ${clojureSymbol} in ${ns}.`,
        'Check the spelling, and that its namespace is loaded; clojure_load_file loads one.',
      );
    }
    const known = Object.fromEntries(FIELDS.map((field) => [field, info[field]]));
    return { ...known, 'arglists-str': info['arglists-str'] ?? info['forms-str'] ?? info.arglists };
  },
});
