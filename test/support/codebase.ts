import { analyseFile } from '../../daemon/clojure/analysis/analyse';
import { Resolver } from '../../daemon/clojure/analysis/resolver';
import { findingAdded } from '../../daemon/clojure/check/added';
import { Checker } from '../../daemon/clojure/check/check';
import type { CheckedFile, Snapshot } from '../../daemon/clojure/check/finding';
import { finish } from '../../daemon/clojure/syntax/steps';

/** A project in memory, with its sources under `src`. An undefined text removes a file of `base`. */
export function codebaseOf(texts: Record<string, string | undefined>, base?: Snapshot): Snapshot {
  const byPath = new Map<string, CheckedFile>(base?.files.map((file) => [file.path, file]));
  for (const [path, text] of Object.entries(texts)) {
    if (text === undefined) byPath.delete(path);
    else byPath.set(path, { path, analyses: analyseFile(path, text, { previous: byPath.get(path)?.analyses }) });
  }
  const files = [...byPath.values()];
  const all = files.flatMap(({ analyses }) => analyses);
  const resolver = new Resolver((name) => all.filter(({ namespaces }) => namespaces.some((ns) => ns.name === name)));
  return {
    files,
    roots: [{ path: 'src', subproject: '' }],
    file: (path) => byPath.get(path),
    resolver: () => resolver,
  };
}

export function findingsOf(codebase: Snapshot, files = codebase.files) {
  const checker = new Checker(codebase);
  return files.flatMap((file) => finish(checker.checking(file)));
}

export const findingsAddedBy = (base: Snapshot, texts: Record<string, string | undefined>) =>
  finish(findingAdded(base, codebaseOf(texts, base), Object.keys(texts)));
