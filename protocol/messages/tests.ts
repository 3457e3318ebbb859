// What a test run answers, and what a watch waits for.
import { type Place, request } from './daemon';

/** Answers with the state of the project's code, as soon as that is not `since`. */
export const AwaitChange = request<{ place: Place; since?: string }, string>('project/await-change');

export type Summary = Record<'test' | 'pass' | 'fail' | 'error', number>;

export interface TestFailure {
  var?: string;
  file?: string;
  line?: number;
  expected?: string;
  /** The value, or the exception with its causes and frames. */
  actual?: string;
  /** Instead of a long `actual`: where the two values of an `=` differ. */
  diff?: { path: string; character?: number; expected?: string; actual?: string }[];
  message?: string;
  /** How many failures of this kind there are, and which other tests have one. */
  count?: number;
  also?: string[];
  /** Instead of all that: why a file did not load, and the test namespaces that need it. */
  error?: string;
  'not-run'?: string[];
}
