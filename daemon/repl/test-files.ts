// Which files a test run loads: the test namespaces, and whatever they require that the REPL has an old copy of.
import { statSync } from 'node:fs';
import { extname, join, relative } from 'node:path';
import { isInside } from '../../protocol/files';
import { isNamespaceName } from '../clojure/literal';
import { inLoadOrder, type Namespace, namespaceOf } from '../clojure/namespace';
import { readNamed } from '../edit/documents';
import { digestOf } from '../edit/journal';
import type { Call } from '../tools/tool';
import { walkProject } from '../walk';
import type { Job } from './job';
import type { Dialect, Session } from './repl';
import { EXTENSIONS } from './sessions';
import { stateOf } from './state';

const MAX_DEPTH = 20;
const START_TIME: Partial<Record<Dialect, string>> = {
  clj: '(.getStartTime (java.lang.management.ManagementFactory/getRuntimeMXBean))',
  nbb: '(js/Math.floor js/performance.timeOrigin)',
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
  call: Call,
  session: Session,
  job: Job,
  wanted: string[],
): Promise<{ namespaces: string[]; toLoad: SourceFile[] }> {
  const { folder } = call.scope;
  const startedAt = (await startOf(job)) ?? call.workspace.openedAt;
  const root = isInside(folder, session.projectRoot) ? session.projectRoot : folder;
  const index = await indexFiles(root, await job.dialect());
  const files = new Map<string, Promise<SourceFile>>();
  const readFile = async (path: string): Promise<SourceFile> => {
    const document = await readNamed(call, path);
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
  const fileOf = async (ns: string): Promise<SourceFile[]> =>
    (await Promise.all((index.get(ns) ?? []).map(open))).filter(({ namespace }) => namespace?.name === ns).slice(0, 1);

  const looksLikeTest = (path: string): boolean => /(^|[/\\])tests?[/\\]|_test\.\w+$/.test(relative(root, path));
  const tests =
    wanted.length > 0
      ? (await Promise.all(wanted.map(fileOf))).flat()
      : (await Promise.all([...new Set([...index.values()].flat())].filter(looksLikeTest).sort().map(open))).filter(
          ({ text, namespace }) => namespace && isNamespaceName(namespace.name) && /\bdef(test|spec)\b/.test(text),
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
