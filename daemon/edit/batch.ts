// Plans an agent's edits over many files, and gives a plan only if every edit can be made.
import { Failure, messageOf } from '../../protocol/failure';
import { fileKey } from '../../protocol/platform/os';
import { type Edit, type EditFields, editOf, type Numbered } from '../clojure/edit/edit';
import { type BadEdit, badEdit } from '../clojure/edit/file-plan';
import { requireWritable } from '../project/disk';
import { requireText } from '../project/documents';
import { planEdits } from './planning';
import { Slices } from '../support/slices';
import type { EditContext } from './context';
import { type PlannedFile, plannedFile } from './planned';

export interface FileEdit extends EditFields {
  filePath: string;
}

export class BatchFailure extends Failure {
  constructor(readonly badEdits: BadEdit[]) {
    super(
      `No file was changed: ${badEdits.length === 1 ? 'one edit' : `${badEdits.length} edits`} cannot be made.`,
      'Correct those listed and send the whole batch again.',
      { edits: badEdits },
    );
  }
}

const asFailure = (error: unknown): Failure =>
  error instanceof Failure ? error : new Failure(messageOf(error), 'Check the path and its permissions.');

export class Batch {
  private readonly byFile = new Map<string, { path: string; edits: Numbered<Edit>[] }>();
  private readonly malformed: BadEdit[] = [];

  private constructor(private readonly context: EditContext) {}

  static async of(context: EditContext, edits: FileEdit[]): Promise<Batch> {
    const [batch, slices] = [new Batch(context), new Slices()];
    const keys = new Map<string, string>();
    for (const [index, { filePath, ...fields }] of edits.entries()) {
      try {
        if (!keys.has(filePath)) keys.set(filePath, batch.addFile(filePath, edits.length > 1));
        batch.byFile.get(keys.get(filePath)!)!.edits.push({ ...editOf(fields), index });
      } catch (error) {
        batch.malformed.push(badEdit(index, asFailure(error)));
      }
      if (slices.isOver) await slices.next();
    }
    return batch;
  }

  get paths(): string[] {
    return [...this.byFile.values()].map(({ path }) => path);
  }

  async plan(): Promise<PlannedFile[]> {
    const [bad, files, slices] = [[...this.malformed], [] as PlannedFile[], new Slices()];
    for (const { path, edits } of this.byFile.values()) {
      if (edits.length === 0) continue;
      try {
        const planned = await this.planFile(path, edits, slices);
        if (Array.isArray(planned)) bad.push(...planned);
        else files.push(planned);
      } catch (error) {
        bad.push(...edits.map(({ index }) => badEdit(index, asFailure(error))));
      }
      if (slices.isOver) await slices.next();
    }
    if (bad.length > 0) throw new BatchFailure(bad.sort((a, b) => a.index - b.index));
    return files;
  }

  private addFile(filePath: string, mayHaveTwin: boolean): string {
    const path = this.context.project.resolve(filePath);
    const key = mayHaveTwin ? fileKey(path) : path;
    if (!this.byFile.has(key)) this.byFile.set(key, { path, edits: [] });
    return key;
  }

  private async planFile(path: string, edits: Numbered<Edit>[], slices: Slices): Promise<PlannedFile | BadEdit[]> {
    const { project, settings } = this.context;
    const document = await project.document(path);
    if (slices.isOver) await slices.next();
    if (document.disk) requireWritable(path);
    const text = edits.some(({ type }) => type === 'create') ? document.text : requireText(document, project.folder);
    const padding = {
      target: settings['editor.fuzzyLineTargetingPadding'],
      context: settings['editor.lineContextResponsePadding'],
    };
    const plan = await planEdits(path, text, { name: project.display(path), edits, padding });
    return plan.bad ?? plannedFile(document, plan);
  }
}
