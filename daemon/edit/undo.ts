import { Failure } from '../../protocol/failure';
import { requireWritable } from '../project/disk';
import type { Project } from '../project/project';
import { isSameActor } from '../support/actor';
import { Slices } from '../support/slices';
import type { EditContext } from './context';
import { requireRecord } from './history';
import { withFiles } from './locks';
import type { EditRecord, Heading } from './record';
import { commit } from './transaction';
import { isAsLeft, reversalOf, type Write } from './write';

export interface Undone {
  id: string;
  files: { path: string; saved: boolean; removed: boolean }[];
}

function isWithinReach(project: Project, { paths }: Heading): boolean {
  try {
    return paths.every((path) => project.resolve(path));
  } catch {
    return false;
  }
}

function lastEditOf({ journal, actor, project }: EditContext): string {
  let namesake: Heading | undefined;
  for (const heading of journal.newestFirst()) {
    if (heading.actor.who !== actor.who || !isWithinReach(project, heading)) continue;
    if (isSameActor(heading.actor, actor)) return heading.id;
    namesake ??= heading;
  }
  // A client that has been restarted is a new caller, and so is another agent of the same kind.
  const files = namesake?.paths.slice(0, 3).map((path) => project.display(path));
  throw new Failure(
    'This client has no edit to undo.',
    namesake
      ? `Another client named ${actor.who} last made edit ${namesake.id}, in ${files!.join(', ')}. If that was you, give it as editId.`
      : 'Give an edit-id. `calva-bd edits` lists them.',
  );
}

async function reversalsOf({ project }: EditContext, { files }: EditRecord): Promise<Write[]> {
  const [writes, slices] = [[] as Write[], new Slices()];
  for (const file of files.toReversed()) {
    await slices.next();
    const document = await project.document(project.resolve(file.path));
    if (slices.isOver) await slices.next();
    if (document.path !== file.path || !isAsLeft(file, document)) {
      throw new Failure(
        `${project.display(file.path)} has changed since that edit, and undoing it would lose the later change.`,
        'Undo the later edits first, or make a new edit that restores the form.',
      );
    }
    if (slices.isOver) await slices.next();
    if (document.disk) requireWritable(file.path);
    writes.push(reversalOf(file, document));
  }
  return writes;
}

/** Takes back the batch with this id, or the actor's last. */
export function undo(context: EditContext, id = lastEditOf(context)): Promise<Undone> {
  const { journal, actor, project } = context;
  const record = requireRecord(journal, id);
  return withFiles(record.paths, async () => {
    const writes = await reversalsOf(context, record);
    const { saved } = await commit(journal, { actor, folder: project.folder, undoes: id }, writes);
    const files = writes.map(({ document, text }, i) => ({
      path: document.path,
      saved: saved[i]!,
      removed: text === undefined,
    }));
    return { id, files: files.reverse() };
  });
}
