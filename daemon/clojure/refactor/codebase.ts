/** What a refactoring sees of a project, and what it gives back. */
import type { Analysis, Definition, Platform, Usage, VarName } from '../analysis/facts';
import { pathOfNamespace } from '../analysis/names';
import type { Resolved, Resolver } from '../analysis/resolver';
import { usagesIn } from '../analysis/usages';
import { Lines } from '../syntax/lines';
import type { Splice } from '../syntax/splice';

export interface CodeFile {
  path: string;
  text: string;
  analyses: readonly Analysis[];
}

export interface Codebase {
  files: readonly CodeFile[];
  /** Resolves names as the file at this path sees them. */
  resolver(from: string): Resolver;
  display(path: string): string;
}

export interface Spot {
  file: Pick<CodeFile, 'path' | 'text'>;
  offset: number;
}

/** A place that a person should look at. */
export interface UnsureSpot extends Spot {
  isChanged: boolean;
}

export interface Rewrite {
  /** A new file has no analyses, and no text. */
  file: CodeFile;
  /** In order, without overlap. */
  splices: Splice[];
  /** How many changes that is to a reader: indentation that only follows a name is none. */
  count: number;
  moveTo?: string;
}

export interface Refactoring {
  rewrites: Rewrite[];
  doubts: UnsureSpot[];
  /** The new name of each var and type. */
  renamed: (name: VarName) => VarName;
  /** Finds what may be the old name in text that is not code. `isNear` says that the file also has it as code. */
  mentions: (isNear: boolean) => RegExp;
  note?: string;
}

export interface Occurrence {
  file: CodeFile;
  usage: Usage;
  resolved: Resolved;
}

export interface Defined {
  file: CodeFile;
  definition: Definition;
}

/** Enough that an agent can add all the helpers that a move lacks in one go. */
const MAX_LISTED = 60;

export const fullName = ({ namespace, name }: VarName): string => `${namespace}/${name}`;

export const isType = (definition: Definition | undefined): boolean =>
  definition?.kind === 'record' || definition?.kind === 'type';

/** The platforms that read the file whatever it holds. A .cljc file has further ones only while a branch names them. */
export function mainPlatforms({ analyses }: CodeFile): Platform[] {
  const platforms = analyses.map(({ platform }) => platform);
  return platforms.length > 1 ? ['clj', 'cljs'] : platforms;
}

/** A bare symbol in a quote is only a word, whatever var has that name. */
export const isQuotedWord = ({ site, written, kind }: Usage): boolean =>
  site.quoting === 'quote' && !written.includes(kind === 'var' ? '/' : '.');

export const placeName = (codebase: Codebase, { file, offset }: Spot): string =>
  `${codebase.display(file.path)}:${new Lines(file.text).lineAt(offset)}`;

export function listed(names: Iterable<string>): string {
  const all = [...new Set(names)];
  return all.slice(0, MAX_LISTED).join(', ') + (all.length > MAX_LISTED ? ` and ${all.length - MAX_LISTED} more` : '');
}

export const definitionsIn = (file: CodeFile): Defined[] =>
  file.analyses
    .flatMap(({ definitions }) => definitions)
    .filter(({ kind }) => kind !== 'registration')
    .map((definition) => ({ file, definition }));

/** The file's usages of vars and types. A token that several platforms read comes once for each. */
export function occurrencesIn(
  codebase: Codebase,
  file: CodeFile,
  keep: (usage: Usage) => boolean = () => true,
): Occurrence[] {
  const resolver = codebase.resolver(file.path);
  return file.analyses
    .flatMap((analysis) =>
      usagesIn(analysis, (usage) => (usage.kind === 'var' || usage.kind === 'class') && keep(usage)),
    )
    .map((usage) => ({ file, usage, resolved: resolver.resolve(usage) }));
}

/** In order, with each change once however many platforms have asked for it. */
export const distinct = (splices: Splice[]): Splice[] =>
  [...new Map(splices.map((splice) => [splice.start, splice])).values()].sort((a, b) => a.start - b.start);

/** The path that a file would have for another namespace, if its path spells its own. */
export function siblingPath(path: string, from: string, to: string): string | undefined {
  const dot = path.lastIndexOf('.');
  const tail = `/${pathOfNamespace(from)}`;
  if (!path.slice(0, dot).replaceAll('\\', '/').endsWith(tail)) return undefined;
  const separator = path[dot - tail.length]!;
  return path.slice(0, dot - tail.length) + `/${pathOfNamespace(to)}`.replaceAll('/', separator) + path.slice(dot);
}
