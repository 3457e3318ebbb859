const POLL_MS = 50;

interface Use {
  running: number;
  endedAt: number;
}

/** Knows whether calls or evaluations are running, in each folder and in the daemon as a whole. */
export class Activity {
  private readonly all: Use = { running: 0, endedAt: 0 };
  private readonly folders = new Map<string, Use>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly workers = new Set<{ folder: string; who: string }>();
  private readonly listeners = new Set<() => void>();

  get isBusy(): boolean {
    return this.all.running > 0;
  }

  /** The agents that have something running in a folder. */
  whosIn(folder: string): string[] {
    return [...new Set([...this.workers].filter((worker) => worker.folder === folder).map(({ who }) => who))];
  }

  /** Calls `listener` whenever something starts or ends. Returns a function that ends that. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  during<T>(folder: string, work: Promise<T>, who: string): Promise<T> {
    if (!this.folders.has(folder)) this.folders.set(folder, { running: 0, endedAt: 0 });
    const uses = [this.all, this.folders.get(folder)!];
    for (const use of uses) use.running++;
    const worker = { folder, who };
    this.workers.add(worker);
    for (const listener of this.listeners) listener();
    return work.finally(() => {
      for (const use of uses) Object.assign(use, { running: use.running - 1, endedAt: Date.now() });
      this.workers.delete(worker);
      for (const listener of this.listeners) listener();
    });
  }

  /** Resolves after `ms` with nothing running, unless a later wait of the same name replaces it. */
  idleFor(ms: number, name: string, folder?: string): Promise<void> {
    clearTimeout(this.timers.get(name));
    return new Promise((resolve) => {
      const check = (): void => {
        const use = folder === undefined ? this.all : this.folders.get(folder);
        const left = use?.running ? Math.max(ms, POLL_MS) : (use?.endedAt ?? 0) + ms - Date.now();
        if (left > 0) return void this.timers.set(name, setTimeout(check, left));
        this.timers.delete(name);
        resolve();
      };
      this.timers.set(name, setTimeout(check, ms));
    });
  }
}
