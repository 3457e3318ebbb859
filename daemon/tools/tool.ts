import { z } from 'zod';
import { MAX_TIMEOUT_MS } from '../../protocol/settings';
import { isNamespaceName, isSymbol } from '../clojure/syntax/literal';
import type { Edits } from '../edit/edits';
import type { Window } from '../editor/window';
import type { JobContext } from '../repl/jobs/context';
import type { Launcher } from '../repl/launch/launcher';
import type { Repls } from '../repl/repls';

/** All that a tool may use: its folder's project, REPLs, edits and output, and who calls. */
export interface Call extends JobContext {
  repls: Repls;
  /** For a tool that suits any folder: those of each folder that the call covers. */
  replsOfAllFolders: Repls[];
  launcher: Launcher;
  edits: Edits;
  /** The window that made the call, or else the one focused last that has the folder open. */
  editor?: Window;
}

/** What in a call's input tells which folder of a multi-root window it is for. */
export interface Aim {
  path?: string;
  sessionKey?: string;
}

/** A tool's only definition: MCP, the LM tools, `calva-bd call` and docs/tools.md all come from it. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  /** What follows `#` in a Copilot prompt. */
  referenceName: string;
  description: string;
  effect: 'reads' | 'edits' | 'runs';
  input: Input;
  /** Options for which an empty text or list has a meaning. Any other that is empty counts as left out. */
  keepsEmpty?: string[];
  /** Options that run code, and so go when evaluation is off. */
  runningOptions?: string[];
  /** Whether this input makes a tool run code, when its `effect` does not say so. */
  runsCode?(input: z.infer<Input>): boolean;
  aim?(input: z.infer<Input>): Aim;
  /** Any folder of a multi-root window will do. */
  anyFolder?: boolean;
  /** How many images to attach. Without it, images stay text. */
  maxImages?(input: z.infer<Input>): number;
  /** How to get what the size limit cut. */
  whenCut?: string;
  /** For the reference page. */
  returns: string;
  /** A string is the reply as it stands. An object with `error` is a failure. */
  run(input: z.infer<Input>, call: Call): unknown;
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>): Tool => tool;

/** A value to send as JSON exactly as it is, empty fields included. */
export class Verbatim {
  constructor(readonly value: unknown) {}
}

export { plural } from '../support/plural';

export const count = z.int().min(0);
export const namespaceName = z.string().refine(isNamespaceName, 'is not a namespace name');
export const clojureSymbol = z
  .string()
  .overwrite((text) => text.replace(/^#?'/, ''))
  .refine(isSymbol, 'is not one symbol');
export const who = z.string().optional();
export const replSessionKey = z.string().optional();

export const aimAtSession = (input: { replSessionKey?: string }): Aim => ({ sessionKey: input.replSessionKey });
export const aimAtFile = (input: { filePath: string }): Aim => ({ path: input.filePath });

export const jobInput = {
  replSessionKey,
  who,
  timeoutMs: z.int().min(1).max(MAX_TIMEOUT_MS).optional(),
  background: z.boolean().optional(),
};
