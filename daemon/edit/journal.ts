// What it takes to undo recent edits. It lives in memory, so it ends with the daemon.
import { createHash, randomBytes } from 'node:crypto';
import { Failure } from '../../protocol/failure';
import { MB } from '../../protocol/limits';
import { applySplices, invert } from '../clojure/syntax/splice';
import { requireWritable } from '../project/disk';
import type { Project } from '../project/project';
import { type Actor, isSameActor } from '../support/actor';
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
  owner: Actor;
  files: FileRecord[];
  bytes: number;
}

export const digestOf = (text: string | Buffer): string => createHash('sha1').update(text).digest('base64');

export class Journal {
  private readonly records = new Map<string, EditRecord>();
  private bytes = 0;

  record(owner: Actor, writes: Write[], written: Written[]): string {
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

  find(owner: Actor, id?: string): EditRecord {
    const record = id
      ? this.records.get(id)
      : [...this.records.values()].findLast((other) => isSameActor(other.owner, owner));
    if (record) return record;
    throw new Failure(
      id ? `There is no edit ${id} to undo.` : 'This client has no edit to undo.',
      'Give the edit-id of an edit that has not been undone. Edits are forgotten when the daemon restarts.',
    );
  }

  undo(record: EditRecord, project: Project): Promise<Written[]> {
    const paths = record.files.map(({ path }) => path);
    return withFiles(paths, async () => {
      const writes = await Promise.all(record.files.map((file) => reversal(file, project)));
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

async function reversal({ path, digest, created, inverse }: FileRecord, project: Project): Promise<Write> {
  const document = await project.document(path);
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
