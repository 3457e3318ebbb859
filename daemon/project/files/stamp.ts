import { lstatSync, type Stats } from 'node:fs';

/** Undefined for whatever cannot be looked at. */
export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** What a file looked like from outside, to tell later whether it has changed. */
export class Stamp {
  private readonly inode: number;
  private readonly size: number;
  private readonly changedAt: number;
  private readonly modifiedAt: number;
  /** A second write within one tick of the file system's clock leaves the same times, so a fresh stamp proves nothing. */
  private readonly isSettled: boolean;

  constructor({ ino, size, ctimeMs, mtimeMs }: Stats) {
    [this.inode, this.size, this.changedAt, this.modifiedAt] = [ino, size, ctimeMs, mtimeMs];
    const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
    this.isSettled = Math.abs(Date.now() - ctimeMs) > tickMs;
  }

  holdsFor({ ino, size, ctimeMs, mtimeMs }: Stats): boolean {
    const sameTimes = ctimeMs === this.changedAt && mtimeMs === this.modifiedAt;
    return this.isSettled && sameTimes && ino === this.inode && size === this.size;
  }
}
