import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../../protocol/failure';
import { stringLiteral } from '../../clojure/syntax/literal';
import { displayPath } from '../../project/access';
import type { Project } from '../../project/project';
import { fileNamed } from '../jobs/errors';
import type { Job } from '../jobs/job';
import { ensureNamespace } from '../jobs/namespaces';
import type { Session } from '../routes/repl';
import { testRunner } from '../runtime/programs';
import { loadTracked, type SourceFile, testFiles } from './test-files';

const POLL_MS = 25;

interface Run {
  summary: Record<'test' | 'pass' | 'fail' | 'error', number>;
  failures: { var?: string; file?: string }[];
  missing: string[];
  done?: boolean;
}

/** A test that was deleted from its file would otherwise live on in the REPL, and keep failing. */
function forgetTests(job: Job, files: SourceFile[]): Promise<unknown> {
  const pairs = files.map(
    ({ namespace, path }) => `[${stringLiteral(namespace!.name)} ${stringLiteral(basename(path))}]`,
  );
  return job.query(`(doseq [[n file] [${pairs.join(' ')}]
                            v (some-> (find-ns (symbol n)) ns-interns vals)
                            :when (.endsWith (str (:file (meta v))) file)]
                      (alter-meta! v dissoc :test))`);
}

/** `namespaces` and `vars` have been checked to read as single symbols. */
export async function runTests(
  project: Project,
  session: Session,
  job: Job,
  chosen: { namespaces: string[]; vars: string[] },
): Promise<Record<string, unknown>> {
  const { folder } = project;
  const { dialect } = job;
  const wanted = [...new Set([...chosen.namespaces, ...chosen.vars.map((name) => name.split('/')[0]!)])];
  const { namespaces, toLoad } = await testFiles(project, session, job, wanted);
  if (namespaces.length === 0) {
    throw new Failure(`No test namespace for ${session.key} was found in ${folder}.`, 'Name them in namespaces.');
  }
  const isTested = ({ namespace }: SourceFile): boolean => namespaces.includes(namespace!.name);
  if (!dialect.isCompiled) await forgetTests(job, toLoad.filter(isTested));
  for (const { path, text } of toLoad) await loadTracked(job, path, text);
  for (const ns of namespaces) await ensureNamespace(job, ns);
  // Servers for the other dialects have clojure.test loaded.
  if (dialect.platform === 'cljs') {
    await job.evaluate({ code: "(require 'cljs.test)", ns: dialect.defaultNamespace, own: true });
  }

  const interns = namespaces.map((ns) => `['${ns} (ns-interns '${ns})]`).join(' ');
  let run = await job.query<Run>(`(${testRunner} [${interns}] (set [${chosen.vars.map(stringLiteral).join(' ')}]))`);
  while (!run.done) {
    await sleep(POLL_MS);
    run = await job.query<Run>('@(aget js/globalThis "calvaBdTests")');
  }
  if (run.missing.length > 0 && run.summary.test === 0) {
    throw new Failure(`There is no test named ${run.missing.join(' or ')}.`, 'Check the name with clojure_read_forms.');
  }
  if (run.missing.length > 0) job.notes.push(`There is no test named ${run.missing.join(' or ')}.`);
  const unlisted = run.summary.fail + run.summary.error - run.failures.length;
  if (unlisted > 0) job.notes.push(`${unlisted} more failures are not listed; run fewer tests to see them.`);
  return {
    summary: run.summary,
    failures: run.failures.map((failure) => ({
      ...failure,
      file: failure.file && displayPath(folder, fileNamed(job, failure.file) ?? failure.file),
    })),
    reloaded: toLoad.filter((file) => !isTested(file)).map(({ path }) => displayPath(folder, path)),
  };
}
