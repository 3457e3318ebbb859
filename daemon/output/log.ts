import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../protocol/failure';
import { MB } from '../../protocol/limits';
import type { OutputEntry, OutputMessage, OutputPage } from '../../protocol/messages/daemon';
import { readIfPresent } from '../../protocol/platform/files';
import { ensurePrivateDirectory, home, shortHash } from '../../protocol/platform/paths';
import { log } from '../support/log';
import { RingBudget } from './budget';
import { History } from './history';
import { Ring } from './ring';

/** Line numbers are reserved on disk this many at a time, so that none is used twice, even after a crash. */
const RESERVED_LINES = 1000;
const MAX_ENTRY_LENGTH = 8 * MB;
const MAX_JOINED_LENGTH = 4096;
const JOIN_MS = 20;
/** Calva's names for the user and for callers that gave none. */
export const RESERVED_WHOS = ['ui', 'api'];

const budget = new RingBudget();

export interface Filter {
  sinceLine?: number;
  who?: string;
  category?: string;
  contains?: string;
  limit: number;
  /** Roughly how many characters the page may take. */
  maxLength: number;
  sizeOf?: (entry: OutputEntry) => number;
}

/** One folder's output: the ring, its line numbers, and the part of it that outlives the daemon. */
export class OutputLog {
  ring = new Ring();
  lastLine = 0;
  private readonly history: History;
  private readonly counterPath: string;
  private reserved = 0;
  private lastSeen = 0;

  constructor(folder: string) {
    const base = join(home(), 'output', shortHash(folder));
    this.history = new History(`${base}.jsonl`, folder);
    this.counterPath = `${base}.line`;
    this.onDisk(() => {
      ensurePrivateDirectory(join(home(), 'output'));
      this.lastLine = Number(readIfPresent(this.counterPath)) || 0;
      for (const entry of this.history.load()) {
        this.ring.push(entry);
        this.lastLine = Math.max(this.lastLine, entry.line);
      }
    });
    budget.use(this.ring);
  }

  append({ category, text, who, ns, replSessionKey, shadowBuild, shadowRuntimeId }: OutputMessage): void {
    const line = ++this.lastLine;
    if (line > this.reserved) this.reserve(line + RESERVED_LINES);
    if (text.length > MAX_ENTRY_LENGTH) {
      // The copy lets go of the long string.
      text = `${Buffer.from(text.slice(0, MAX_ENTRY_LENGTH)).toString()}… [${text.length - MAX_ENTRY_LENGTH} characters cut]`;
    }
    const entry = {
      line,
      category,
      text,
      who,
      timestamp: Date.now(),
      ns,
      replSessionKey,
      shadowBuild,
      shadowRuntimeId,
    };
    this.ring.push(entry);
    budget.use(this.ring);
    if (category === 'evaluatedCode' && who && !RESERVED_WHOS.includes(who))
      this.onDisk(() => this.history.append(entry));
  }

  /** Adds a piece of a stream, joining it to the piece before it if nobody has read that yet. */
  stream(message: OutputMessage): void {
    const newest = this.ring.size > 0 ? this.ring.at(this.ring.size - 1) : undefined;
    const joins =
      newest &&
      newest.line > this.lastSeen &&
      newest.category === message.category &&
      newest.who === message.who &&
      newest.replSessionKey === message.replSessionKey &&
      newest.text.length + message.text.length <= MAX_JOINED_LENGTH &&
      Date.now() - newest.timestamp < JOIN_MS;
    if (!joins) return this.append(message);
    this.ring.extendNewest(message.text);
    budget.use(this.ring);
  }

  /** The entries after `line`, which will not change from now on. */
  since(line: number): OutputEntry[] {
    this.markSeen();
    return this.ring.slice(this.ring.indexAfter(line));
  }

  /** With `sinceLine`, the oldest matches after it; without, the newest. */
  read({ sinceLine, who, category, contains, limit, maxLength, sizeOf }: Filter): OutputPage {
    this.markSeen();
    const { ring } = this;
    const step = sinceLine === undefined ? -1 : 1;
    const from = sinceLine === undefined ? ring.size - 1 : ring.indexAfter(sinceLine);
    const entries: OutputEntry[] = [];
    let [length, more] = [0, false];
    for (let index = from; index >= 0 && index < ring.size && !more; index += step) {
      const entry = ring.at(index);
      if ((who && entry.who !== who) || (category && entry.category !== category)) continue;
      if (contains && !entry.text.includes(contains)) continue;
      length += sizeOf?.(entry) ?? entry.text.length;
      more = entries.length === limit || (entries.length > 0 && length > maxLength);
      if (!more) entries.push(entry);
    }
    if (sinceLine === undefined)
      return { entries: entries.reverse(), lastLine: this.lastLine, dropped: 0, more: false };
    const dropped = Math.max(0, this.lastLine - sinceLine - (ring.size - from));
    return { entries, lastLine: more ? entries.at(-1)!.line : this.lastLine, dropped, more };
  }

  clear(): void {
    budget.release(this.ring);
    this.ring = new Ring();
    this.history.erase();
  }

  /** Gives back the line numbers that were reserved but not used. */
  close(): void {
    budget.release(this.ring);
    if (this.reserved > 0) this.reserve(this.lastLine);
  }

  private markSeen(): void {
    this.lastSeen = this.lastLine;
    budget.use(this.ring);
  }

  private reserve(line: number): void {
    this.reserved = line;
    this.onDisk(() => {
      // Overwritten in place at a fixed width: truncating first would leave a moment with no number.
      const file = openSync(this.counterPath, constants.O_WRONLY | constants.O_CREAT, 0o600);
      try {
        writeSync(file, String(line).padStart(16));
      } finally {
        closeSync(file);
      }
    });
  }

  /** A full disk costs the history, not the evaluation. */
  private onDisk(work: () => void): void {
    try {
      work();
    } catch (error) {
      log.warn(`The output history is not being kept: ${messageOf(error)}`);
    }
  }
}
