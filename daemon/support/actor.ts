/** One agent: the owner of REPL sessions, interrupts and undo. Several may share a caller, each with its own `who`. */
export interface Actor {
  /** The relay, window or CLI that it speaks through. */
  callerId: string;
  who: string;
}

export const isSameActor = (a: Actor, b: Actor): boolean => a.callerId === b.callerId && a.who === b.who;
