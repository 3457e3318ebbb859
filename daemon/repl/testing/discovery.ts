// Which of the project's namespaces have tests.
import { basename, dirname } from 'node:path';
import { isInside } from '../../../protocol/platform/files';
import { requiredNamespaces } from '../../clojure/analysis/usages';
import { namespaceAt } from '../../project/model/layout';
import type { SourceFile } from '../../project/model/source-file';
import type { Job } from '../jobs/job';
import { isAtLoad } from '../reload/forms';
import { type Trouble, unreadable } from '../reload/outcome';
import { analysisFor, type Source } from '../reload/source';
import type { Sources } from '../reload/sources';

export interface Discovered {
  sources: Source[];
  /** Test files that have no namespace to run. */
  troubles: Trouble[];
  /** The folders of other subprojects that have tests. */
  elsewhere: string[];
}

const TEST_LIBRARY = /^(clojure|cljs)\.test(\.check\.clojure-test)?$/;

const hasTestName = (path: string): boolean => /[_-]test\.\w+$/.test(basename(path));

/** A macro of the project's own may make the tests, so what a file among the tests requires counts too. */
function mayHaveTests(sources: Sources, file: SourceFile): boolean {
  const analysis = analysisFor(file, sources.setting.platform);
  if (analysis.definitions.some((found) => isAtLoad(found) && (found.kind === 'test' || found.name === 'test-ns-hook')))
    return true;
  const required = requiredNamespaces(analysis);
  const usesLibrary = (names: string[]): boolean => names.some((name) => TEST_LIBRARY.test(name));
  if (!sources.isAmongTests(file))
    return (
      usesLibrary(required) &&
      analysis.forms.some(({ facts }) => facts.usages.some((usage) => isAtLoad(usage) && /test$/.test(usage.name)))
    );
  if (hasTestName(file.path) || analysis.definitions.some(({ kind }) => kind === 'guess')) return true;
  const callsAtLoad = analysis.forms.flatMap(({ facts }) =>
    facts.usages.filter((usage) => usage.role === 'call' && isAtLoad(usage)),
  );
  return callsAtLoad.some((call) => {
    const { definition, analysis: defining } = sources.index.resolver(file.path).resolve(call);
    if (TEST_LIBRARY.test(call.namespace)) return /test$/.test(call.name);
    return definition?.kind === 'macro' && usesLibrary([...required, ...requiredNamespaces(defining!)]);
  });
}

/** Such as a template for new projects. */
const isResource = ({ index }: Sources, { path }: SourceFile): boolean =>
  /(^|-)resources$/.test(basename(index.rootOf(path)?.path ?? ''));

/** Loading it may do anything. Where the REPL does not tell its class path, that may be the project's folder. */
function isScript(sources: Sources, file: SourceFile): boolean {
  const { path, namespace } = file;
  if (sources.isAmongTests(file) || sources.isOnClassPath(path)) return false;
  const root = sources.index.rootOf(path)?.path ?? sources.setting.folders[0]!;
  return namespaceAt(root, path) !== namespace?.replaceAll('_', '-');
}

export function discoverTests(job: Job, sources: Sources): Discovered {
  const { index } = sources;
  const [found, elsewhere] = [new Set<Source>(), new Set<string>()];
  const troubles: Trouble[] = [];
  const nameless: SourceFile[] = [];
  const root = index.subprojectOf(sources.setting.folders[0]!);
  const isSuited = (path: string): boolean => job.dialect.extensions.some((ending) => path.endsWith(ending));
  for (const file of index.files) {
    const { path, text, namespace } = file;
    if ((!isInside(job.project.folder, path) && !sources.isOurs(file)) || isResource(sources, file)) continue;
    const isOwn = index.subprojectOf(path) === root || sources.isOnClassPath(path);
    const isMeantAsTest = sources.isAmongTests(file) && (hasTestName(path) || text.includes('deftest'));
    const isBroken =
      isMeantAsTest && file.analyses[0]!.forms.some(({ facts }) => facts.isBroken) && unreadable(job, path, text);
    if (!isBroken && !mayHaveTests(sources, file)) continue;
    const source = namespace === undefined ? undefined : sources.get(namespace);
    if (!isOwn || !isSuited(path))
      elsewhere.add(isOwn ? `${dirname(path)}/*${path.slice(path.lastIndexOf('.'))}` : index.subprojectOf(path));
    else if (!isBroken && isScript(sources, file))
      job.notes.push(`${job.project.display(path)} was not run: it is neither on the class path nor among the tests.`);
    else if (source?.files.includes(file)) found.add(source);
    else if (isBroken) troubles.push(isBroken);
    else if (namespace === undefined) nameless.push(file);
    else if (source || index.dependencies.filesOf(namespace).length > 0)
      job.notes.push(`${job.project.display(path)} was not run: ${namespace} comes from another file.`);
    else found.add(sources.choose(namespace, file));
  }
  const parts = new Set([...found].flatMap(({ files }) => files));
  for (const { path } of nameless.filter((file) => !parts.has(file)))
    troubles.push({ path, message: 'It has no ns form, so its tests were not run.' });
  for (const [path, message] of index.parts.unreadable) if (hasTestName(path)) troubles.push({ path, message });
  return { sources: [...found], troubles, elsewhere: [...elsewhere] };
}
