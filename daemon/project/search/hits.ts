// Where in one file a var, keyword, namespace or text occurs.
import type { Analysis, Definition, Usage } from '../../clojure/analysis/facts';
import { packageOf } from '../../clojure/analysis/names';
import { qualifierSpan, usagesIn } from '../../clojure/analysis/usages';
import type { ProjectIndex } from '../model/project-index';
import { isDataFile, type SourceFile } from '../model/source-file';
import { type Subject, subjectOf } from './subjects';

export interface Hit {
  offset: number;
  /** An `unsure` use is quoted, or stands in a macro that may bind its name. */
  kind: 'definition' | 'use' | 'unsure' | 'text';
}

/** A file without this text cannot have the subject. A namespace may be spelled in parts, or as a Java package. */
export const clueOf = ({ kind, name }: Subject): string =>
  kind === 'namespace' ? name.split('.').at(-1)!.split(/[-_]/, 1)[0]! : name;

export function definitionsIn({ definitions }: Analysis, { kind, namespace, name }: Subject): Definition[] {
  const isOfKind = (found: Definition): boolean => kind === (found.kind === 'registration' ? 'keyword' : 'var');
  return definitions.filter((found) => found.name === name && found.namespace === namespace && isOfKind(found));
}

function definitionOffsets(analysis: Analysis, subject: Subject): number[] {
  const found =
    subject.kind === 'namespace'
      ? analysis.namespaces.filter(({ name }) => name === subject.name)
      : definitionsIn(analysis, subject);
  return found.map(({ nameSpan }) => nameSpan.start);
}

/** A namespace is used where it is named, and where another one uses something of it. */
function usesNamespace(usage: Usage, meant: () => Subject, namespace: string): boolean {
  if (usage.kind === 'namespace') return usage.name === namespace;
  if (usage.site.context.namespace === namespace || usage.role === 'libspec') return false;
  if (usage.kind === 'keyword') return usage.via === 'alias' && usage.namespace === namespace;
  if (usage.kind === 'class') return usage.namespace === packageOf(namespace);
  const mayBeReferred = usage.site.context.referredWhole.length > 0;
  return mayBeReferred ? meant().namespace === namespace : usage.namespace === namespace;
}

function usesName(usage: Usage, meant: () => Subject, subject: Subject, index: ProjectIndex, path: string): boolean {
  if ((usage.kind === 'keyword') !== (subject.kind === 'keyword') || !usage.name.endsWith(subject.name)) return false;
  if (usage.name === subject.name) return usage.kind !== 'namespace' && meant().namespace === subject.namespace;
  // A record or type is also used through its constructors.
  const { definition } = index.resolver(path).resolve(usage);
  return (
    definition?.kind === 'constructor' &&
    definition.owner === subject.name &&
    definition.namespace === subject.namespace
  );
}

/** In order of position, and each once, however many platforms read it. */
export function hitsOf(index: ProjectIndex, { path, analyses }: SourceFile, subject: Subject): Hit[] {
  const isUse = (usage: Usage): boolean => {
    const meant = (): Subject => subjectOf(index, path, usage);
    return subject.kind === 'namespace'
      ? usesNamespace(usage, meant, subject.name)
      : usesName(usage, meant, subject, index, path);
  };
  const isUnsure = (usage: Usage): boolean =>
    usage.kind === 'var' && usage.role === 'value' && !qualifierSpan(usage) && index.resolver(path).isUnsure(usage);

  const kinds = new Map<number, Hit['kind']>();
  for (const analysis of analyses) {
    for (const usage of usagesIn(analysis, isUse)) {
      // In data, only a full name can mean a var.
      if (isDataFile(path) && usage.kind === 'var' && usage.via !== 'full') continue;
      kinds.set(usage.start, isUnsure(usage) ? 'unsure' : 'use');
    }
    for (const offset of definitionOffsets(analysis, subject)) kinds.set(offset, 'definition');
  }
  return [...kinds].map(([offset, kind]) => ({ offset, kind })).sort((a, b) => a.offset - b.offset);
}

/** The text in the line endings of the file that it is sought in. */
const inEndingsOf = (file: string, sought: string): string =>
  sought.includes('\n') ? sought.replace(/\r?\n/g, file.includes('\r\n') ? '\r\n' : '\n') : sought;

/** Where the text starts: everywhere, or at the first such place of each line. */
export function* textOffsets(file: string, text: string, which: 'all' | 'one a line'): Generator<number> {
  const sought = inEndingsOf(file, text);
  for (let at = file.indexOf(sought); at >= 0;) {
    yield at;
    const passed = which === 'all' ? at : file.indexOf('\n', at);
    at = passed < 0 ? -1 : file.indexOf(sought, passed + 1);
  }
}
