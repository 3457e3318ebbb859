// What a reload is asked for, and what came of it.
import { describeError, read } from '../../clojure/syntax/reader';
import type { Job } from '../jobs/job';
import type { Source } from './source';
import type { Sources } from './sources';

export interface ReloadRequest {
  /** These, and all that they require, are loaded if need be. Others are only kept in line with them. */
  roots: Source[];
  /** For a test run: what the tests may load as they run. Those that the REPL has are among the roots. */
  lazy?: string[];
  /** Every namespace that the REPL has is among the roots. */
  isEverything?: boolean;
  /** Its plain expressions run again if nothing in it has changed, and its last value is kept. */
  named?: Source;
}

export interface Trouble {
  path: string;
  line?: number;
  message: string;
}

export interface Reloaded {
  /** Files in which something was evaluated or taken back, and which the REPL had before. */
  reloaded: Set<string>;
  /** By namespace. One that fails because a namespace that it requires has failed shares that one's trouble. */
  troubles: Map<string, Trouble>;
  /** Those of the request's, and those that earlier tests have loaded, as far as the REPL has them. */
  lazy?: Source[];
  value?: string;
  /** For `isAffectedSince`, in a later reload. */
  turn: number;
  isAffectedSince(name: string, turn: number): boolean;
}

/** The roots and what they require, in load order, with the troubles that show without loading anything. */
export function loadOrderOf(
  job: Job,
  sources: Sources,
  roots: Source[],
): { order: Source[]; troubles: Reloaded['troubles'] } {
  const troubles = new Map<string, Trouble>();
  const order = sources.inLoadOrder(roots, (cycle) => {
    const { name, files } = cycle.at(-2)!;
    const message = `Cyclic load dependency: ${cycle.map((source) => source.name).join(' -> ')}`;
    troubles.set(name, { path: files[0]!.path, message });
  });
  for (const { name, forms } of order) {
    const broken = forms.find(({ facts }) => facts.isBroken);
    if (broken) troubles.set(name, unreadable(job, broken.path, sources.index.file(broken.path)!.text)!);
  }
  return { order, troubles };
}

export function unreadable(job: Job, path: string, text: string): Trouble | undefined {
  const [error] = read(text).errors;
  return error && { path, message: `${job.project.display(path)} does not read. ${describeError(text, error)}.` };
}

export const blockedBy = ({ name, requires }: Source, troubles: Reloaded['troubles']): Trouble | undefined =>
  [name, ...requires].map((other) => troubles.get(other)).find(Boolean);
