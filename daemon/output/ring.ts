import { MB } from '../../protocol/limits';
import type { OutputEntry } from '../../protocol/messages/daemon';

const MAX_ENTRIES = 100_000;
const MAX_BYTES = 32 * MB;

/** The newest entries, in rising order of line. */
export class Ring {
  bytes = 0;
  // A queue that is compacted now and then, so an idle folder holds no large array.
  private slots: (OutputEntry | undefined)[] = [];
  private first = 0;

  constructor(
    private readonly maxEntries = MAX_ENTRIES,
    private readonly maxBytes = MAX_BYTES,
  ) {}

  get size(): number {
    return this.slots.length - this.first;
  }

  at(index: number): OutputEntry {
    return this.slots[this.first + index]!;
  }

  slice(from: number, to = this.size): OutputEntry[] {
    return this.slots.slice(this.first + from, this.first + to) as OutputEntry[];
  }

  push(entry: OutputEntry): void {
    this.slots.push(entry);
    this.grow(entry.text);
  }

  extendNewest(text: string): void {
    this.at(this.size - 1).text += text;
    this.grow(text);
  }

  /** The index of the first entry after `line`. */
  indexAfter(line: number): number {
    let [low, high] = [0, this.size];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.at(middle).line <= line) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private grow(text: string): void {
    this.bytes += Buffer.byteLength(text);
    while (this.size > this.maxEntries || (this.bytes > this.maxBytes && this.size > 1)) {
      this.bytes -= Buffer.byteLength(this.at(0).text);
      this.slots[this.first++] = undefined;
    }
    if (this.first > this.size) [this.slots, this.first] = [this.slots.slice(this.first), 0];
  }
}
