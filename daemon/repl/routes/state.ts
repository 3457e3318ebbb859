// What is known about a REPL and its callers. Each `Repl` owns one, whichever route leads to it.
import { type Actor, isSameActor } from '../../support/actor';
import type { Dialect } from '../dialects/dialect';
import type { Surroundings } from '../dialects/recognise';
import type { Lane } from '../nrepl/lanes';

const MAX_CALLERS = 256;

/** It is also the lane of its actor's foreground work. */
export interface CallerState extends Lane {
  /** Where its code runs unless it names a namespace. */
  ns?: string;
  /** Who has evaluated since its last call. */
  others: Set<string>;
  hasEvaluated: boolean;
  /** An evaluation of its has ignored an interrupt. */
  leftRunning?: boolean;
  /** What it has switched its session to, as `(shadow/repl :app)` does. */
  guest?: Guest;
}

/** What a REPL has been given, and loses if its JavaScript runtime is replaced. */
export class Contents {
  readonly installed = new Set<string>();
  readonly namespaces = new Set<string>();
  private readonly parts = new Map<unknown, unknown>();

  part<T>(kind: new () => T): T {
    if (!this.parts.has(kind)) this.parts.set(kind, new kind());
    return this.parts.get(kind) as T;
  }

  forget(): void {
    for (const known of [this.installed, this.namespaces, this.parts]) known.clear();
  }
}

export interface Guest {
  dialect: Dialect;
  contents: Contents;
}

export type Stop = 'stopped' | 'ignored' | 'unanswered' | 'unsupported';

/** A job, as others who want the same session see it. */
export interface Turn {
  readonly lane: Lane;
  /** Its caller has been answered with `running`. */
  readonly isDetached: boolean;
  readonly answered: Promise<void>;
  stop(): Promise<Stop>;
}

export class ReplState {
  readonly turns = new Set<Turn>();
  readonly contents = new Contents();
  surroundings: Surroundings = {};
  /** Resolves when no caller is having a namespace required. */
  requiring = Promise.resolve();
  /** Its port file led to another REPL before. */
  replacesAnother = false;
  /** Where all callers share a session: what one of them has switched it to. */
  guest?: Guest;
  private readonly callers = new Set<CallerState>();

  get isBusy(): boolean {
    return this.turns.size > 0;
  }

  /** The one object of this class for this REPL, in which an engine keeps what it knows of it. */
  part<T>(kind: new () => T): T {
    return this.contents.part(kind);
  }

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
    for (const caller of this.callers) {
      if (caller !== by && caller.others.size < MAX_CALLERS) caller.others.add(by.actor.who);
    }
  }
}
