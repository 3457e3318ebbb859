// What is known about a REPL and its callers, whichever route leads to it.
import type { Job } from './job';
import type { Repl } from '../routes/repl';

const MAX_CALLERS = 256;

interface CallerState {
  who: string;
  /** Where its code runs unless it names a namespace. */
  ns?: string;
  /** Who has evaluated since its last call. */
  others: Set<string>;
  hasEvaluated: boolean;
  /** An evaluation of its has ignored an interrupt. */
  leftRunning?: boolean;
}

export class ReplState {
  readonly jobs = new Set<Job>();
  readonly namespaces = new Set<string>();
  /** Resolves when no caller is having a namespace required. */
  requiring = Promise.resolve();
  /** For each file that we have loaded, a digest of its text and its place in the order of loads. */
  readonly loaded = new Map<string, { digest: string; turn: number }>();
  loads = 0;
  hasPrinter = false;
  /** When the REPL's process started, as far as it can tell. */
  startedAt?: number;
  /** Its port file led to another REPL before. */
  replacesAnother = false;
  private readonly callers = new Map<string, CallerState>();

  caller(lane: string, who: string): CallerState {
    const caller = this.callers.get(lane) ?? { who, others: new Set(), hasEvaluated: false };
    this.callers.delete(lane);
    this.callers.set(lane, caller);
    if (this.callers.size > MAX_CALLERS) this.callers.delete(this.callers.keys().next().value!);
    return caller;
  }

  recordEvaluation(by: CallerState): void {
    by.hasEvaluated = true;
    for (const caller of this.callers.values()) {
      if (caller !== by && caller.others.size < MAX_CALLERS) caller.others.add(by.who);
    }
  }
}

const states = new WeakMap<Repl, ReplState>();

export function stateOf(repl: Repl): ReplState {
  if (!states.has(repl)) states.set(repl, new ReplState());
  return states.get(repl)!;
}
