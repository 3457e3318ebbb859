import type { Settings } from '../../../protocol/settings';
import type { OutputLog } from '../../output/log';
import type { Project } from '../../project/project';
import type { Actor } from '../../support/actor';
import type { ReplMemory } from '../memory';

/** Who runs a job, and where. */
export interface JobContext {
  project: Project;
  repls: { memory: ReplMemory };
  output: OutputLog;
  settings: Settings;
  actor: Actor;
  signal: AbortSignal;
  /** Tells a client that is waiting how far the work has come. */
  progress(message: string): void;
  /** Keeps the folder and the daemon open for work that may outlast its call. */
  keepAlive<T>(work: Promise<T>): Promise<T>;
}
