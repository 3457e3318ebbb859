// Which files have, and which require, each namespace. It holds paths, so it outlives edits that change neither.
import { extname } from 'node:path';
import { requiredNamespaces } from '../../clojure/analysis/usages';
import { type Layout, namespaceAt } from './layout';
import { namespacesOf, type SourceFile } from './source-file';

interface Header {
  namespaces: string[];
  requires: string[];
  /** Equal for two versions of a file when one table fits both. */
  key: string;
}

const headers = new WeakMap<SourceFile, Header>();

export function headerOf(file: SourceFile): Header {
  if (!headers.has(file)) {
    const [namespaces, requires] = [namespacesOf(file), [...new Set(file.analyses.flatMap(requiredNamespaces))]];
    headers.set(file, { namespaces, requires, key: `${file.isIgnored} ${namespaces.join(' ')};${requires.join(' ')}` });
  }
  return headers.get(file)!;
}

function groupPaths(files: Iterable<SourceFile>, keysOf: (file: SourceFile) => string[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const file of files) {
    for (const key of keysOf(file)) if (!groups.get(key)?.push(file.path)) groups.set(key, [file.path]);
  }
  return groups;
}

export class NamespaceTable {
  readonly having: Map<string, string[]>;
  readonly requiring: Map<string, string[]>;
  /** Files outside the source roots, or ignored ones, that repeat a file of the roots: what a build leaves behind. */
  readonly copies = new Set<string>();

  constructor(files: ReadonlyMap<string, SourceFile>, layout: Layout) {
    this.having = groupPaths(files.values(), (file) => headerOf(file).namespaces);
    this.requiring = groupPaths(files.values(), (file) => headerOf(file).requires);
    const placeOf = ({ path }: SourceFile): string[] => [`${extname(path)} ${layout.subprojectOf(path)}`];
    for (const [namespace, paths] of this.having) {
      if (paths.length === 1) continue;
      const sameName = paths.filter((path) => `.${namespaceAt(layout.folder, path)}`.endsWith(`.${namespace}`));
      for (const rivals of groupPaths(
        sameName.map((path) => files.get(path)!),
        placeOf,
      ).values()) {
        if (rivals.length === 1) continue;
        const rooted = layout.roots.flatMap((root) =>
          rivals.filter((path) => namespaceAt(root.path, path) === namespace),
        );
        const tracked = rooted.filter((path) => !files.get(path)!.isIgnored);
        const originals = tracked.length > 0 ? tracked : rooted.slice(0, 1);
        for (const path of rivals) if (originals.length > 0 && !originals.includes(path)) this.copies.add(path);
      }
    }
  }
}
