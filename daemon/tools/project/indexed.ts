import type { ProjectIndex } from '../../project/model/project-index';
import type { Call } from '../tool';

/** The folder's index, with the dependencies of its REPLs. */
export async function indexOf({ project, repls, progress }: Call): Promise<ProjectIndex> {
  const classPath = (await repls.classPaths()).flatMap(({ entries }) => entries);
  return project.index({ classPath, progress });
}
