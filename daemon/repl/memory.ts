// What a folder's REPLs mean to their callers, kept on disk so that a restart of the daemon does not change it.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../protocol/failure';
import { readIfPresent, writeAtomically } from '../../protocol/platform/files';
import { ensurePrivateDirectory, home, shortHash } from '../../protocol/platform/paths';
import { type Actor, isSameActor } from '../support/actor';
import { log } from '../support/log';
import { asideName, parseJson } from '../support/stored';

const HOUR_MS = 3_600_000;
/** By then no agent is still using a key, and the root project may have the plain one back. */
const KEY_LIFE_MS = 24 * HOUR_MS;
const MAX_NAMESPACES = 64;

const Stored = z.object({
  format: z.literal(1),
  keys: z.record(z.string(), z.object({ owner: z.string(), seenAt: z.number() })),
  namespaces: z.array(z.object({ callerId: z.string(), who: z.string(), process: z.string(), ns: z.string() })),
  unfinished: z.array(z.object({ who: z.string(), key: z.string(), what: z.string() })),
});

/** A job whose caller has been told to look for its result in the log. */
export type Unfinished = z.infer<typeof Stored>['unfinished'][number];

export class ReplMemory {
  private readonly path: string;
  private readonly stored: z.infer<typeof Stored> = { format: 1, keys: {}, namespaces: [], unfinished: [] };
  private isClosed = false;

  constructor(folder: string) {
    this.path = join(home(), 'repls', `${shortHash(folder)}.json`);
    this.onDisk(() => {
      const text = readIfPresent(this.path);
      const { data } = Stored.safeParse(parseJson(text ?? ''));
      if (data) Object.assign(this.stored, data);
      else if (text !== undefined) renameSync(this.path, asideName(this.path));
    });
  }

  /** The project that a session key stands for. */
  ownerOf(key: string): string | undefined {
    const known = Object.hasOwn(this.stored.keys, key) ? this.stored.keys[key] : undefined;
    return known && Date.now() - known.seenAt < KEY_LIFE_MS ? known.owner : undefined;
  }

  giveKey(key: string, owner: string): void {
    const { keys } = this.stored;
    if (this.ownerOf(key) === owner && Date.now() - keys[key]!.seenAt < HOUR_MS) return;
    for (const other of Object.keys(keys)) if (!this.ownerOf(other)) delete keys[other];
    keys[key] = { owner, seenAt: Date.now() };
    this.save();
  }

  /** The actor's current namespace in a REPL's process. */
  namespaceOf(actor: Actor, process: string): string | undefined {
    return this.stored.namespaces.find((other) => isSameActor(other, actor) && other.process === process)?.ns;
  }

  keepNamespace(actor: Actor, process: string, ns: string | undefined): void {
    if (this.namespaceOf(actor, process) === ns) return;
    const others = this.stored.namespaces.filter((other) => !isSameActor(other, actor) || other.process !== process);
    this.stored.namespaces = [...others, ...(ns ? [{ ...actor, process, ns }] : [])].slice(-MAX_NAMESPACES);
    this.save();
  }

  /** Remembers the job until it has ended. */
  awaitResult(job: Unfinished, ended: Promise<unknown>): void {
    this.stored.unfinished.push(job);
    this.save();
    void ended.then(() => {
      this.stored.unfinished = this.stored.unfinished.filter((other) => other !== job);
      this.save();
    });
  }

  /** The jobs that an earlier daemon left. */
  takeUnfinished(): Unfinished[] {
    const jobs = this.stored.unfinished.splice(0);
    if (jobs.length > 0) this.save();
    return jobs;
  }

  /** The jobs that closing the connections ends stay unfinished. */
  close(): void {
    this.isClosed = true;
  }

  private save(): void {
    if (this.isClosed) return;
    this.onDisk(() => {
      ensurePrivateDirectory(join(home(), 'repls'));
      writeAtomically(this.path, JSON.stringify(this.stored), 0o600);
    });
  }

  /** A full or read-only disk is no reason to refuse an evaluation. */
  private onDisk(work: () => void): void {
    try {
      work();
    } catch (error) {
      log.warn(`${this.path}: ${messageOf(error)}`);
    }
  }
}
