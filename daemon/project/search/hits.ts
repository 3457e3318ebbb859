// Where in one file a var, keyword, namespace or text occurs.
import type { Definition, Usage } from '../../clojure/analysis/facts';
import { qualifierSpan, usagesIn } from '../../clojure/analysis/usages';
import type { ProjectIndex } from '../model/project-index';
import { isDataFile, type SourceFile } from '../model/source-file';
import { spelled, type Subject, subjectOf } from './subjects';

export interface Hit {
  offset: number;
  /** An `unsure` use is quoted, or stands in a macro that may bind its name. */
  kind: 'definition' | 'use' | 'unsure' | 'text';
}

/** The file that defines the constructor `->Order` may only say `Order`. */
const writtenPartOf = (name: string): string => name.replace(/^(?:map)?->(?=\p{Lu})/u, '');

/** A file without this text cannot have the subject. A namespace may be spelled in parts, or as a Java package. */
export const clueOf = ({ kind, name }: Subject): string =>
  kind === 'namespace' ? name.split('.').at(-1)!.split(/[-_]/, 1)[0]! : writtenPartOf(name);

export const definedSubject = ({ kind, namespace, name }: Definition): Subject => ({
  kind: kind === 'registration' ? 'keyword' : 'var',
  namespace,
  name,
});

/** The namespace that a usage names, or of which it uses something from outside. */
function namespaceUsed(index: ProjectIndex, path: string, usage: Usage): string | undefined {
  const { kind, namespace, role, via, site } = usage;
  if (kind === 'namespace') return namespace;
  if (role === 'libspec' || (kind === 'keyword' && via !== 'alias')) return undefined;
  const needsOtherFiles = kind === 'class' || site.context.referredWhole.length > 0;
  const used = needsOtherFiles ? subjectOf(index, path, usage).namespace : namespace;
  return used === site.context.namespace ? undefined : used;
}

/** Looks for several subjects in one pass, as a name such as `-main` may mean hundreds. */
export class HitFinder {
  private readonly bySpelling: Map<string, Subject>;
  private readonly names: Set<string>;
  private readonly namespaces: Set<string | undefined>;

  constructor(
    private readonly index: ProjectIndex,
    subjects: Subject[],
  ) {
    this.bySpelling = new Map(subjects.map((subject) => [spelled(subject), subject]));
    const named = subjects.filter(({ kind }) => kind !== 'namespace');
    this.names = new Set(named.flatMap(({ name }) => [name, `->${name}`, `map->${name}`]));
    this.namespaces = new Set(subjects.filter(({ kind }) => kind === 'namespace').map(({ name }) => name));
  }

  /** Each subject's hits in order of position, and each once, however many platforms read it. */
  hitsIn({ path, analyses }: SourceFile): Map<Subject, Hit[]> {
    const found = new Map<Subject, Map<number, Hit['kind']>>();
    const add = (spelling: string, offset: number, kind: Hit['kind']): void => {
      const subject = this.bySpelling.get(spelling);
      if (subject) found.set(subject, (found.get(subject) ?? new Map<number, Hit['kind']>()).set(offset, kind));
    };
    for (const analysis of analyses) {
      for (const usage of usagesIn(analysis, (one) => this.mayBeSought(path, one))) {
        const kind = this.isUnsure(path, usage) ? 'unsure' : 'use';
        for (const spelling of this.spellingsOf(path, usage)) add(spelling, usage.start, kind);
      }
      for (const { start, facts } of analysis.forms) {
        for (const { name, nameSpan } of facts.namespaces) add(name, start + nameSpan.start, 'definition');
        for (const definition of facts.definitions) {
          if (this.names.has(definition.name))
            add(spelled(definedSubject(definition)), start + definition.nameSpan.start, 'definition');
        }
      }
    }
    const inOrder = (kinds: Map<number, Hit['kind']>): Hit[] =>
      [...kinds].map(([offset, kind]) => ({ offset, kind })).sort((a, b) => a.offset - b.offset);
    return new Map([...found].map(([subject, kinds]) => [subject, inOrder(kinds)]));
  }

  private mayBeSought(path: string, usage: Usage): boolean {
    const isCandidate =
      this.names.has(usage.name) ||
      (this.namespaces.size > 0 && this.namespaces.has(namespaceUsed(this.index, path, usage)));
    // In data, only a full name can mean a var.
    return isCandidate && !(usage.kind === 'var' && usage.via !== 'full' && isDataFile(path));
  }

  /** What a usage is a use of: itself, its namespace, and for a constructor its record or type. */
  private spellingsOf(path: string, usage: Usage): string[] {
    const { index } = this;
    const { definition } = index.resolver(path).resolve(usage);
    const owner = definition?.kind === 'constructor' ? `${definition.namespace}/${definition.owner}` : [];
    return [spelled(subjectOf(index, path, usage)), namespaceUsed(index, path, usage) ?? [], owner].flat();
  }

  private isUnsure(path: string, usage: Usage): boolean {
    const mayBeBound = usage.kind === 'var' && usage.role === 'value' && !qualifierSpan(usage);
    return mayBeBound && this.index.resolver(path).isUnsure(usage);
  }
}

/** The text in the line endings of the file that it is sought in. */
export const inEndingsOf = (file: string, sought: string): string =>
  sought.includes('\n') ? sought.replace(/\r?\n/g, file.includes('\r\n') ? '\r\n' : '\n') : sought;

/** The first place in each line where the text starts. */
export function* textOffsets(file: string, text: string): Generator<number> {
  const sought = inEndingsOf(file, text);
  for (let at = file.indexOf(sought); at >= 0;) {
    yield at;
    const lineEnd = file.indexOf('\n', at);
    at = lineEnd < 0 ? -1 : file.indexOf(sought, lineEnd + 1);
  }
}
