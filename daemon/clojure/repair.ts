import { read, type ReadError } from './reader';

export interface BracketChange {
  line: number;
  column: number;
  removed?: string;
  added?: string;
}

export interface Repaired {
  text: string;
  changes: BracketChange[];
}

export type Repair =
  | { outcome: 'reads' }
  | ({ outcome: 'repaired' } & Repaired)
  | { outcome: 'refused'; error: ReadError; candidates: Repaired[] };

export function repair(text: string): Repair {
  const [error] = read(text).errors;
  return error ? { outcome: 'refused', error, candidates: [] } : { outcome: 'reads' };
}
