// Words an exception: each cause with its own data, then the project's frames, then the library's.
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isInside, readIfPresent, realPathOrSame } from '../../../protocol/platform/files';
import { pathOfNamespace } from '../../clojure/analysis/names';
import { outline } from '../../clojure/syntax/outline';
import { classPathOf } from '../routes/paths';
import type { ErrorFacts } from '../runtime/data';
import type { Job } from './job';
import type { Thrown } from './wire';

const MAX_CAUSES = 6;
const MAX_PROJECT_FRAMES = 6;
const MAX_LIBRARY_FRAMES = 2;
const NO_FILE = /(^|[/\\])(NO_SOURCE_|REPL$|form-init)/;
const UNRESOLVED = /(?:Unable to resolve symbol|Could not resolve symbol|No such var): (?:([^\s/]+)\/)?(\S+)/;
const NO_NAMESPACE = /(?:No such namespace|ClassNotFoundException): (\S+)/;
const BOM_HINT =
  'That symbol is an invisible byte order mark (U+FEFF), which Clojure does not skip. ' +
  'Save the file without it, or load it first with clojure_load_file.';

const isFile = (name: string | undefined): name is string => name !== undefined && !NO_FILE.test(name);

/** The file of this machine that a REPL means by a name, which may be relative to a root of its class path. */
export function fileNamed(job: Job, name: string): string | undefined {
  const roots = isAbsolute(name) ? [] : classPathOf(job.state.surroundings, job.paths);
  const found = [...roots.map((root) => join(root, name)), job.paths.toHost(name)].find((path) => existsSync(path));
  return found && realPathOrSame(found);
}

function causeLines(causes: ErrorFacts['causes']): string[] {
  const lines = causes.map(({ type, message, data }, i) => {
    // Java gives a wrapper that has no message the text of its cause.
    const cause = causes[i + 1];
    const own = cause && message?.startsWith(`${cause.type}: ${cause.message}`) ? undefined : message;
    return `${i > 0 ? 'Caused by: ' : ''}${[type, own].filter(Boolean).join(': ')}${data ? `\nex-data: ${data}` : ''}`;
  });
  if (lines.length > MAX_CAUSES) lines.splice(MAX_CAUSES - 2, lines.length - MAX_CAUSES, '… more causes …');
  return lines;
}

export function errorText(job: Job, facts: ErrorFacts): string {
  const { project, session } = job;
  const locate = (name: string | undefined, line?: number): { place: string; isProjects: boolean } => {
    if (!isFile(name)) return { place: line ? `line ${line}` : '', isProjects: true };
    const path = fileNamed(job, name);
    const isProjects = path !== undefined && [project.folder, session.projectRoot].some((dir) => isInside(dir, path));
    return { place: [path ? project.display(path) : name, line].filter(Boolean).join(':'), isProjects };
  };
  const frames = facts.frames
    // Where a file is to blame, the frame of the expression that loaded it says nothing.
    .filter(({ file }) => isFile(file) || !isFile(facts.file))
    .map(({ name, file, line }) => ({ name, ...locate(file, line) }))
    // SCI gives a call once with no name, and again with that of its function.
    .filter(({ name, place }, i, all) => !name.endsWith('/eval') || all[i + 1]?.place !== place);
  const shown = [
    ...frames.filter(({ isProjects }) => isProjects).slice(0, MAX_PROJECT_FRAMES),
    ...frames.filter(({ isProjects }) => !isProjects).slice(0, MAX_LIBRARY_FRAMES),
  ];
  const blamed = facts.line ? locate(facts.file, facts.line).place : '';
  return [
    ...causeLines(facts.causes),
    ...shown.map(({ name, place }) => (place ? `at ${name} (${place})` : `at ${name}`)),
    ...(blamed && !shown.some(({ place }) => place === blamed) ? [`in ${blamed}`] : []),
  ].join('\n');
}

/** `(ns a)` makes an empty namespace, which `require` then takes for loaded. */
function unloadedHint(job: Job, description: string, current: string | undefined): string | undefined {
  const fileOf = (ns: string): string | undefined => {
    const stem = pathOfNamespace(ns);
    return job.dialect.extensions.map((ending) => fileNamed(job, stem + ending)).find(Boolean);
  };
  const [, absent] = NO_NAMESPACE.exec(description) ?? [];
  if (absent && fileOf(absent)) return `${absent} is not loaded. Require it first.`;
  const [, ns = current, name] = UNRESOLVED.exec(description) ?? [];
  const path = ns && name && fileOf(ns);
  if (!path || !outline(readIfPresent(path) ?? '').entries.some((entry) => entry.name === name && !entry.parent))
    return undefined;
  return `${job.project.display(path)} defines ${name}, but the REPL has not loaded that. Load it with clojure_load_file.`;
}

/** Takes the server's own report out of the job's error output, where it would say it all again. */
export function takeReport(job: Job, { stderr }: Thrown): string {
  const report = stderr.slice(job.dialect.reportStart(stderr));
  job.printed.stderr.removeEnd(report);
  return report;
}

async function describeThrown(job: Job, thrown: Thrown): Promise<string> {
  if (thrown.facts) return errorText(job, thrown.facts);
  const { verdict, stderr, isOwn } = thrown;
  const report = takeReport(job, thrown) || stderr;
  const question = { expression: '(calva-bd.error/describe-last)', needsSession: !isOwn };
  const facts =
    verdict?.threw === false ? undefined : await job.wire.query<ErrorFacts>(question).catch(() => undefined);
  return facts
    ? errorText(job, facts)
    : verdict?.message || report.trim() || thrown.message || 'The evaluation failed.';
}

export async function explainThrown(job: Job, thrown: Thrown): Promise<string> {
  const description = await describeThrown(job, thrown);
  if (thrown.installing) return `This REPL could not load calva-bd's own ${thrown.installing}: ${description}`;
  const isBom = /resolve symbol: \uFEFF/.test(description);
  const hint = isBom ? BOM_HINT : unloadedHint(job, description, thrown.isOwn ? undefined : thrown.ns);
  return hint ? `${description}\n${hint}` : description;
}
