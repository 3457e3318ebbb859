// Symbol info and ClojureDocs. cider-nrepl has renamed its operations, so the newest name is first.
import { isAbsolute } from 'node:path';
import { Failure } from '../../../protocol/failure';
import { nativePath } from '../../../protocol/platform/os';
import { type Dictionary, textIn } from '../nrepl/bencode';
import type { Nrepl } from '../nrepl/nrepl';
import { ReplPaths } from './paths';
import type { Session } from './repl';

const DOCS_MS = 20_000;
const MAX_CLASSES = 20;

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

/** What a session knows of a symbol, on either route: with a path of this machine, and in a bounded size. */
export async function lookUp(
  { repl, projectRoot }: Session,
  symbol: string,
  ns: string,
): Promise<Record<string, unknown>> {
  const info = await repl.symbolInfo(symbol, ns);
  const file = textIn(info.file);
  const path = file && nativePath(file);
  // For a Java member, cider-nrepl gives all that it knows of each class that has one of that name.
  const classes = info.candidates ? Object.keys(info.candidates) : undefined;
  return {
    ...info,
    file: path && isAbsolute(path) ? new ReplPaths(projectRoot, repl.state.surroundings).toHost(path) : file,
    candidates: classes && [
      ...classes.slice(0, MAX_CLASSES),
      ...(classes.length > MAX_CLASSES ? [`… ${classes.length - MAX_CLASSES} more`] : []),
    ],
  };
}
