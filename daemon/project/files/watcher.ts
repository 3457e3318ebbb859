// Spares a refresh the look at every file, where the system can say for certain what has changed.
import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { reportsWritesAtOnce } from '../../../protocol/platform/os';

/** The user's editor draws on the same allowance. */
const MAX_WATCHES = 4096;
/** The kernel's queue, which all folders share, overflows without a word; but only in a far larger burst than this. */
const LARGE_BURST = 1000;

let eventsInBurst = 0;
let largeBursts = 0;

function countEvent(): void {
  if (eventsInBurst++ === 0) setImmediate(() => (eventsInBurst = 0));
  if (eventsInBurst === LARGE_BURST) largeBursts++;
}

export class Watcher {
  private readonly watches = new Map<string, FSWatcher>();
  private touched = new Set<string>();
  private largeBurstsSeen = largeBursts;
  private lostTrack = false;

  /** Whether changes in the directory will be reported. */
  add(dir: string): boolean {
    if (this.watches.size >= MAX_WATCHES) return false;
    try {
      if (!reportsWritesAtOnce(dir)) return false;
      const handle = watch(dir, { persistent: false }, (_, name) => this.note(dir, name));
      handle.on('error', () => (this.lostTrack = true));
      this.watches.set(dir, handle);
      return true;
    } catch {
      return false;
    }
  }

  remove(dir: string): void {
    this.watches.get(dir)?.close();
    this.watches.delete(dir);
  }

  /** The paths that were written, made or removed since the last call; undefined when any may have been. */
  async changes(): Promise<Set<string> | undefined> {
    // The second turn is sure to have polled for events after this call began.
    await nextTurn();
    await nextTurn();
    const complete = !this.lostTrack && this.largeBurstsSeen === largeBursts;
    const { touched } = this;
    [this.touched, this.lostTrack, this.largeBurstsSeen] = [new Set(), false, largeBursts];
    return complete ? touched : undefined;
  }

  private note(dir: string, name: string | null): void {
    countEvent();
    if (name === null || this.touched.size >= LARGE_BURST) this.lostTrack = true;
    else this.touched.add(join(dir, name));
  }
}
