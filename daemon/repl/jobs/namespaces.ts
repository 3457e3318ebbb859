// Makes sure that a namespace is there before code runs in it. Servers differ on one that is not: nbb uses another.
import { Failure } from '../../../protocol/failure';
import { explainThrown } from './errors';
import { type Job, Thrown } from './job';
import { stateOf } from './state';

const missing = (ns: string): Failure =>
  new Failure(
    `The namespace ${ns} does not exist: it is neither loaded nor on the classpath.`,
    'Check its name, or load its file with clojure_load_file.',
  );

const exists = (job: Job, ns: string): Promise<boolean> => job.query<boolean>(`(some? (find-ns '${ns}))`);

async function requireNamespace(job: Job, ns: string, folder: string): Promise<void> {
  const { dialect } = job.repl;
  // A load that failed earlier has left the name among the loaded libraries.
  const code = dialect === 'cljs' ? `(require '${ns})` : `(clojure.core/require '${ns} :reload)`;
  try {
    await job.evaluate({ code, ns: await job.defaultNamespace() });
  } catch (error) {
    if (!(error instanceof Thrown) || error.outcome.interrupted) throw error;
    const cause = await explainThrown(job, error, folder);
    // Clojure removes a half-loaded namespace by itself.
    if (dialect !== 'clj' && dialect !== 'cljs') await job.query(`(do (remove-ns '${ns}) nil)`);
    const path = ns.replaceAll('-', '_').replaceAll('.', '/');
    if (cause.includes(`Could not locate ${path}`) || cause.includes(`Could not find namespace: ${ns}`))
      throw missing(ns);
    throw new Failure(`The namespace ${ns} is not loaded, and requiring it failed: ${cause}`, 'Fix that error first.');
  }
}

async function provide(job: Job, ns: string, folder: string): Promise<void> {
  // Compiled ClojureScript cannot be asked.
  if (job.repl.dialect === 'cljs') return requireNamespace(job, ns, folder);
  if (await exists(job, ns)) return;
  await requireNamespace(job, ns, folder);
  if (!(await exists(job, ns))) throw missing(ns);
  job.notes.push(`${ns} was not loaded, so it was required first.`);
}

export async function ensureNamespace(job: Job, ns: string, folder: string): Promise<void> {
  const state = stateOf(job.repl);
  if (ns === (await job.defaultNamespace()) || state.namespaces.has(ns)) return;
  // Callers take turns, as a namespace that another is still loading exists, but only in part.
  const earlier = state.requiring;
  const turn = job.unlessHalted(earlier).then(() => provide(job, ns, folder));
  state.requiring = Promise.allSettled([earlier, turn]).then(() => undefined);
  await turn;
  state.namespaces.add(ns);
}

/** Whether the namespace has been removed since we saw it, in which case code that was sent to it has not run. */
export async function hasVanished(job: Job, ns: string): Promise<boolean> {
  if (job.repl.dialect === 'cljs' || (await exists(job, ns))) return false;
  const state = stateOf(job.repl);
  state.namespaces.delete(ns);
  // Its caller could otherwise never leave it.
  const caller = state.caller(job.actor);
  if (caller.ns === ns) caller.ns = undefined;
  return true;
}
