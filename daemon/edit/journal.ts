// The recent batches, one private file each. A batch is recorded as pending before its first write.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { MB } from '../../protocol/limits';
import { syncFolder } from '../../protocol/platform/os';
import { ensurePrivateDirectory } from '../../protocol/platform/paths';
import { log } from '../support/log';
import { asideName, parseJson } from '../support/stored';
import type { EditRecord, FileRecord, Heading } from './record';
import { sync } from './swap';

const FORMAT = 1;
const FILE_NAME = /^(\d{13})-([0-9a-f]{8})\.(jsonl|pending)$/;

export interface JournalLimits {
  records: number;
  bytes: number;
}

interface Kept {
  name: string;
  bytes: number;
  /** Null when a later release wrote it. */
  heading?: Heading | null;
}

const nameOf = ({ time, id }: Heading, state: 'jsonl' | 'pending'): string => `${time}-${id}.${state}`;

export class Journal {
  /** By id, oldest first. */
  private index?: Map<string, Kept>;
  private bytes = 0;
  private lastTime = 0;

  constructor(
    private readonly dir: string,
    private readonly limits: JournalLimits = { records: 1000, bytes: 64 * MB },
  ) {}

  /** An id and a time for a new batch. The times rise even if the clock does not. */
  stamp(): Pick<Heading, 'id' | 'time'> {
    this.kept();
    this.lastTime = Math.max(Date.now(), this.lastTime + 1);
    return { id: randomUUID().slice(0, 8), time: this.lastTime };
  }

  /** One swap is whole by itself, so only the record of several must survive a power cut. */
  async begin({ files, ...heading }: EditRecord): Promise<void> {
    if (!fs.existsSync(this.dir)) ensurePrivateDirectory(this.dir);
    const file = fs.openSync(join(this.dir, nameOf(heading, 'pending')), 'wx', 0o600);
    try {
      const text = `${JSON.stringify({ format: FORMAT, ...heading })}\n${JSON.stringify(files)}\n`;
      if (text.length > MB) await nextTurn();
      fs.writeFileSync(file, text);
      if (text.length > MB) await nextTurn();
      if (files.length === 1) return;
      await sync(file);
      syncFolder(this.dir);
    } finally {
      fs.closeSync(file);
    }
  }

  /** An undo leaves no record, and takes with it that of the batch that it undid. */
  finish(record: EditRecord): void {
    if (record.undoes) {
      this.forget(record.undoes);
      return this.abandon(record);
    }
    const heading = { ...record, files: undefined };
    const [kept, name] = [this.kept(), nameOf(heading, 'jsonl')];
    fs.renameSync(join(this.dir, nameOf(heading, 'pending')), join(this.dir, name));
    this.keep(kept, heading.id, { name, heading, bytes: fs.statSync(join(this.dir, name)).size });
    for (const id of kept.keys()) {
      if (id === heading.id || (kept.size <= this.limits.records && this.bytes <= this.limits.bytes)) break;
      this.forget(id);
    }
  }

  abandon(heading: Heading): void {
    fs.rmSync(join(this.dir, nameOf(heading, 'pending')), { force: true });
  }

  /** The batches that were begun and neither finished nor abandoned. */
  pending(): EditRecord[] {
    return this.names('pending').flatMap((name) => this.read(name) ?? []);
  }

  *newestFirst(): Generator<Heading> {
    for (const kept of [...this.kept().values()].reverse()) {
      kept.heading ??= this.read(kept.name, false) ?? null;
      if (kept.heading) yield kept.heading;
    }
  }

  record(id: string): EditRecord | undefined {
    const kept = this.kept().get(id);
    return kept && this.read(kept.name);
  }

  private names(state: string): string[] {
    const names = fs.existsSync(this.dir) ? fs.readdirSync(this.dir) : [];
    return names.filter((name) => FILE_NAME.exec(name)?.[3] === state).sort();
  }

  private kept(): Map<string, Kept> {
    if (this.index) return this.index;
    const index = new Map<string, Kept>();
    for (const name of this.names('jsonl')) {
      const [, time, id] = FILE_NAME.exec(name)!;
      this.keep(index, id!, { name, bytes: fs.statSync(join(this.dir, name)).size });
      this.lastTime = Number(time);
    }
    return (this.index = index);
  }

  private keep(index: Map<string, Kept>, id: string, kept: Kept): void {
    index.set(id, kept);
    this.bytes += kept.bytes;
  }

  private forget(id: string): void {
    const kept = this.kept().get(id);
    if (!kept) return;
    fs.rmSync(join(this.dir, kept.name), { force: true });
    this.kept().delete(id);
    this.bytes -= kept.bytes;
  }

  private read(name: string, withFiles = true): EditRecord | undefined {
    const path = join(this.dir, name);
    if (!fs.existsSync(path)) return undefined;
    const bytes = fs.readFileSync(path);
    const split = bytes.indexOf('\n') + 1;
    const heading = parseJson(bytes.toString('utf8', 0, split)) as (Heading & { format?: number }) | undefined;
    if ((heading?.format ?? 0) > FORMAT) return undefined;
    const files = withFiles ? parseJson(bytes.toString('utf8', split)) : [];
    if (heading?.format === FORMAT && Array.isArray(files)) return { ...heading, files: files as FileRecord[] };
    log.warn(`${path} could not be read, and is set aside.`);
    fs.renameSync(path, asideName(path));
    return undefined;
  }
}
