// The editing engine, as tools see it.
import { Failure } from '../../protocol/failure';
import { isDataFile } from '../project/model/source-file';
import { Batch, type FileEdit } from './batch';
import { type FileChange, pathsOf, planChanges } from './computed';
import type { EditContext } from './context';
import { checkBatch } from './diagnostics';
import { withFiles } from './locks';
import { keepOutline, settleOutline } from './outlines';
import { type PlannedFile, wasRepaired } from './planned';
import { type FileReport, reportFiles } from './report';
import { ChangedOnDisk } from './swap';
import { commit } from './transaction';
import { undo, type Undone } from './undo';
import { isChanged } from './write';

/** An agent's edits are planned anew when another program writes one of their files first. */
const ATTEMPTS = 5;

export interface ApplyOptions {
  dryRun?: boolean;
  /** Whether the reports have diffs. */
  diff?: boolean;
}

export interface Applied {
  /** Absent when nothing was written. */
  editId?: string;
  /** Each file's new text, which is undefined for a removed one. */
  texts: Map<string, string | undefined>;
  /** What the agent is told about each file. */
  reports: FileReport[];
  wasRepaired: boolean;
}

export class Edits {
  constructor(private readonly context: EditContext) {}

  /** `picked` has the text that the agent chose for each code that does not read. */
  async apply(edits: FileEdit[], options: ApplyOptions, picked?: Map<string, string>): Promise<Applied> {
    const batch = await Batch.of(this.context, edits, picked);
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.run(batch.paths, () => batch.plan(), options);
      } catch (error) {
        if (!(error instanceof ChangedOnDisk) || attempt === ATTEMPTS) throw error;
      }
    }
  }

  /** Makes computed changes as one batch, or refuses if a file's text is not the one that they were computed from. */
  applyChanges(changes: FileChange[], options: ApplyOptions = {}): Promise<Applied> {
    return this.run(pathsOf(changes), () => planChanges(this.context.project, changes), options);
  }

  /** Takes back the batch with this id, or the actor's last. */
  undo(editId?: string): Promise<Undone> {
    return undo(this.context, editId);
  }

  private async run(paths: string[], plan: () => Promise<PlannedFile[]>, options: ApplyOptions): Promise<Applied> {
    const [files, checked, editId] = await withFiles(paths, async () => {
      const planned = await plan();
      // The check runs while the write waits for the disk.
      const checking = checkBatch(this.context.project, planned);
      return [planned, checking, options.dryRun ? undefined : await this.write(planned.filter(isChanged))] as const;
    });
    const findings = await checked;
    const reports = await reportFiles(this.context, files, findings, options);
    if (editId) setImmediate(() => this.getReady(paths, typeof findings !== 'string'));
    return {
      editId,
      texts: new Map(files.map(({ document, text }) => [document.path, text])),
      reports,
      wasRepaired: files.some(wasRepaired),
    };
  }

  /** Does, while the agent reads the reply, what its next call would otherwise start with. */
  private getReady(paths: string[], wasChecked: boolean): void {
    if (paths.length === 1) settleOutline(paths[0]!);
    // The next call that needs the index reports why there is none.
    if (wasChecked && !paths.every(isDataFile)) this.context.project.index().catch(() => undefined);
  }

  private async write(files: PlannedFile[]): Promise<string | undefined> {
    const { journal, actor, project, signal } = this.context;
    if (files.length === 0) return undefined;
    if (signal.aborted) throw new Failure('The call was cancelled, so no file was changed.');
    const { record, saved } = await commit(journal, { actor, folder: project.folder }, files);
    for (const [i, file] of files.entries()) {
      file.saved = saved[i];
      if (file.outline) keepOutline(file.document.path, file.text!, file.outline);
    }
    return record.id;
  }
}
