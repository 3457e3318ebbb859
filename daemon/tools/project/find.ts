import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { Search } from '../../project/search/find';
import { MAX_REPLY_LENGTH } from '../reply';
import { clojureSymbol, count, defineTool, namespaceName } from '../tool';
import { indexOf } from './indexed';

/** The heading and the notes must fit too. */
const MAX_PAGE_LENGTH = MAX_REPLY_LENGTH - 3000;

export const find = defineTool({
  name: 'clojure_find',
  title: 'Find in the project',
  referenceName: 'clojure-find',
  description:
    'Use instead of grep in Clojure and EDN files. symbol: definitions and uses of a var, keyword or namespace, ' +
    'through aliases. text: literal search. Neither: list the namespaces. Needs no REPL.',
  effect: 'reads',
  input: z.object({
    symbol: clojureSymbol.optional(),
    namespace: namespaceName.optional().describe('Where to resolve it'),
    text: z.string().max(10_000).optional(),
    paths: z.array(z.string()).max(100).optional().describe('Folders, files or jars'),
    dependencies: z.boolean().optional().describe('Search them too'),
    context: count.max(20).optional().describe('Lines around each hit'),
    offset: count.optional(),
  }),
  aim: ({ paths }) => ({ path: paths?.[0] }),
  returns:
    "Plain text, paged: a heading, then each file's path and its rows. A row has its line number, the form that it is in, and the line.",
  async run({ symbol, namespace, text, context = 0, offset = 0, ...where }, call) {
    if (symbol && text) throw new Failure('symbol and text are two searches.', 'Give one of them.');
    if (namespace && text) throw new Failure('namespace only says where to resolve a symbol.', 'Put it in paths.');
    const search = new Search(call.project, await indexOf(call), {
      ...where,
      context,
      offset,
      maxLength: MAX_PAGE_LENGTH,
    });
    if (text) return search.text(text);
    if (symbol) return search.symbol(symbol, namespace);
    return namespace ? search.symbol(namespace) : search.map();
  },
});
