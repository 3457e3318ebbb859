// A thread that plans the edits of one large file, and ends.
import { parentPort, workerData } from 'node:worker_threads';
import { sourceOf } from '../clojure/edit/address';
import { checkSplices, type FileOutcome, type FileTask, planFile, type SpliceTask } from '../clojure/edit/file-plan';
import { Habits } from '../clojure/repair/habits';
import { finish } from '../clojure/syntax/steps';

export interface PlanRequest {
  text: string | undefined;
  task: FileTask | SpliceTask;
}

function outcomeOf({ text, task }: PlanRequest): FileOutcome {
  if ('splices' in task) return checkSplices(sourceOf(text ?? ''), task);
  return finish(planFile(text === undefined ? undefined : sourceOf(text), task, new Habits()));
}

parentPort!.postMessage({ ...outcomeOf(workerData as PlanRequest), outline: undefined });
