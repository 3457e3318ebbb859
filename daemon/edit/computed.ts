// Plans changes that we computed ourselves, such as a rename's, from texts that were read earlier.
import { dirname } from 'node:path';
import { Failure } from '../../protocol/failure';
import { isInside } from '../../protocol/platform/files';
import { fileKey } from '../../protocol/platform/os';
import type { Span } from '../clojure/syntax/reader';
import type { Splice } from '../clojure/syntax/splice';
import { requireWritable } from '../project/disk';
import type { Document } from '../project/documents';
import type { Project } from '../project/project';
import { Slices } from '../support/slices';
import { type PlannedFile, plannedFile } from './planned';
import { planSplices } from './planning';
import { removalOf } from './write';

/** Paths are real. `before` is the text from which the change was computed. */
export type FileChange =
  | {
      type: 'splice';
      path: string;
      before: string;
      /** In order, without overlap. */
      splices: Splice[];
      /** What may change, in order. By default, the top-level forms that the splices reach into. */
      targets?: Span[];
      moveTo?: string;
    }
  | { type: 'create'; path: string; text: string }
  | { type: 'remove'; path: string; before: string };

export const pathsOf = (changes: FileChange[]): string[] =>
  changes.flatMap((change) => (change.type === 'splice' && change.moveTo ? [change.path, change.moveTo] : change.path));

async function documentWith(project: Project, path: string, expected: string | undefined): Promise<Document> {
  const document = await project.document(project.resolve(path));
  const name = project.display(path);
  if (document.text !== expected) {
    if (expected === undefined) throw new Failure(`${name} already exists.`, 'Move it away, or choose another name.');
    throw new Failure(`${name} changed while the edit was being made, so nothing was written.`, 'Try again.');
  }
  if (document.disk) requireWritable(path);
  return document;
}

async function verified(
  project: Project,
  document: Document,
  splices: Splice[],
  targets?: Span[],
): Promise<PlannedFile> {
  const plan = await planSplices(document.path, document.text ?? '', { name: document.path, splices, targets });
  if (!plan.bad) return plannedFile(document, plan);
  const message = `No file was changed. In ${project.display(document.path)}: ${plan.bad[0]!.error}`;
  throw new Failure(message, 'Make that change with clojure_edit_files.');
}

/** The folders that it leaves empty go too, short of those directly in the project. */
function removal(project: Project, document: Document): PlannedFile {
  if (document.buffer?.dirty) {
    const message = `${project.display(document.path)} has unsaved changes, so it cannot be moved or removed.`;
    throw new Failure(message, 'Ask the user to save it.');
  }
  let ownFolder: string | undefined;
  for (
    let dir = dirname(document.path);
    dirname(dir) !== project.folder && isInside(project.folder, dirname(dir));
    dir = dirname(dir)
  ) {
    ownFolder = dir;
  }
  return { ...removalOf(document, ownFolder), placed: [], notes: [] };
}

async function planChange(project: Project, change: FileChange): Promise<PlannedFile[]> {
  const document = await documentWith(project, change.path, change.type === 'create' ? undefined : change.before);
  const whole = (text: string): Splice[] => [{ start: 0, end: 0, text }];
  if (change.type === 'remove') return [removal(project, document)];
  if (change.type === 'create') return [await verified(project, document, whole(change.text))];
  const edited = await verified(project, document, change.splices, change.targets);
  if (!change.moveTo) return [edited];
  const removed = removal(project, document);
  const successor = await documentWith(project, change.moveTo, undefined);
  const { mode, hasBom } = removed;
  return [{ ...edited, document: successor, splices: whole(edited.text!), mode, hasBom }, removed];
}

export async function planChanges(project: Project, changes: FileChange[]): Promise<PlannedFile[]> {
  const [files, keys, slices] = [[] as PlannedFile[], new Set<string>(), new Slices()];
  for (const change of changes) {
    for (const path of pathsOf([change])) {
      if (keys.has(fileKey(path))) throw new Failure(`The batch writes ${project.display(path)} twice.`);
      keys.add(fileKey(path));
    }
    files.push(...(await planChange(project, change)));
    if (slices.isOver) await slices.next();
  }
  return files;
}
