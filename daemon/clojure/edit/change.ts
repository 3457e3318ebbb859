/** What the parts of a plan share. */
import type { Span } from '../syntax/reader';
import type { Splice } from '../syntax/splice';
import type { OutlinedText } from './address';

export interface MendedCode {
  text: string;
  /** In words. Empty when the code read as it was. */
  repairs: string[];
}

export interface NewCode {
  text: string;
  /** What to call it in a refusal. */
  what: string;
  /** The text that it replaces. */
  old?: string;
  /** Where a patch wrote. */
  within?: Span[];
}

export interface Planning {
  /** The file's path, whose ending tells its dialect. */
  name: string;
  source: OutlinedText;
  /** How many lines off a target's line may be. */
  padding: number;
  /** Gives code that reads, or throws a Failure. */
  mend(code: NewCode): MendedCode;
}

/** A splice, and the edits that asked for it. */
export interface Change extends Splice {
  indexes: number[];
  /** What it may change and no other edit may touch: the splice without the whitespace that it tidies. */
  claim: Span;
  /** Where the form starts that it replaces, or beside which it inserts. */
  anchor: number;
  repairs: string[];
}
