// Reloads a compiled REPL, which cannot look into its own namespaces: changed files, and all that require them.
import { basename } from 'node:path';
import { explainThrown } from '../jobs/errors';
import { loadText } from '../jobs/evaluate';
import type { Job } from '../jobs/job';
import { Thrown } from '../jobs/wire';
import { RUNTIME, runtimeNamespace } from '../runtime/namespaces';
import clearing from './clojure/clearing.cljc?raw';
import { digestOf } from './forms';
import { blockedBy, loadOrderOf, type Reloaded, type ReloadRequest } from './outcome';
import type { Source } from './source';
import type { Sources } from './sources';

interface Loaded {
  digest: string;
  turn: number;
  /** The project's namespaces whose multimethods it has added to. */
  extended: string[];
}

class LoadedFiles {
  readonly byName = new Map<string, Loaded>();
  turn = 0;
}

const extendedBy = ({ forms }: Source): string[] =>
  forms.flatMap(({ facts }) =>
    facts.extensions.flatMap(({ kind, target }) => (kind === 'method' ? target.namespace : [])),
  );

const CLEARING = runtimeNamespace(clearing, [RUNTIME]);
const FIXTURES = ['cljs-test-once-fixtures', 'cljs-test-each-fixtures'];

/** Takes away what the file no longer defines, from the compiler too, and loads it. */
async function loadAfresh(job: Job, { name, forms, files }: Source): Promise<string | undefined> {
  const { path, text } = files[0]!;
  const defined = new Set(forms.flatMap(({ defines }) => defines));
  const vars = await job.query<[name: string, file?: string][]>(
    `(for [[k v] (ns-interns '${name})] [(str k) (:file (meta v))])`,
  );
  const isFromFile = (file = ''): boolean => basename(file) === basename(path);
  const gone = vars.filter(([own, file]) => !defined.has(own) && (isFromFile(file) || FIXTURES.includes(own)));
  const multimethods = forms.flatMap(({ kind, defines }) => (kind === 'multi' ? defines : []));
  await job.call(CLEARING, 'clear!', [name, [...gone.map(([own]) => own), ...multimethods]]);
  // Expanding it tells the compiler. Running it would only give a warning.
  const unmapping = gone.map(([own]) => `(macroexpand-1 '(ns-unmap '${name} '${own}))`).join(' ');
  if (unmapping) await job.query(`(do ${unmapping} nil)`);
  return (await loadText(job, path, text)).value;
}

export async function reloadWholeFiles(job: Job, sources: Sources, wish: ReloadRequest): Promise<Reloaded> {
  // A runtime that has been replaced shows only when it is asked something.
  await job.query('nil');
  const loaded = job.state.part(LoadedFiles);
  const { byName } = loaded;
  const held = [...byName.keys()].flatMap((name) => sources.get(name) ?? []);
  const { order, troubles } = loadOrderOf(job, sources, [...wish.roots, ...held]);
  const wanted = new Set(wish.isEverything ? order : sources.inLoadOrder(wish.roots));
  const digestFor = (source: Source): string => digestOf(source.layout + sources.macroTextsOf(source).join());
  const isChanged = (source: Source): boolean =>
    wanted.has(source) && byName.get(source.name)?.digest !== digestFor(source);
  // A method that was deleted goes only with its multimethod.
  const renewed = new Set(order.filter(isChanged).flatMap(({ name }) => byName.get(name)?.extended ?? []));
  const result: Reloaded = {
    reloaded: new Set(),
    troubles,
    turn: 0,
    isAffectedSince: (name, turn) => (byName.get(name)?.turn ?? Infinity) > turn,
  };

  for (const source of order) {
    const { name, requires, files } = source;
    const { path } = files[0]!;
    const before = byName.get(name);
    const isBehind = before && requires.some((other) => (byName.get(other)?.turn ?? 0) > before.turn);
    if (!isChanged(source) && !isBehind && !renewed.has(name) && source !== wish.named) continue;
    const trouble = blockedBy(source, troubles);
    if (trouble) {
      troubles.set(name, trouble);
      continue;
    }
    job.progress(`Loading ${job.project.display(path)}`);
    // A load that fails halfway leaves neither the old code nor the new.
    const entry = { digest: '', turn: ++loaded.turn, extended: extendedBy(source) };
    byName.set(name, entry);
    if (before || wish.isEverything) result.reloaded.add(path);
    try {
      const value = await loadAfresh(job, source);
      if (source === wish.named) result.value = value;
      entry.digest = digestFor(source);
    } catch (error) {
      if (!(error instanceof Thrown) || error.verdict?.isOutage || job.isHalted) throw error;
      troubles.set(name, { path, message: await explainThrown(job, error) });
      await job.call(CLEARING, 'restore!');
    }
  }
  return { ...result, turn: loaded.turn };
}
