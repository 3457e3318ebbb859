// Makes a REPL agree with the files, and does no more. Loads, edits and test runs all come here.
import { Failure } from '../../../protocol/failure';
import { reloadingOf } from '../dialects/reloading';
import { loadText, valueFields } from '../jobs/evaluate';
import type { Job } from '../jobs/job';
import { FormByForm } from './form-by-form';
import type { Reloaded, ReloadRequest, Trouble } from './outcome';
import { programsFor } from './programs';
import { analysisFor, type Source } from './source';
import { Sources } from './sources';
import { reloadWholeFiles } from './whole-files';

class Queue {
  last: Promise<unknown> = Promise.resolve();
}

/** One at a time in each REPL, as each plans from what the last one left. */
export function reload(job: Job, sources: Sources, wish: ReloadRequest): Promise<Reloaded> {
  const { host } = reloadingOf(job.dialect);
  const queue = job.state.part(Queue);
  const earlier = queue.last;
  const done = job
    .unlessHalted(earlier.then(() => undefined))
    .then(() =>
      host ? new FormByForm(job, programsFor(host), sources, wish).run() : reloadWholeFiles(job, sources, wish),
    );
  queue.last = Promise.allSettled([earlier, done]);
  return done;
}

export const reloadedFiles = (job: Job, { reloaded }: Reloaded): string[] =>
  [...reloaded].map((path) => job.project.display(path));

export function describeTrouble(job: Job, { path, message }: Trouble): string {
  const name = job.project.display(path);
  return message.includes(name) ? message : `${name}: ${message}`;
}

function requireSuccess(job: Job, outcome: Reloaded): void {
  const troubles = [...new Set(outcome.troubles.values())];
  if (troubles.length === 0) return;
  job.resultsSoFar = () => ({ reloaded: reloadedFiles(job, outcome) });
  throw new Failure(troubles.map((trouble) => describeTrouble(job, trouble)).join('\n\n'), 'Fix that, and load again.');
}

/** The namespace that a file is, or is a part of. Undefined for a script. */
function sourceWith(sources: Sources, path: string): Source | undefined {
  const file = sources.index.file(path);
  const { namespace } = file ? analysisFor(file, sources.setting.platform) : {};
  if (file && namespace?.kind === 'ns') sources.choose(namespace.name, file);
  const source = namespace && sources.get(namespace.name);
  return source?.files.includes(file!) ? source : undefined;
}

export async function loadFile(job: Job, path: string, text: string): Promise<Record<string, unknown>> {
  job.requireSuited(path);
  const sources = job.dialect.runtime && (await Sources.of(job));
  const named = sources && sourceWith(sources, path);
  if (!named) return { ...valueFields(job, await loadText(job, path, text)), ns: undefined };
  const outcome = await reload(job, sources, { roots: [named], named });
  requireSuccess(job, outcome);
  outcome.reloaded.delete(path);
  const [lastDefined] = named.forms.at(-1)!.defines;
  const { value = lastDefined && `#'${named.name}/${lastDefined}` } = outcome;
  return { ...valueFields(job, { value }), reloaded: reloadedFiles(job, outcome) };
}

export async function loadAllChanged(job: Job): Promise<Record<string, unknown>> {
  const sources = await Sources.of(job);
  const outcome = await reload(job, sources, { roots: sources.changed, isEverything: true });
  requireSuccess(job, outcome);
  if (outcome.reloaded.size === 0) job.notes.push('The REPL already agrees with the files.');
  return { reloaded: reloadedFiles(job, outcome) };
}

/** The namespaces of files that were just written. A namesake of a file on the class path is left out. */
export function editedSources(job: Job, sources: Sources, paths: string[]): Source[] {
  return paths.flatMap((path) => {
    const file = sources.index.file(path);
    const rival = file?.namespace === undefined ? undefined : sources.get(file.namespace);
    if (!rival || rival.files.includes(file!) || !sources.isOnClassPath(rival.files[0]!.path))
      return sourceWith(sources, path) ?? [];
    const [name, other] = [path, rival.files[0]!.path].map((one) => job.project.display(one));
    job.notes.push(`${name} was not loaded: this REPL takes ${rival.name} from ${other}.`);
    return [];
  });
}

/** `texts` has undefined for a file that was removed. `onLoaded` is told of each of the others that has loaded. */
export async function loadEdited(
  job: Job,
  texts: Map<string, string | undefined>,
  onLoaded: (path: string) => void,
): Promise<Record<string, unknown>> {
  const sources = await Sources.of(job);
  const roots = editedSources(job, sources, [...texts.keys()]);
  const outcome = await reload(job, sources, { roots });
  const loaded = sources.inLoadOrder(roots).filter(({ name }) => !outcome.troubles.has(name));
  for (const { path } of loaded.flatMap(({ files }) => files)) if (texts.has(path)) onLoaded(path);
  for (const path of texts.keys()) outcome.reloaded.delete(path);
  requireSuccess(job, outcome);
  for (const [path, text] of texts) {
    const isPart = loaded.some(({ files }) => files.some((file) => file.path === path));
    if (text === undefined || isPart || sources.index.file(path)?.namespace !== undefined) continue;
    await loadText(job, path, text);
    onLoaded(path);
  }
  return { reloaded: reloadedFiles(job, outcome) };
}
