// Symbol info and ClojureDocs on the direct route. cider-nrepl has renamed its operations, so the newest name is first.
import { Failure } from '../../../protocol/failure';
import type { Dictionary } from '../nrepl/bencode';
import type { Nrepl } from '../nrepl/nrepl';

const DOCS_MS = 20_000;

interface Asked {
  nrepl: Nrepl;
  ops: string[];
}

export async function symbolInfo({ nrepl, ops }: Asked, question: Dictionary): Promise<Record<string, unknown>> {
  const op = ['cider/info', 'info', 'lookup'].find((name) => ops.includes(name));
  if (!op) throw new Failure('This REPL cannot look up symbols.', 'It needs nREPL 0.8 or later, or cider-nrepl.');
  const reply = await nrepl.ask({ op, ...question });
  return (reply.info as Dictionary | undefined) ?? reply;
}

export async function clojureDocs({ nrepl, ops }: Asked, sym: string): Promise<Record<string, unknown> | undefined> {
  const op = ['cider/clojuredocs-lookup', 'clojuredocs-lookup'].find((name) => ops.includes(name));
  if (!op) {
    throw new Failure(
      'ClojureDocs lookups need cider-nrepl, which this REPL lacks.',
      "Start the REPL with cider-nrepl's middleware, as Calva's jack-in does. clojure_symbol_info gives the docstring.",
    );
  }
  return (await nrepl.ask({ op, sym, ns: 'user' }, DOCS_MS)).clojuredocs as Dictionary | undefined;
}
