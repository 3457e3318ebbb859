import { analysing } from '../../clojure/analysis/analyse';
import type { Analysis, LintAs } from '../../clojure/analysis/facts';
import type { Slices } from '../../support/slices';

export interface FileText {
  /** The real path; for a file in a jar, `/path/of.jar:its/name.clj`. */
  path: string;
  /** The unsaved text, if there is any. Without a byte order mark. */
  text: string;
  isDirty: boolean;
  hasBom: boolean;
  /** When the file on disk last changed, in milliseconds. */
  changedAt: number;
  /** Git ignores it. It counts because it lies in a source root. */
  isIgnored: boolean;
  /** The saved text that the index first saw, once the file has another. A REPL may have loaded that. */
  original?: { text: string; changedAt: number };
}

/** It is the same object for as long as nothing about it changes. */
export interface SourceFile extends FileText {
  /** One for each platform that reads the file. */
  analyses: readonly Analysis[];
  /** Of its first `ns` form, or else its first `in-ns`. */
  namespace: string | undefined;
}

/** What is known of a text that is not a file of the folder on disk. */
export const NOT_ON_DISK = { isDirty: false, hasBom: false, changedAt: 0, isIgnored: false };

export const isDataFile = (path: string): boolean => /\.edn$/i.test(path);

export const sourceFile = (file: FileText, analyses: readonly Analysis[]): SourceFile => ({
  ...file,
  analyses,
  namespace: analyses.find(({ namespace }) => namespace)?.namespace?.name,
});

/** Every namespace that the file starts or continues. */
export const namespacesOf = ({ analyses }: SourceFile): string[] => [
  ...new Set(analyses.flatMap(({ namespaces }) => namespaces.map(({ name }) => name))),
];

const originalOf = (previous: SourceFile | undefined, next: FileText): FileText['original'] =>
  previous && !previous.isDirty && (previous.changedAt !== next.changedAt || previous.text !== next.text)
    ? { text: previous.text, changedAt: previous.changedAt }
    : undefined;

/** Analyses the texts of one folder's files, paying only for the forms that are new. */
export class Analyser {
  lintAs: LintAs = new Map();
  /** The files of the last planned edit, which are likely to be written next. */
  planned = new Map<string, SourceFile>();

  async analyse(found: FileText, previous: SourceFile | undefined, slices: Slices): Promise<SourceFile> {
    const { lintAs } = this;
    const file = { ...found, original: previous?.original ?? originalOf(previous, found) };
    const same = [previous, this.planned.get(file.path)].find(
      (known) => known?.text === file.text && known.analyses[0]?.lintAs === lintAs,
    );
    if (!same) {
      return sourceFile(
        file,
        await slices.run(analysing(file.path, file.text, { previous: previous?.analyses, lintAs })),
      );
    }
    const isUnchanged = (Object.keys(file) as (keyof FileText)[]).every(
      (key) => key === 'text' || same[key] === file[key],
    );
    return isUnchanged ? same : sourceFile({ ...file, text: same.text }, same.analyses);
  }
}
