// What is known about a REPL and its callers, whichever route leads to it.
import { type Actor, isSameActor } from '../../support/actor';
import type { Lane } from '../nrepl/lanes';
import type { Repl } from '../routes/repl';
import type { Job } from './job';

const MAX_CALLERS = 256;

/** It is also the lane of its actor's foreground work. */
interface CallerState extends Lane {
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
  private readonly callers = new Set<CallerState>();

  caller(actor: Actor): CallerState {
    const caller = [...this.callers].find((other) => isSameActor(other.actor, actor)) ?? {
      actor,
      others: new Set(),
      hasEvaluated: false,
    };
    this.callers.delete(caller);
    this.callers.add(caller);
    if (this.callers.size > MAX_CALLERS) this.callers.delete(this.callers.keys().next().value!);
    return caller;
  }

  recordEvaluation(by: CallerState): void {
    by.hasEvaluated = true;
    for (const caller of this.callers.values()) {
      if (caller !== by && caller.others.size < MAX_CALLERS) caller.others.add(by.actor.who);
    }
  }
}

const states = new WeakMap<Repl, ReplState>();

export function stateOf(repl: Repl): ReplState {
  if (!states.has(repl)) states.set(repl, new ReplState());
  return states.get(repl)!;
}
