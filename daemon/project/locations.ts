// Reads a place as any tool, REPL or stack trace names it.
import { basename, join, resolve } from 'node:path';
import { Failure } from '../../protocol/failure';
import { isClojurePath } from '../../protocol/limits';
import { isInside, realPathOrSame } from '../../protocol/platform/files';
import { nativePath } from '../../protocol/platform/os';
import { isNamespaceName } from '../clojure/syntax/literal';
import { splitName } from '../clojure/syntax/tree';
import type { ProjectIndex } from './model/project-index';
import type { SourceFile } from './model/source-file';
import type { Project } from './project';
import { unknownNamespace } from './search/subjects';

export interface Location {
  path: string;
  text: string;
  isDirty: boolean;
  line?: number;
  endLine?: number;
  /** The var, when the place was given as one. */
  name?: string;
  /** The namespace's other files. */
  others?: string[];
}

const LINE_SUFFIX = /:(\d{1,9})(?::\d+|-(\d{1,9}))?$/;
/** `x.jar:a/b.clj` is ours, `jar:file:/x.jar!/a/b.clj` the JVM's, and `zipfile:///x.jar::a/b.clj` clojure-lsp's. */
const IN_JAR = /^(?:jar:|zip(?=file:))?(.+?\.(?:jar|zip))(?:!\/|::?)(.+)$/i;

export const withoutLine = (written: string): string => written.replace(LINE_SUFFIX, '');

function fileInJar({ dependencies }: ProjectIndex, jar: string, name: string): SourceFile {
  const real = realPathOrSame(nativePath(jar));
  const namesakes = dependencies.libraries.filter(({ path }) => path === real || basename(path) === jar);
  const library = namesakes.find(({ names }) => names.has(name)) ?? namesakes[0];
  if (!library) {
    throw new Failure(
      `${basename(jar)} is not on the class path of a REPL of this folder.`,
      "Dependencies are read from there. Start the project's REPL, or connect it.",
    );
  }
  const file = dependencies.fileIn(library, name) ?? dependencies.fileIn(library, name.replaceAll('%20', ' '));
  if (file) return file;
  throw new Failure(
    `${basename(jar)} has no Clojure file ${name}.`,
    'clojure_find, with the jar in paths, lists them.',
  );
}

/** The file that a path names: one in a jar, or one of the index by its path or its name on the class path. */
export function fileInIndex(index: ProjectIndex, written: string): SourceFile | undefined {
  const [, jar, entry] = IN_JAR.exec(written) ?? [];
  if (jar) return fileInJar(index, jar, entry!);
  const { dependencies, roots, parts } = index;
  const path = realPathOrSame(resolve(parts.layout.folder, nativePath(written)));
  const library = dependencies.libraries.find((one) => isInside(one.path, path));
  if (library) return dependencies.fileIn(library, path.slice(library.path.length + 1).replaceAll('\\', '/'));
  const rooted = roots.flatMap((root) => index.file(join(root.path, written)) ?? []);
  return index.file(path) ?? rooted[0] ?? dependencies.named(written);
}

function byNamespace(
  index: ProjectIndex,
  written: string,
): (SourceFile & Pick<Location, 'name' | 'others'>) | undefined {
  const { qualifier, name } = splitName(written);
  if (!isNamespaceName(qualifier || name)) return undefined;
  const files = index.filesAnywhere(qualifier || name);
  const fitting = qualifier
    ? files.filter(({ analyses }) => analyses.some((one) => one.definitionsNamed(name).length > 0))
    : files;
  const continues = ({ analyses }: SourceFile): number => Number(analyses[0]?.namespace?.kind === 'in-ns');
  const [file, ...others] = fitting.toSorted((a, b) => continues(a) - continues(b));
  return file && { ...file, name: qualifier ? name : undefined, others: others.map(({ path }) => path) };
}

/** What was written, or the file of the project's namespace that it names. */
export async function pathOrFileOf(project: Project, written: string): Promise<string> {
  if (isClojurePath(written) || !isNamespaceName(written) || project.has(written)) return written;
  const paths = (await project.index()).filesOf(written).map(({ path }) => project.display(path));
  if (paths.length < 2) return paths[0] ?? written;
  throw new Failure(`${written} is in more than one file.`, `Give its path: ${paths.join(', ')}.`);
}

/** A stack frame, or a test's report, gives only the file's name. */
function byFileName(project: Project, index: ProjectIndex, name: string): SourceFile | undefined {
  const files = index.files.filter(({ path }) => basename(path) === name);
  if (files.length < 2) return files[0];
  const paths = files.slice(0, 10).map(({ path }) => project.display(path));
  throw new Failure(`More than one file is called ${name}.`, `Give its path: ${paths.join(', ')}.`);
}

/** A file of the workspace needs no index, so that is only built for other places. */
export async function locate(project: Project, given: string, indexed: () => Promise<ProjectIndex>): Promise<Location> {
  const [, line, endLine] = (LINE_SUFFIX.exec(given) ?? []).map((digits) => Number(digits) || undefined);
  const written = withoutLine(given);
  try {
    const { path, text, buffer } = await project.read(written);
    return { path, text, isDirty: buffer?.dirty ?? false, line, endLine };
  } catch (error) {
    if (!(error instanceof Failure) || project.has(written)) throw error;
    const index = await indexed();
    const file =
      fileInIndex(index, written) ?? byNamespace(index, written) ?? (line && byFileName(project, index, written));
    if (file && project.mayShow(file.path)) return { ...file, line, endLine };
    const looksLikeNamespace = isNamespaceName(written) && written.includes('.') && !/\.\w{1,4}$/.test(written);
    throw looksLikeNamespace ? unknownNamespace(index, written) : error;
  }
}
