import { MB } from '../../protocol/limits';
import type { Ring } from './ring';

/** The memory that the rings of all folders share. Past it, the folder that has been idle longest gives up its oldest. */
export class RingBudget {
  /** Each ring with its weight when it was last counted, the idlest first. */
  private readonly weights = new Map<Ring, number>();
  private latest?: Ring;
  private total = 0;

  constructor(
    private readonly limit = 56 * MB,
    /** What a ring keeps however busy the others are. */
    private readonly floor = MB,
  ) {}

  /** The ring has been written to or read. */
  use(ring: Ring): void {
    if (ring !== this.latest) this.release(ring);
    this.latest = ring;
    this.recount(ring);
    if (this.total > this.limit) this.takeFromIdlest();
  }

  release(ring: Ring): void {
    this.total -= this.weights.get(ring) ?? 0;
    this.weights.delete(ring);
    if (ring === this.latest) this.latest = undefined;
  }

  private recount(ring: Ring): void {
    this.total += ring.weight - (this.weights.get(ring) ?? 0);
    this.weights.set(ring, ring.weight);
  }

  private takeFromIdlest(): void {
    for (const ring of this.weights.keys()) {
      if (this.total <= this.limit) return;
      const target = Math.max(this.floor, ring.weight - (this.total - this.limit));
      const fewest = ring === this.latest ? 1 : 0;
      while (ring.weight > target && ring.size > fewest) ring.dropOldest();
      this.recount(ring);
    }
  }
}
