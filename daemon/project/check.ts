// Runs the checks over a folder's index.
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Failure } from '../../protocol/failure';
import { isInside, realPathOrSame } from '../../protocol/platform/files';
import { nativePath } from '../../protocol/platform/os';
import { findingAdded } from '../clojure/check/added';
import { Checker } from '../clojure/check/check';
import type { Finding } from '../clojure/check/finding';
import { Slices } from '../support/slices';
import type { ProjectIndex } from './model/project-index';
import type { Project } from './project';

const PROGRESS_EVERY_MS = 1000;

/** A file that does not exist has no text. */
export interface ChangedFile {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export interface CheckResult {
  /** How many were checked. */
  files: number;
  /** A sentence for each file that could not be. */
  unread: string[];
  all: Finding[];
}

/** An index never changes, so neither do its findings. */
const known = new WeakMap<ProjectIndex, Map<string, Finding[]>>();

/** The files under `paths`. One that is named is checked even if the index leaves it out. */
async function select(project: Project, index: ProjectIndex, paths: string[]): Promise<[ProjectIndex, string[]]> {
  const places: string[] = [];
  const texts = new Map<string, string>();
  for (const given of paths) {
    const place = realPathOrSame(resolve(project.folder, nativePath(given)));
    const directory = existsSync(place) && statSync(place).isDirectory() ? place : undefined;
    if (
      directory &&
      !isInside(project.folder, directory) &&
      !index.files.some(({ path }) => isInside(directory, path))
    ) {
      throw new Failure(`${given} is outside the project (${project.folder}).`, 'Name files or folders inside it.');
    }
    const { path, text } = directory ? { path: directory, text: undefined } : await project.read(given);
    places.push(path);
    if (text !== undefined && index.file(path) === undefined) texts.set(path, text);
  }
  return [texts.size > 0 ? await index.withTexts(texts) : index, places];
}

/** Checks some files and folders, or else the whole project. */
export async function findingsIn(
  project: Project,
  whole: ProjectIndex,
  paths: string[] | undefined,
  progress: (message: string) => void,
): Promise<CheckResult> {
  const [index, places] = await select(project, whole, paths ?? [project.folder]);
  const isWanted = (path: string): boolean => places.some((place) => isInside(place, path));
  const named = places.flatMap((place) => (index.isCopy(place) ? index.file(place)! : []));
  const files = [...index.files.filter(({ path }) => isWanted(path)), ...named].filter(
    ({ analyses }) => analyses[0]?.platform !== 'other',
  );
  const findings = known.get(index) ?? new Map<string, Finding[]>();
  known.set(index, findings);
  const [checker, slices] = [new Checker(index), new Slices()];
  let reportAt = Date.now() + PROGRESS_EVERY_MS;
  for (const [done, file] of files.entries()) {
    if (!findings.has(file.path)) findings.set(file.path, await slices.run(checker.checking(file)));
    if (Date.now() < reportAt) continue;
    progress(`Checking the project: ${done} of ${files.length} files`);
    reportAt = Date.now() + PROGRESS_EVERY_MS;
  }
  const unread = [...index.parts.unreadable].filter(([path]) => isWanted(path));
  return {
    files: files.length,
    unread: unread.map(([path, reason]) => `${project.display(path)}: ${reason}`),
    all: files.flatMap(({ path }) => findings.get(path)!),
  };
}

/** What the changes add, in any file. They may be written already, later, or never. */
export async function findingsAdded(project: Project, changes: readonly ChangedFile[]): Promise<Finding[]> {
  const index = await project.index();
  const withSide = async (base: ProjectIndex, side: 'before' | 'after'): Promise<ProjectIndex> => {
    const differing = changes.filter((change) => base.file(change.path)?.text !== change[side]);
    return differing.length === 0
      ? base
      : base.withTexts(new Map(differing.map((change) => [change.path, change[side]])));
  };
  const before = await withSide(index, 'before');
  const after = await withSide(before, 'after');
  return new Slices().run(
    findingAdded(
      before,
      after,
      changes.map(({ path }) => path),
    ),
  );
}
