// What it takes to undo recent edits. It lives in memory, so it ends with the daemon.
import { createHash, randomBytes } from 'node:crypto';
import { Failure } from '../../protocol/failure';
import { MB } from '../../protocol/limits';
import { applySplices, invert } from '../clojure/edit/layout';
import type { Window } from '../editor/window';
import { requireWritable } from '../project/disk';
import { readDocument } from '../project/documents';
import { withFiles } from './locks';
import { commit, removeEmptyDirectories, type Write, type Written } from './transaction';

const MAX_RECORDS = 1000;
const MAX_BYTES = 64 * MB;

interface FileRecord {
  path: string;
  digest: string;
  created: boolean;
  madeDirectory?: string;
  /** Bytes, as a slice of a string would keep the whole file in memory. */
  inverse: { start: number; end: number; bytes: Buffer }[];
}

export interface EditRecord {
  id: string;
  owner: string;
  files: FileRecord[];
  bytes: number;
}

export const digestOf = (text: string | Buffer): string => createHash('sha1').update(text).digest('base64');

export class Journal {
  private readonly records = new Map<string, EditRecord>();
  private bytes = 0;

  record(owner: string, writes: Write[], written: Written[]): string {
    const files = writes.map(({ document, text, splices }, i) => ({
      path: document.path,
      digest: digestOf(written[i]!.content ?? text!),
      created: document.text === undefined,
      madeDirectory: written[i]!.madeDirectory,
      inverse: invert(document.text ?? '', splices).map(({ start, end, text: old }) => ({
        start,
        end,
        bytes: Buffer.from(old),
      })),
    }));
    const bytes = files.flatMap(({ inverse }) => inverse).reduce((sum, part) => sum + part.bytes.length + 100, 0);
    const id = randomBytes(4).toString('hex');
    this.records.set(id, { id, owner, files, bytes });
    this.bytes += bytes;
    for (const oldest of this.records.values()) {
      if (oldest.id === id || (this.records.size <= MAX_RECORDS && this.bytes <= MAX_BYTES)) break;
      this.forget(oldest);
    }
    return id;
  }

  find(owner: string, id?: string): EditRecord {
    const record = id ? this.records.get(id) : [...this.records.values()].findLast((other) => other.owner === owner);
    if (record) return record;
    throw new Failure(
      id ? `There is no edit ${id} to undo.` : 'This client has no edit to undo.',
      'Give the edit-id of an edit that has not been undone. Edits are forgotten when the daemon restarts.',
    );
  }

  undo(record: EditRecord, windows: Window[]): Promise<Written[]> {
    const paths = record.files.map(({ path }) => path);
    return withFiles(paths, async () => {
      const writes = await Promise.all(record.files.map((file) => reversal(file, windows)));
      const written = await commit(writes);
      for (const { path, madeDirectory } of record.files.toReversed()) removeEmptyDirectories(path, madeDirectory);
      this.forget(record);
      return written;
    });
  }

  private forget({ id, bytes }: EditRecord): void {
    if (this.records.delete(id)) this.bytes -= bytes;
  }
}

async function reversal({ path, digest, created, inverse }: FileRecord, windows: Window[]): Promise<Write> {
  const document = await readDocument(windows, path);
  if (document.text === undefined || digestOf(document.text) !== digest) {
    throw new Failure(
      `${path} has changed since that edit, and undoing it would lose the later change.`,
      'Undo the later edits first, or make a new edit that restores the form.',
    );
  }
  if (document.disk) requireWritable(path);
  const splices = inverse.map(({ start, end, bytes }) => ({ start, end, text: bytes.toString() }));
  return { document, splices, text: created ? undefined : applySplices(document.text, splices) };
}
