import { MB } from '../../protocol/limits';
import type { OutputEntry } from '../../protocol/messages/daemon';

const MAX_ENTRIES = 100_000;
const MAX_BYTES = 32 * MB;
/** What V8 spends on an entry besides its text: the object, its time, its slot and its shorter strings. */
const ENTRY_OVERHEAD = 220;

/** The newest entries, in rising order of line. */
export class Ring {
  /** Of the entries' text, in UTF-8. */
  bytes = 0;
  /** Roughly the memory that the entries take. */
  weight = 0;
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
    this.count(entry, 1);
    this.keepLimits();
  }

  extendNewest(text: string): void {
    const newest = this.at(this.size - 1);
    this.count(newest, -1);
    newest.text += text;
    this.count(newest, 1);
    this.keepLimits();
  }

  dropOldest(): void {
    this.count(this.at(0), -1);
    this.slots[this.first++] = undefined;
    if (this.first > this.size) [this.slots, this.first] = [this.slots.slice(this.first), 0];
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

  private count({ text }: OutputEntry, sign: 1 | -1): void {
    const bytes = Buffer.byteLength(text);
    this.bytes += sign * bytes;
    // One character beyond ASCII can make V8 store the whole text in two bytes a character.
    this.weight += sign * (ENTRY_OVERHEAD + text.length * (bytes === text.length ? 1 : 2));
  }

  private keepLimits(): void {
    while (this.size > this.maxEntries || (this.bytes > this.maxBytes && this.size > 1)) this.dropOldest();
  }
}
