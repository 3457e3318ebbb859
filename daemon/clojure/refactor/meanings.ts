/** The last guard of a refactoring: afterwards every name means what it meant, and no namespace requires itself. */
import { Failure } from '../../../protocol/failure';
import type { Platform, Usage, VarName } from '../analysis/facts';
import { requiredNamespaces } from '../analysis/usages';
import type { Steps } from '../syntax/steps';
import {
  type Codebase,
  type CodeFile,
  fullName,
  isQuotedWord,
  mainPlatforms,
  occurrencesIn,
  placeName,
  type Refactoring,
  type Spot,
} from './codebase';

type Meanings = Map<string, Spot[]>;

/** A move adds and removes `ns` and `declare` forms, and libspecs. */
const counts = (usage: Usage): boolean =>
  usage.role !== 'libspec' && usage.written !== 'ns' && usage.written !== 'declare' && !isQuotedWord(usage);

function* meaningsIn(codebase: Codebase, paths: Set<string>, renamed: (name: VarName) => VarName): Steps<Meanings> {
  const meanings: Meanings = new Map();
  for (const file of codebase.files.filter(({ path }) => paths.has(path))) {
    for (const { usage, resolved } of occurrencesIn(codebase, file, counts)) {
      if (!mainPlatforms(file).includes(usage.site.context.platform)) continue;
      // A name that nothing is known to define has no more than its spelling.
      const isUnknown = !resolved.definition && usage.via === 'own' && resolved.namespace === usage.namespace;
      const key = `${isUnknown ? resolved.name : fullName(renamed(resolved))} on ${usage.site.context.platform}`;
      const place = { file, offset: usage.start };
      if (!meanings.get(key)?.push(place)) meanings.set(key, [place]);
    }
    yield;
  }
  return meanings;
}

export function* requireSameMeanings(before: Codebase, after: Codebase, refactoring: Refactoring): Steps<void> {
  const { rewrites } = refactoring;
  const paths = new Set(rewrites.flatMap(({ file, moveTo }) => [file.path, moveTo ?? file.path]));
  const now = yield* meaningsIn(after, paths, (name) => name);
  for (const [meaning, places] of yield* meaningsIn(before, paths, refactoring.renamed)) {
    if (now.get(meaning)?.length === places.length) continue;
    throw new Failure(
      `No file was changed: the uses of ${meaning}, such as at ${placeName(before, places[0]!)}, would not all keep their meaning.`,
      'Make this change with clojure_edit_files.',
    );
  }
}

/** Only the start of a form over 1 MB is analysed, so the uses in the rest of it could not follow. */
export function refuseGiantForms(codebase: Codebase, names: string[]): void {
  for (const file of codebase.files) {
    const giant = file.analyses[0]?.forms.find(
      ({ facts }) => facts.isPartial && names.some((name) => facts.source.includes(name)),
    );
    if (!giant) continue;
    throw new Failure(
      `The form at ${placeName(codebase, { file, offset: giant.start })} has the name, and is over the limit of 1 MB.`,
      'Split that form, or make this change with clojure_edit_files.',
    );
  }
}

/** The namespaces on a way from `start` back to itself, if there is one. */
export function cycleThrough(files: readonly CodeFile[], start: string, platform: Platform): string[] | undefined {
  const requires = new Map<string, string[]>();
  for (const analysis of files.flatMap(({ analyses }) => analyses)) {
    const name = analysis.namespace?.name;
    if (!name || analysis.platform !== platform) continue;
    // ClojureScript's macros are another world's namespace, even under the same name.
    const loaded = { ...analysis, requires: analysis.requires.filter(({ forMacros }) => !forMacros) };
    requires.set(name, [...(requires.get(name) ?? []), ...requiredNamespaces(loaded)]);
  }
  const ways = new Map([[start, [start]]]);
  for (const [name, way] of ways) {
    for (const required of requires.get(name) ?? []) {
      if (required === start) return [...way, start];
      if (!ways.has(required)) ways.set(required, [...way, required]);
    }
  }
  return undefined;
}
