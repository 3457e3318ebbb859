// The code that agents evaluated in one folder, on disk: a header line, then one JSON record per line.
import { appendFileSync, copyFileSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { MB } from '../../protocol/limits';
import type { OutputEntry } from '../../protocol/messages/daemon';
import { writeAtomically } from '../../protocol/platform/files';
import { asideName, parseJson } from '../support/stored';
import { Ring } from './ring';

const FORMAT = 1;
const MAX_RECORDS = 10_000;
const MAX_BYTES = 32 * MB;

function parseRecord(line: string): OutputEntry | undefined {
  const record = parseJson(line) as Partial<OutputEntry> | undefined;
  return Number.isInteger(record?.line) && typeof record?.text === 'string' ? (record as OutputEntry) : undefined;
}

export class History {
  private records = 0;
  private bytes = 0;
  /** After a failed write the file may end in half a record, which the next must not be joined to. */
  private needsRewrite = true;

  constructor(
    private readonly path: string,
    private readonly folder: string,
  ) {}

  load(): OutputEntry[] {
    if (!existsSync(this.path)) return [];
    const [header, ...lines] = this.readLines();
    if ((parseJson(header ?? '') as { format?: number } | undefined)?.format !== FORMAT) {
      renameSync(this.path, asideName(this.path));
      return [];
    }
    const last = lines.pop() ?? '';
    const records = lines.map(parseRecord);
    const isDamaged = records.includes(undefined);
    if (isDamaged) copyFileSync(this.path, asideName(this.path));
    const kept = new Ring(MAX_RECORDS, MAX_BYTES);
    for (const record of [...records, parseRecord(last)]) if (record) kept.push(record);
    if (isDamaged || last !== '') this.rewrite(kept.slice(0));
    else [this.records, this.bytes, this.needsRewrite] = [records.length, kept.bytes, false];
    return kept.slice(0);
  }

  append(entry: OutputEntry): void {
    if (this.needsRewrite || this.records >= 2 * MAX_RECORDS || this.bytes >= 2 * MAX_BYTES) this.rewrite(this.load());
    const line = `${JSON.stringify(entry)}\n`;
    this.needsRewrite = true;
    appendFileSync(this.path, line, { mode: 0o600 });
    this.needsRewrite = false;
    this.records++;
    this.bytes += line.length;
  }

  erase(): void {
    rmSync(this.path, { force: true });
    this.needsRewrite = true;
  }

  private readLines(): string[] {
    try {
      return readFileSync(this.path, 'utf8').split('\n');
    } catch {
      return [];
    }
  }

  private rewrite(entries: OutputEntry[]): void {
    const text = [{ format: FORMAT, folder: this.folder }, ...entries]
      .map((line) => `${JSON.stringify(line)}\n`)
      .join('');
    writeAtomically(this.path, text, 0o600);
    [this.records, this.bytes, this.needsRewrite] = [entries.length, text.length, false];
  }
}
