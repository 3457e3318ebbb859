import type { ProjectIndex } from '../../project/model/project-index';
import type { Call } from '../tool';

/** The folder's index, with the dependencies of its REPLs. */
export async function indexOf(call: Call): Promise<ProjectIndex> {
  const classPath = (await call.repls.classPaths()).flatMap(({ entries }) => entries);
  return call.project.index({ classPath, progress: (message) => call.progress(message) });
}
