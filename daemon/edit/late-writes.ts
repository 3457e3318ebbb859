// A program that opened a file before we swapped it goes on writing to the old one, which no longer has a name.
// So the old file stays open until it has been quiet for a while, and what arrives there is carried over.
import { appendFileSync, close, fstatSync, readSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { messageOf } from '../../protocol/failure';
import { log } from '../support/log';
import { digestOf } from './digest';

const POLL_MS = 50;
const QUIET_MS = 1000;
const MAX_WATCHED = 200;

export interface OldFile {
  path: string;
  descriptor: number;
  /** Its content and state when we last looked. */
  digest: string;
  stats: Stats;
  /** The state of the file that took its place. */
  successor?: Stats;
}

/** Each with the time of its last change, the quietest first. */
const watched = new Map<OldFile, number>();
let closing: Promise<unknown> = Promise.resolve();
let timer: NodeJS.Timeout | undefined;

const quietest = (): OldFile => watched.keys().next().value!;

export const isSameState = (a: Stats | undefined, b: Stats | undefined): boolean =>
  a?.ino === b?.ino && a?.size === b?.size && a?.mtimeMs === b?.mtimeMs;

function readWhole(descriptor: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, size, 0));
}

/** Makes a write to the old file count as if it had come just after the swap. */
function carryOver(old: OldFile): 'nothing' | 'append' | 'rewrite' {
  const stats = fstatSync(old.descriptor);
  if (isSameState(stats, old.stats)) return 'nothing';
  const [known, knownLength, bytes] = [old.digest, old.stats.size, readWhole(old.descriptor, stats.size)];
  Object.assign(old, { digest: digestOf(bytes), stats });
  if (old.digest === known) return 'nothing';
  watched.delete(old);
  watched.set(old, Date.now());
  if (digestOf(bytes.subarray(0, knownLength)) === known) {
    appendFileSync(old.path, bytes.subarray(knownLength));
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

function look(old: OldFile): void {
  try {
    carryOver(old);
  } catch (error) {
    log.warn(`Another program's write to ${old.path} could not be carried over: ${messageOf(error)}`);
  }
}

function release(old: OldFile): void {
  watched.delete(old);
  // Closing frees the file's blocks. One at a time, that leaves threads for the syncs that edits wait on.
  closing = closing.then(() => new Promise((resolve) => close(old.descriptor, resolve)));
}

/** Looks once at each old file, and lets go of those that are quiet. */
export function carryLateWrites(): void {
  for (const old of [...watched.keys()]) {
    look(old);
    if (Date.now() - watched.get(old)! >= QUIET_MS) release(old);
  }
  if (watched.size > 0) return;
  clearInterval(timer);
  timer = undefined;
}

process.once('exit', carryLateWrites);

/** Takes over the descriptor. False when another program's text has already displaced ours. */
export function watchOldFile(old: OldFile): boolean {
  if (watched.size === MAX_WATCHED) {
    look(quietest());
    release(quietest());
  }
  watched.set(old, Date.now());
  timer ??= setInterval(carryLateWrites, POLL_MS).unref();
  return carryOver(old) !== 'rewrite';
}
