const MAX_ITEMS = 32;
const KEPT_MS = 10 * 60_000;

/** Keeps the few values that were set last, within a total size, and lets go of all when none has been set for a while. */
export class Recent<Value> {
  private readonly items = new Map<string, { value: Value; size: number }>();
  private size = 0;
  private expiry?: NodeJS.Timeout;

  constructor(private readonly maxSize: number) {}

  get(key: string): Value | undefined {
    return this.items.get(key)?.value;
  }

  set(key: string, value: Value, size: number): void {
    this.delete(key);
    if (size > this.maxSize) return;
    this.items.set(key, { value, size });
    this.size += size;
    for (const oldest of this.items.keys()) {
      if (this.size <= this.maxSize && this.items.size <= MAX_ITEMS) break;
      this.delete(oldest);
    }
    this.expiry ??= setTimeout(() => [...this.items.keys()].forEach((one) => this.delete(one)), KEPT_MS).unref();
    this.expiry.refresh();
  }

  delete(key: string): void {
    this.size -= this.items.get(key)?.size ?? 0;
    this.items.delete(key);
  }
}
