// What a project's code says about how its calls are written, for the repair of brackets.
import { sep } from 'node:path';
import { Habits, MOST_LEARNED } from '../clojure/repair/habits';
import { Slices } from '../support/slices';
import type { ProjectIndex } from './model/project-index';
import type { SourceFile } from './model/source-file';
import type { Project } from './project';

function sharedFolders(a: string[], b: string[]): number {
  const differs = a.findIndex((name, i) => name !== b[i]);
  return differs < 0 ? a.length : differs;
}

/** The file itself, then the files whose paths are most like its own. */
function nearestFiles(index: ProjectIndex, path: string): SourceFile[] {
  const names = path.split(sep);
  return index.files
    .map((file) => ({ file, nearness: sharedFolders(names, file.path.split(sep)) }))
    .sort((a, b) => b.nearness - a.nearness)
    .map(({ file }) => file);
}

/** The habits around the file at `path`, which need not exist, and the arities of what it can call. */
export async function habitsOf(project: Project, path: string): Promise<Habits> {
  const index = await project.index();
  const habits = new Habits();
  const slices = new Slices();
  let room = MOST_LEARNED;
  for (const { text } of nearestFiles(index, path)) {
    if (text.length > room) continue;
    room -= text.length;
    await slices.run(habits.learning(text));
  }
  return habits.within({ resolver: index.resolver(path), context: index.file(path)?.analyses[0]?.context });
}
