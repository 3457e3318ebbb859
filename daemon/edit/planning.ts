// Runs the pure planning of one file without holding up other calls: in slices, or for a large text in a worker.
import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { PLAN_BUNDLE } from '../../protocol/client/bundles';
import { codeOf, Failure } from '../../protocol/failure';
import type { OutlinedText } from '../clojure/edit/address';
import type { Edit } from '../clojure/edit/edit';
import { checkSplices, type FileOutcome, type FileTask, planFile, type SpliceTask } from '../clojure/edit/file-plan';
import { HabitsWanted } from '../clojure/edit/mending';
import type { Habits } from '../clojure/repair/habits';
import { Slices } from '../support/slices';
import { withFiles } from './locks';
import { MAX_FORM, outlineOf } from './outlines';
import type { PlanRequest } from './plan-worker';

/** One form is read without a pause, and one of this size takes some 20 ms. */
const MAX_IN_PROCESS = 2_000_000;
const MAX_REPAIRED_IN_PROCESS = 30_000;
const WORKER_MEMORY_MB = 1024;

async function askWorker(request: PlanRequest): Promise<FileOutcome> {
  const options = { workerData: request, resourceLimits: { maxOldGenerationSizeMb: WORKER_MEMORY_MB } };
  const worker = new Worker(join(__dirname, PLAN_BUNDLE), options);
  try {
    return ((await once(worker, 'message')) as [FileOutcome])[0];
  } catch (error) {
    if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new Failure('The file has too many forms to edit in 1 GB of memory.', 'Split it, or use a text tool.');
  } finally {
    void worker.terminate();
  }
}

/** One at a time, which bounds their memory. */
const inWorker = (request: PlanRequest): Promise<FileOutcome> => withFiles([PLAN_BUNDLE], () => askWorker(request));

const textsIn = (edit: Edit): string[] => Object.values(edit).filter((value) => typeof value === 'string');

/** Undefined when the work on this text belongs in the worker. */
async function modestOutline(
  path: string,
  text: string,
  added: string[],
  slices: Slices,
): Promise<OutlinedText | undefined> {
  const isLight = added.reduce((size, code) => size + code.length, 0) <= MAX_FORM;
  return isLight && text.length <= MAX_IN_PROCESS ? slices.run(outlineOf(path, text)) : undefined;
}

export async function planEdits(
  path: string,
  text: string | undefined,
  task: FileTask,
  habits: () => Promise<Habits>,
): Promise<FileOutcome> {
  const slices = new Slices();
  const source = await modestOutline(path, text ?? '', task.edits.flatMap(textsIn), slices);
  if (!source) return inWorker({ text, task });
  const old = text === undefined ? undefined : source;
  try {
    return await slices.run(planFile(old, task));
  } catch (error) {
    if (!(error instanceof HabitsWanted)) throw error;
    if (error.brokenLength > MAX_REPAIRED_IN_PROCESS) return inWorker({ text, task });
    return slices.run(planFile(old, task, await habits()));
  }
}

export async function planSplices(path: string, text: string, task: SpliceTask): Promise<FileOutcome> {
  const added = task.splices.map((splice) => splice.text);
  const source = await modestOutline(path, text, added, new Slices());
  return source ? checkSplices(source, task) : inWorker({ text, task });
}
