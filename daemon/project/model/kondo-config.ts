// The `:lint-as` of a folder's clj-kondo configurations: its own, its subprojects', and those that libraries export.
import { basename } from 'node:path';
import type { LintAs } from '../../clojure/analysis/facts';
import { readLintAs } from '../../clojure/analysis/lint-as';
import { readIfReadable } from '../files/read';

export const KONDO_DIRECTORY = '.clj-kondo';

/** Code in these places is the linter's, and may even borrow the namespace of the library that it describes. */
export const isKondoFile = (path: string): boolean => /(?:^|[/\\])(?:\.clj-kondo|clj-kondo\.exports)[/\\]/.test(path);

export const isKondoConfig = (path: string): boolean => basename(path) === 'config.edn' && isKondoFile(path);

/** Keeps `previous` if nothing differs, as another object would have every file analysed again. */
export function lintAsOf(configs: string[], previous: LintAs): LintAs {
  const outermostLast = configs.toSorted((a, b) => b.length - a.length);
  const merged = new Map(outermostLast.flatMap((config) => [...readLintAs(readIfReadable(config) ?? '')]));
  const isSame = merged.size === previous.size && [...merged].every(([macro, like]) => previous.get(macro) === like);
  return isSame ? previous : merged;
}
