// One piece of code as it goes to a REPL, and what comes back, on any route.
import type { Dictionary } from './bencode';

export type Stream = 'stdout' | 'stderr';

export interface Evaluation {
  code: string;
  /** The agent's code as it wrote it, where a dialect has added to that. */
  written?: string;
  ns: string;
  /** More keys for the nREPL message. They win over `op`. */
  options: Dictionary;
  description?: string;
  /** Ours, not the agent's: the user has no reason to see it. */
  own?: boolean;
  /** Own code that reads the `*1` or `*e` that the agent's code left. */
  needsSession?: boolean;
  /** Own code that a server with real sessions would make `*1`, so it should run in a copy of the session. */
  needsCopy?: boolean;
}

export interface SourceText {
  /** Where the file is on this machine. */
  path: string;
  /** Where it is as the REPL sees it, which differs in a container. */
  absoluteName: string;
  /** What the REPL should call it: its place on the class path, if it has one. */
  name: string;
  text: string;
}

export interface Outcome {
  /** Undefined when nothing was evaluated, as in a namespace that does not exist. */
  value?: string;
  /** The server has made up a `nil` for code that gave no value. Not every route can tell. */
  isMadeUp?: boolean;
  ns?: string;
  error?: string;
  interrupted?: boolean;
  otherWhos?: string[];
  shadowBuild?: string;
  shadowRuntimeId?: number;
}
