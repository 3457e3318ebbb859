// Runs the pure planning of one file without holding up other calls: in slices, or for a large text in a worker.
import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { PLAN_BUNDLE } from '../../protocol/client/bundles';
import { codeOf, Failure } from '../../protocol/failure';
import type { Edit } from '../clojure/edit/edit';
import { checkSplices, type FileOutcome, type FileTask, planFile, type SpliceTask } from '../clojure/edit/file-plan';
import { withFiles } from './locks';
import { outlineOf } from './outlines';
import type { PlanRequest } from './plan-worker';
import { Slices } from '../support/slices';

/** Reading this much takes some 20 ms, and cannot be paused. */
const MAX_IN_PROCESS = 2_000_000;
/** New code is read several times over. */
const NEW_CODE_WEIGHT = 8;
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

const isLarge = (text: string | undefined, added: string[]): boolean =>
  added.reduce((size, code) => size + NEW_CODE_WEIGHT * code.length, text?.length ?? 0) > MAX_IN_PROCESS;

const textsIn = (edit: Edit): string[] => Object.values(edit).filter((value) => typeof value === 'string');

export function planEdits(path: string, text: string | undefined, task: FileTask): Promise<FileOutcome> {
  if (isLarge(text, task.edits.flatMap(textsIn))) return inWorker({ text, task });
  return new Slices().run(planFile(text === undefined ? undefined : outlineOf(path, text), task));
}

export async function planSplices(path: string, text: string, task: SpliceTask): Promise<FileOutcome> {
  const added = task.splices.map((splice) => splice.text);
  return isLarge(text, added) ? inWorker({ text, task }) : checkSplices(outlineOf(path, text), task);
}
