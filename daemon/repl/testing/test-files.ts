// Which files a test run loads: the test namespaces, and whatever they require that the REPL has an old copy of.
import { statSync } from 'node:fs';
import { extname, join, relative } from 'node:path';
import { isInside, realPath } from '../../../protocol/platform/files';
import { inLoadOrder, type Namespace, namespaceOf } from '../../clojure/analysis/namespace';
import { isNamespaceName } from '../../clojure/syntax/literal';
import { digestOf } from '../../edit/journal';
import type { Project } from '../../project/project';
import { walkProject } from '../../project/walk';
import type { Job } from '../jobs/job';
import { stateOf } from '../jobs/state';
import { EXTENSIONS } from '../repls';
import type { Dialect, Session } from '../routes/repl';

const MAX_DEPTH = 20;
const START_TIME: Partial<Record<Dialect, string>> = {
  clj: '(.getStartTime (java.lang.management.ManagementFactory/getRuntimeMXBean))',
  nbb: '(js/Math.floor js/performance.timeOrigin)',
};

const JVM_ROOTS = `(for [url (enumeration-seq (.getResources (clojure.lang.RT/baseLoader) ""))
                        :when (= "file" (.getProtocol url))]
                    (str (java.io.File. (.toURI url))))`;
const CLASS_PATH: Partial<Record<Dialect, string>> = {
  clj: JVM_ROOTS,
  bb: `(for [entry (babashka.classpath/split-classpath (or (babashka.classpath/get-classpath) ""))]
         (.getAbsolutePath (java.io.File. entry)))`,
  nbb: `(let [path (js/process.getBuiltinModule "path")]
          (map #(.resolve path %) (.split (nbb.classpath/get-classpath) (.-delimiter path))))`,
};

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
    for (const name of names.filter((other) => EXTENSIONS[dialect].includes(extname(other)))) {
      const path = join(dir, name);
      const segments = relative(root, path).slice(0, -extname(name).length).replaceAll('_', '-').split(/[/\\]/);
      for (const ns of segments.map((_, i) => segments.slice(i).join('.'))) {
        if (!index.get(ns)?.push(path)) index.set(ns, [path]);
      }
    }
  }
  return index;
}

/** The REPL may hold an older copy of any file that has changed since it started. */
async function startOf(job: Job): Promise<number | undefined> {
  const question = START_TIME[await job.dialect()];
  const state = stateOf(job.repl);
  if (question) state.startedAt ??= await job.query<number>(question);
  return state.startedAt;
}

/** The folders where the REPL's own `require` looks, in its order. None when it cannot tell. */
async function classPathOf(job: Job): Promise<string[]> {
  const question = CLASS_PATH[await job.dialect()];
  return question ? (await job.query<string[]>(`(vec ${question})`)).map(realPath) : [];
}

/** A file keeps the macros, protocols and values that it took from another, so it must be loaded after that one. */
function needingLoad(job: Job, files: SourceFile[], tests: SourceFile[]): SourceFile[] {
  const turns = new Map<string, number>();
  return inLoadOrder(files).filter((file) => {
    const { name, requires } = file.namespace!;
    const turn = stateOf(job.repl).loaded.get(file.path)?.turn ?? 0;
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
  const startedAt = (await startOf(job)) ?? project.openedAt;
  const root = isInside(folder, session.projectRoot) ? session.projectRoot : folder;
  const index = await indexFiles(root, await job.dialect());
  const files = new Map<string, Promise<SourceFile>>();
  const readFile = async (path: string): Promise<SourceFile> => {
    const document = await project.read(path);
    const { text } = document;
    const digest = stateOf(session.repl).loaded.get(document.path)?.digest;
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
  const roots = await classPathOf(job);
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
