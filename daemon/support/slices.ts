import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 8;

/** Cuts long work into slices, between which the daemon answers other calls. */
export class Slices {
  private endsAt = performance.now() + SLICE_MS;

  get isOver(): boolean {
    return performance.now() > this.endsAt;
  }

  async next(): Promise<void> {
    await nextTurn();
    this.endsAt = performance.now() + SLICE_MS;
  }

  /** Runs work that yields wherever it may be paused. */
  async run<Result>(work: Iterator<unknown, Result>): Promise<Result> {
    for (;;) {
      const step = work.next();
      if (this.isOver) await this.next();
      if (step.done) return step.value;
    }
  }
}
