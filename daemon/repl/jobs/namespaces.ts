// Makes sure that a namespace is there before code runs in it. Servers differ on one that is not: nbb uses another.
import { Failure } from '../../../protocol/failure';
import { pathOfNamespace } from '../../clojure/analysis/names';
import { explainThrown } from './errors';
import type { Job } from './job';
import { Thrown } from './wire';

const missing = (ns: string): Failure =>
  new Failure(
    `The namespace ${ns} does not exist: it is neither loaded nor on the classpath.`,
    'Check its name, or load its file with clojure_load_file.',
  );

const exists = (job: Job, ns: string): Promise<boolean> => job.query<boolean>(`(some? (find-ns '${ns}))`);

async function requireNamespace(job: Job, ns: string): Promise<void> {
  const { dialect } = job;
  try {
    await job.evaluate({ code: dialect.requiring(ns), ns: dialect.defaultNamespace, own: true });
  } catch (error) {
    if (!(error instanceof Thrown) || error.outcome.interrupted || error.verdict?.isOutage) throw error;
    const cause = await explainThrown(job, error);
    if (dialect.keepsHalfLoaded) await job.query(`(do (remove-ns '${ns}) nil)`);
    const path = pathOfNamespace(ns);
    const notFound = [`Could not locate ${path}`, `Could not find namespace: ${ns}`, `"${ns}" is not available`];
    if (notFound.some((words) => cause.includes(words))) throw missing(ns);
    throw new Failure(`The namespace ${ns} is not loaded, and requiring it failed: ${cause}`, 'Fix that error first.');
  }
}

async function provide(job: Job, ns: string): Promise<void> {
  if (job.dialect.isCompiled) return requireNamespace(job, ns);
  if (await exists(job, ns)) return;
  await requireNamespace(job, ns);
  if (!(await exists(job, ns))) throw missing(ns);
  job.notes.push(`${ns} was not loaded, so it was required first.`);
}

export async function ensureNamespace(job: Job, ns: string): Promise<void> {
  const { state } = job;
  const { namespaces } = job.wire.contents;
  if (ns === job.dialect.defaultNamespace || namespaces.has(ns)) return;
  // Callers take turns, as a namespace that another is still loading exists, but only in part.
  const earlier = state.requiring;
  const turn = job.unlessHalted(earlier).then(() => provide(job, ns));
  state.requiring = Promise.allSettled([earlier, turn]).then(() => undefined);
  await turn.catch((error: unknown) => {
    // Its caller could otherwise never leave it.
    if (error instanceof Failure && job.currentNamespace === ns) job.currentNamespace = job.dialect.defaultNamespace;
    throw error;
  });
  namespaces.add(ns);
}

/** Whether the namespace has been removed since we saw it, in which case code that was sent to it has not run. */
export async function hasVanished(job: Job, ns: string): Promise<boolean> {
  if (job.dialect.isCompiled || (await exists(job, ns))) return false;
  job.wire.contents.namespaces.delete(ns);
  return true;
}
