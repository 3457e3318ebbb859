// Plans an agent's edits over many files, and gives a plan only if every edit can be made.
import { Failure, messageOf } from '../../protocol/failure';
import { fileKey } from '../../protocol/platform/os';
import { within } from '../../protocol/platform/time';
import { type Edit, type EditFields, editOf, type Numbered } from '../clojure/edit/edit';
import { type BadEdit, badEdit } from '../clojure/edit/file-plan';
import type { Rulings } from '../clojure/edit/mending';
import { Habits } from '../clojure/repair/habits';
import { requireWritable } from '../project/disk';
import { requireText } from '../project/documents';
import { habitsOf } from '../project/habits';
import { pathOrFileOf } from '../project/locations';
import { Slices } from '../support/slices';
import type { EditContext } from './context';
import { type PlannedFile, plannedFile } from './planned';
import { planEdits } from './planning';
import { vetoesOf } from './veto';

const HABITS_MS = 10_000;
const MAX_FILES_WITH_HABITS = 20;

export interface FileEdit extends EditFields {
  filePath: string;
}

export class BatchFailure extends Failure {
  constructor(
    readonly badEdits: BadEdit[],
    remedy = 'Correct those listed and send the whole batch again.',
  ) {
    super(
      `No file was changed: ${badEdits.length === 1 ? 'one edit' : `${badEdits.length} edits`} cannot be made.`,
      remedy,
      { edits: badEdits },
    );
  }
}

const asFailure = (error: unknown): Failure =>
  error instanceof Failure ? error : new Failure(messageOf(error), 'Check the path and its permissions.');

export class Batch {
  private readonly byFile = new Map<string, { path: string; edits: Numbered<Edit>[] }>();
  private readonly malformed: BadEdit[] = [];
  private readonly habits = new Map<string, Promise<Habits>>();

  private constructor(
    private readonly context: EditContext,
    private readonly picked: Rulings['picked'],
  ) {}

  static async of(context: EditContext, edits: FileEdit[], picked = new Map<string, string>()): Promise<Batch> {
    const [batch, slices] = [new Batch(context, picked), new Slices()];
    const keys = new Map<string, string>();
    for (const [index, { filePath, ...fields }] of edits.entries()) {
      try {
        if (!keys.has(filePath))
          keys.set(filePath, batch.addFile(await pathOrFileOf(context.project, filePath), edits.length > 1));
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
    const { picked } = this;
    const files = await this.planWith({ picked, vetoed: new Map() });
    const vetoed = await vetoesOf(this.context.project, files);
    return vetoed.size === 0 ? files : this.planWith({ picked, vetoed });
  }

  private async planWith(rulings: Rulings): Promise<PlannedFile[]> {
    const [bad, files, slices] = [[...this.malformed], [] as PlannedFile[], new Slices()];
    for (const { path, edits } of this.byFile.values()) {
      if (edits.length === 0) continue;
      try {
        const planned = await this.planFile(path, edits, rulings, slices);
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

  /** Repair does without the project's habits when they are not to be had in good time. */
  private habitsAround(path: string): Promise<Habits> {
    const none = (): Habits => new Habits();
    if (!this.habits.has(path) && this.habits.size < MAX_FILES_WITH_HABITS) {
      this.habits.set(path, within(HABITS_MS, habitsOf(this.context.project, path).catch(none), none));
    }
    return this.habits.get(path) ?? Promise.resolve(none());
  }

  private addFile(filePath: string, mayHaveTwin: boolean): string {
    const path = this.context.project.resolve(filePath);
    const key = mayHaveTwin ? fileKey(path) : path;
    if (!this.byFile.has(key)) this.byFile.set(key, { path, edits: [] });
    return key;
  }

  private async planFile(
    path: string,
    edits: Numbered<Edit>[],
    rulings: Rulings,
    slices: Slices,
  ): Promise<PlannedFile | BadEdit[]> {
    const { project, settings } = this.context;
    const document = await project.document(path);
    if (slices.isOver) await slices.next();
    if (document.disk) requireWritable(path);
    const text = edits.some(({ type }) => type === 'create') ? document.text : requireText(document, project.folder);
    const padding = {
      target: settings['editor.fuzzyLineTargetingPadding'],
      context: settings['editor.lineContextResponsePadding'],
    };
    const plan = await planEdits(path, text, { name: project.display(path), edits, padding, rulings }, () =>
      this.habitsAround(path),
    );
    return plan.bad ?? plannedFile(document, plan);
  }
}
