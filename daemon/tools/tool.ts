import { z } from 'zod';
import type { Caller } from '../../protocol/messages/daemon';
import { MAX_TIMEOUT_MS, type Settings } from '../../protocol/settings';
import { isNamespaceName, isSymbol } from '../clojure/syntax/literal';
import type { Scope } from '../project/access';
import type { Runtime } from '../app/runtime';
import type { Workspace } from '../app/workspace';

/** Who calls, from where. */
export interface Call {
  runtime: Runtime;
  workspace: Workspace;
  scope: Scope;
  settings: Settings;
  caller: Caller;
  who: string;
  /** The caller and its `who` together: the owner of sessions, interrupts and undo. */
  lane: string;
  signal: AbortSignal;
  /** The window that made the call, and those of its folders that the call is about. */
  window?: { id: string; folders: string[] };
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
  /** Options that run code, and so go when evaluation is off. */
  runningOptions?: string[];
  /** Any folder of a multi-root window will do. */
  anyFolder?: boolean;
  /** Attach this many images unless the input says otherwise. Without it, images stay text. */
  defaultMaxImages?: number;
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

export const plural = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;

export const count = z.int().min(0);
export const namespaceName = z.string().refine(isNamespaceName, 'is not a namespace name');
export const clojureSymbol = z
  .string()
  .overwrite((text) => text.replace(/^#?'/, ''))
  .refine(isSymbol, 'is not one symbol');
export const who = z.string().optional();
export const replSessionKey = z.string().optional();

export const jobInput = {
  replSessionKey,
  who,
  timeoutMs: z.int().min(1).max(MAX_TIMEOUT_MS).optional(),
  background: z.boolean().optional(),
};
