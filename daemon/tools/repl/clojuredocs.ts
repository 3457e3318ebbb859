import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { clojureSymbol, defineTool } from '../tool';

export const clojureDocs = defineTool({
  name: 'clojuredocs_info',
  title: 'Look up ClojureDocs',
  referenceName: 'clojuredocs',
  description: "ClojureDocs.org's examples and see-alsos for a core symbol. Needs cider-nrepl in the REPL.",
  effect: 'reads',
  anyFolder: true,
  input: z.object({ clojureSymbol }),
  whenCut: 'clojuredocs.org has the rest.',
  returns: "ClojureDocs' entry, with `examples` and see-alsos.",
  async run({ clojureSymbol }, { replsOfAllFolders }) {
    const found = await Promise.all(replsOfAllFolders.map((repls) => repls.list()));
    const sessions = found.flatMap((ofFolder) => ofFolder.sessions);
    const session = sessions.find(({ repl }) => repl.dialect?.platform === 'clj') ?? sessions[0];
    if (!session) {
      throw new Failure(
        'ClojureDocs lookups need a REPL, and none is connected.',
        'Connect Calva, or start an nREPL with cider-nrepl.',
      );
    }
    const docs = await session.repl.clojureDocs(clojureSymbol);
    if (docs) return docs;
    throw new Failure(
      `No ClojureDocs entry came back for ${clojureSymbol}.`,
      'It covers only the core libraries, and needs cider-nrepl in the REPL. Try clojure_symbol_info.',
    );
  },
});
