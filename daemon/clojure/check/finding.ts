import type { Analysis } from '../analysis/facts';
import type { Resolver } from '../analysis/resolver';

export type FindingKind =
  | 'syntax'
  | 'unresolved-symbol'
  | 'unresolved-alias'
  | 'unresolved-var'
  | 'unresolved-namespace'
  | 'wrong-arity'
  | 'use-before-definition'
  | 'private-var'
  | 'macro-as-value'
  | 'circular-require'
  | 'file-name';

/** Something that would not compile, or would throw when it is called. */
export interface Problem {
  offset: number;
  kind: FindingKind;
  /** The name that it is about, as it is written. */
  subject: string;
  message: string;
}

export interface Finding extends Problem {
  path: string;
  line: number;
  column: number;
}

export interface CheckedFile {
  path: string;
  /** One for each platform. */
  analyses: readonly Analysis[];
}

/** The project at one moment, as a check sees it. */
export interface Snapshot {
  readonly files: readonly CheckedFile[];
  readonly roots: readonly { path: string; subproject: string }[];
  file(path: string): CheckedFile | undefined;
  /** Resolves names as the file at `from` sees them. */
  resolver(from: string): Resolver;
}
