import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 8;

/** Lets other calls be answered during long work. */
export class Slices {
  private endsAt = performance.now() + SLICE_MS;

  get isOver(): boolean {
    return performance.now() > this.endsAt;
  }

  async next(): Promise<void> {
    await nextTurn();
    this.endsAt = performance.now() + SLICE_MS;
  }

  async run<Result>(work: Iterator<unknown, Result>): Promise<Result> {
    for (;;) {
      const step = work.next();
      if (this.isOver) await this.next();
      if (step.done) return step.value;
    }
  }
}
