export function refuseReserved(who?: string) {
  if (who === 'ui' || who === 'api') throw new Error(`The who value '${who}' is reserved for Calva's internal use`);
}

/** Who has evaluated on one session. */
export class Whos {
  last?: string;
  private readonly unseen = new Map<string, Set<string>>();

  record(who: string) {
    this.last = who;
    for (const [other, whos] of this.unseen) if (other !== who) whos.add(who);
  }

  takeOthers(who: string) {
    const others = [...(this.unseen.get(who) ?? [])];
    this.unseen.set(who, new Set());
    return others;
  }
}
