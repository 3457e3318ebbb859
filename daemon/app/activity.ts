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

  get isBusy(): boolean {
    return this.all.running > 0;
  }

  during<T>(folder: string, work: Promise<T>): Promise<T> {
    if (!this.folders.has(folder)) this.folders.set(folder, { running: 0, endedAt: 0 });
    const uses = [this.all, this.folders.get(folder)!];
    for (const use of uses) use.running++;
    return work.finally(() => {
      for (const use of uses) Object.assign(use, { running: use.running - 1, endedAt: Date.now() });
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
