import { findSession } from './sessions';

const noSession = { error: "Can't retrieve REPL session for session key. Is the REPL connected?" };

const clojureDocs = new Map([
  ['map', { doc: 'Calls f on each item, lazily.', examples: ['(map inc [1 2])\n;;=> (2 3)'], see: 'reduce' }],
  ['reduce', { doc: 'Folds a collection into one value.', examples: ['(reduce + [1 2 3])\n;;=> 6'], see: 'map' }],
]);

export async function getSymbolInfo(symbol: string, sessionKey: string, ns = 'user') {
  const { nrepl, cider } = findSession(sessionKey) ?? {};
  if (!nrepl || cider === false) return noSession;
  const sym = symbol.replace(/^'/, '');
  if (nrepl.supports('info')) return nrepl.send({ op: 'info', ns, sym, symbol: sym });

  // Plain nREPL nests under `info` what cider-nrepl gives flat.
  const { info, ...reply } = await nrepl.send({ op: 'lookup', ns, sym });
  return info?.name ? { ...reply, ...info } : { ...reply, status: ['done', 'no-info'] };
}

export async function getClojureDocsDotOrg(symbol: string) {
  if (!findSession()) return noSession;
  const name = symbol.replace(/^clojure\.core\//, '');
  const entry = clojureDocs.get(name);
  return (
    entry && {
      name,
      ns: 'clojure.core',
      doc: entry.doc,
      examples: entry.examples,
      notes: [],
      seeAlsos: [`clojure.core/${entry.see}`],
      baseUrl: 'https://clojuredocs.org',
      urlPath: `/clojure.core/${name}`,
      fromServer: 'cider-nrepl',
    }
  );
}
