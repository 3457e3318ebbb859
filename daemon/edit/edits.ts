// The editing engine, as tools see it.
import { type FileEdit, type PlannedFile, runBatch } from './batch';
import type { EditContext } from './context';
import { reportFiles } from './report';

export interface Applied {
  files: PlannedFile[];
  /** What the agent is told about each file. */
  reports: object[];
  editId?: string;
}

export interface Undone {
  id: string;
  files: { path: string; saved: boolean; removed: boolean }[];
}

export class Edits {
  constructor(private readonly context: EditContext) {}

  async apply(edits: FileEdit[], dryRun: boolean): Promise<Applied> {
    const { files, editId } = await runBatch(this.context, edits, dryRun);
    return { files, editId, reports: await reportFiles(this.context, files, dryRun) };
  }

  /** Takes back the batch with this id, or the actor's last. */
  async undo(editId?: string): Promise<Undone> {
    const { journal, project, actor } = this.context;
    const record = journal.find(actor, editId);
    for (const { path } of record.files) project.resolve(path);
    const written = await journal.undo(record, project);
    const files = record.files.map(({ path, created }, i) => ({ path, saved: written[i]!.saved, removed: created }));
    return { id: record.id, files };
  }
}
