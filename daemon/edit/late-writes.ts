// A program that opened a file before we swapped it goes on writing to the old one, which no longer has a name.
// So the old file stays open until it has been quiet for a while, and what arrives there is carried over.
import { appendFileSync, close, fstatSync, readSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { messageOf } from '../../protocol/failure';
import { MB } from '../../protocol/limits';
import { log } from '../support/log';

const POLL_MS = 25;
const QUIET_MS = 1000;
const MAX_WATCHED = 200;
const MAX_WATCHED_BYTES = 64 * MB;

export interface OldFile {
  path: string;
  descriptor: number;
  /** Its content and state when we last looked. */
  bytes: Buffer;
  stats: Stats;
  /** The state of the file that took its place. */
  successor?: Stats;
}

/** Each with the time of its last change, the quietest first. */
const watched = new Map<OldFile, number>();
let timer: NodeJS.Timeout | undefined;

export const isSameState = (a: Stats | undefined, b: Stats | undefined): boolean =>
  a?.ino === b?.ino && a?.size === b?.size && a?.mtimeMs === b?.mtimeMs;

export function readWhole(descriptor: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, size, 0));
}

/** Makes a write to the old file count as if it had come just after the swap. */
function carryOver(old: OldFile): 'nothing' | 'append' | 'rewrite' {
  const stats = fstatSync(old.descriptor);
  if (isSameState(stats, old.stats)) return 'nothing';
  const [known, bytes] = [old.bytes, readWhole(old.descriptor, stats.size)];
  Object.assign(old, { bytes, stats });
  if (bytes.equals(known)) return 'nothing';
  watched.delete(old);
  watched.set(old, Date.now());
  if (bytes.subarray(0, known.length).equals(known)) {
    appendFileSync(old.path, bytes.subarray(known.length));
    return 'append';
  }
  if (!isSameState(statSync(old.path, { throwIfNoEntry: false }), old.successor)) {
    old.path += `.conflict-${Date.now()}`;
    log.warn(`Two programs wrote one file during an edit. The text of one of them is kept in ${old.path}.`);
  }
  writeFileSync(old.path, bytes, { mode: stats.mode });
  old.successor = statSync(old.path);
  return 'rewrite';
}

/** Looks once at the old files of `path`, or at all, and lets go of those that are quiet or too many. */
export function carryLateWrites(path?: string): void {
  let bytes = 0;
  for (const old of watched.keys()) bytes += old.bytes.length;
  for (const old of [...watched.keys()]) {
    const isTooMuch = watched.size > MAX_WATCHED || (bytes > MAX_WATCHED_BYTES && watched.size > 1);
    if (!isTooMuch && path !== undefined && old.path !== path) continue;
    try {
      carryOver(old);
    } catch (error) {
      log.warn(`Another program's write to ${old.path} could not be carried over: ${messageOf(error)}`);
    }
    if (!isTooMuch && Date.now() - watched.get(old)! < QUIET_MS) continue;
    watched.delete(old);
    bytes -= old.bytes.length;
    close(old.descriptor, () => undefined);
  }
  if (watched.size > 0) return;
  clearInterval(timer);
  timer = undefined;
}

/** Takes over the descriptor. False when another program's text has already displaced ours. */
export function watchOldFile(old: OldFile): boolean {
  watched.set(old, Date.now());
  timer ??= setInterval(() => carryLateWrites(), POLL_MS).unref();
  return carryOver(old) !== 'rewrite';
}
