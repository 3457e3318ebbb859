// Which files a test run loads: the test namespaces, and whatever they require that the REPL has an old copy of.
import { statSync } from 'node:fs';
import { extname, join, relative } from 'node:path';
import { isInside, realPath } from '../../../protocol/platform/files';
import { inLoadOrder, type Namespace, namespaceOf } from '../../clojure/analysis/namespace';
import { isNamespaceName } from '../../clojure/syntax/literal';
import { digestOf } from '../../edit/digest';
import type { Project } from '../../project/project';
import { walkProject } from '../../project/walk';
import type { Job } from '../jobs/job';
import { loadText } from '../jobs/evaluate';
import type { Dialect } from '../dialects/dialect';
import type { Outcome } from '../nrepl/evaluation';
import type { Session } from '../routes/repl';

const MAX_DEPTH = 20;

/** For each file that we have loaded, a digest of its text and its place in the order of loads. */
class Loaded extends Map<string, { digest: string; turn: number }> {
  loads = 0;
}

export async function loadTracked(job: Job, path: string, text: string): Promise<Outcome> {
  const loaded = job.state.part(Loaded);
  const turn = ++loaded.loads;
  // A load that fails halfway leaves neither the old code nor the new.
  loaded.set(path, { digest: '', turn });
  const outcome = await loadText(job, path, text);
  loaded.set(path, { digest: digestOf(text), turn });
  return outcome;
}

export interface SourceFile {
  path: string;
  text: string;
  namespace?: Namespace;
  isStale: boolean;
}

/** Each file under every namespace name that its path could stand for. */
async function indexFiles(root: string, dialect: Dialect): Promise<Map<string, string[]>> {
  const index = new Map<string, string[]>();
  for (const [dir, names] of await walkProject(root, MAX_DEPTH)) {
    for (const name of names.filter((other) => dialect.extensions.includes(extname(other)))) {
      const path = join(dir, name);
      const segments = relative(root, path).slice(0, -extname(name).length).replaceAll('_', '-').split(/[/\\]/);
      for (const ns of segments.map((_, i) => segments.slice(i).join('.'))) {
        if (!index.get(ns)?.push(path)) index.set(ns, [path]);
      }
    }
  }
  return index;
}

/** A file keeps the macros, protocols and values that it took from another, so it must be loaded after that one. */
function needingLoad(job: Job, files: SourceFile[], tests: SourceFile[]): SourceFile[] {
  const turns = new Map<string, number>();
  return inLoadOrder(files).filter((file) => {
    const { name, requires } = file.namespace!;
    const turn = job.state.part(Loaded).get(file.path)?.turn ?? 0;
    const isDue = file.isStale || tests.includes(file) || requires.some((ns) => (turns.get(ns) ?? 0) > turn);
    turns.set(name, isDue ? Infinity : turn);
    return isDue;
  });
}

export async function testFiles(
  project: Project,
  session: Session,
  job: Job,
  wanted: string[],
): Promise<{ namespaces: string[]; toLoad: SourceFile[] }> {
  const { folder } = project;
  const { startedAt = project.openedAt, classPath: roots } = await job.facts();
  const root = isInside(folder, session.projectRoot) ? session.projectRoot : folder;
  const index = await indexFiles(root, job.dialect);
  const files = new Map<string, Promise<SourceFile>>();
  const readFile = async (path: string): Promise<SourceFile> => {
    const document = await project.read(path);
    const { text } = document;
    const digest = job.state.part(Loaded).get(document.path)?.digest;
    const isNewer = (): boolean => document.buffer?.dirty || statSync(path).mtimeMs > startedAt;
    // The REPL's own `require` fails on a byte order mark.
    const hasBom = Boolean(document.disk?.bomBytes);
    return {
      path: document.path,
      text,
      namespace: namespaceOf(text),
      isStale: digest === undefined ? hasBom || isNewer() : digest !== digestOf(text),
    };
  };
  const open = (path: string): Promise<SourceFile> => files.get(path) ?? files.set(path, readFile(path)).get(path)!;
  const looksLikeTest = (path: string): boolean => /(^|[/\\])tests?[/\\]|_test\.\w+$/.test(relative(root, path));
  // Tests are often left off the class path. Any other file there may be meant for another environment.
  const candidatesFor = (ns: string): string[] => {
    const paths = index.get(ns) ?? [];
    if (!roots.some((dir) => isInside(root, dir))) return paths;
    const stem = ns.replaceAll('-', '_').replaceAll('.', '/');
    const onPath = roots.flatMap((dir) => paths.filter((path) => realPath(path) === join(dir, stem + extname(path))));
    return onPath.length > 0 ? onPath : paths.filter(looksLikeTest);
  };
  const fileOf = async (ns: string): Promise<SourceFile[]> =>
    (await Promise.all(candidatesFor(ns).map(open))).filter(({ namespace }) => namespace?.name === ns).slice(0, 1);

  const tests =
    wanted.length > 0
      ? (await Promise.all(wanted.map(fileOf))).flat()
      : (await Promise.all([...new Set([...index.values()].flat())].filter(looksLikeTest).sort().map(open))).filter(
          ({ path, text, namespace }) =>
            namespace &&
            isNamespaceName(namespace.name) &&
            /\bdef(test|spec)\b/.test(text) &&
            (!index.has(namespace.name) || candidatesFor(namespace.name).includes(path)),
        );

  // A name may also lead to an unrelated file that cannot be read, which is no reason to fail.
  const reached = new Set(tests);
  for (const file of reached) {
    for (const ns of file.namespace!.requires)
      for (const required of await fileOf(ns).catch(() => [])) reached.add(required);
  }
  return {
    namespaces: wanted.length > 0 ? wanted : tests.map(({ namespace }) => namespace!.name),
    toLoad: needingLoad(job, [...reached], tests),
  };
}
