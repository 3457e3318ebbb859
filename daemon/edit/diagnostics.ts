// Which problems a batch added: those that our check finds in any file, and those of the user's linter.
import { messageOf } from '../../protocol/failure';
import { MB } from '../../protocol/limits';
import type { Diagnostic } from '../../protocol/messages/window';
import { within } from '../../protocol/platform/time';
import { platformsOf } from '../clojure/analysis/analyse';
import type { Finding } from '../clojure/check/finding';
import { splitName } from '../clojure/syntax/tree';
import { findingsAdded } from '../project/check';
import { isDataFile } from '../project/model/source-file';
import type { Project } from '../project/project';
import type { EditContext } from './context';
import { addedDiagnostics, editorDiagnostics, findKondo, runKondo } from './linters';
import type { PlannedFile } from './planned';
import { isChanged } from './write';

/** After these times a batch returns without the check, or without linting its further files. */
const CHECK_MS = 10_000;
const LINT_MS = 10_000;
const MAX_CHECKED_LENGTH = 4 * MB;
const MAX_LISTED = 50;

/** `file` is there when the problem is not in the file of the report. */
type Listed = Diagnostic & { file?: string };

/** The added diagnostics, or words that say why there is no list. */
export type AddedDiagnostics = (Listed | string)[] | string;

/** The findings, or why there are none to be had. */
export type Checked = Finding[] | string;

/** It never rejects, so it can run beside the write. */
export async function checkBatch(project: Project, files: PlannedFile[]): Promise<Checked> {
  const changes = files
    .filter((file) => isChanged(file) && !isDataFile(file.document.path))
    .map(({ document, text }) => ({ path: document.path, before: document.text, after: text }));
  if (changes.length === 0) return [];
  if (changes.some(({ before = '', after = '' }) => Math.max(before.length, after.length) > MAX_CHECKED_LENGTH)) {
    return 'an edit of a file over 4 MB is not checked';
  }
  const late = (): string => 'the project is still being indexed; run clojure_check';
  return within(CHECK_MS, findingsAdded(project, changes).catch(messageOf), late);
}

/** What the editor's linter reported, or else clj-kondo. Undefined with neither. */
async function lint(
  context: EditContext,
  { document, text, placed }: PlannedFile,
  reported: Diagnostic[] | null,
  deadline: number,
): Promise<Diagnostic[] | string | undefined> {
  const ranges = placed.flatMap((edit) => edit.ranges);
  const isEdited = (at: number): boolean => ranges.some(({ line, endLine }) => at >= line && at <= endLine);
  if (reported) return addedDiagnostics(document.buffer?.diagnostics ?? [], reported, isEdited);
  const kondo = findKondo(context.searchPath);
  if (!kondo || text === undefined) return undefined;
  if (Date.now() > deadline) return 'the batch ran out of time for clj-kondo';
  const run = async (source = ''): Promise<Diagnostic[]> =>
    source ? runKondo(kondo, context, document.path, source) : [];
  return Promise.all([run(document.text), run(text)]).then(
    ([before, after]) => addedDiagnostics(before, after, isEdited),
    (error: unknown) => `clj-kondo failed: ${messageOf(error)}`,
  );
}

/** How clj-kondo and clojure-lsp word what we find. */
const SAME_KIND =
  /unresolved|is called with|too (?:few|many) arg|is private|value of a macro|does not match file|cyclic/i;

function isRepeat({ line, message }: Diagnostic, finding: Finding): boolean {
  const { qualifier, name } = splitName(finding.subject.replace(/^:+/, ''));
  const subject = finding.kind === 'unresolved-alias' ? qualifier : name.replace(/\.$/, '');
  const isAboutFile = finding.kind === 'file-name';
  return (line === finding.line || isAboutFile) && SAME_KIND.test(message) && message.includes(subject);
}

/** Where both say the same, the linter's words stand, with our advice. */
function merged(linted: Diagnostic[], findings: Finding[]): Listed[] {
  const left = new Set(findings);
  const theirs = linted.map((diagnostic) => {
    const same = [...left].find((finding) => isRepeat(diagnostic, finding));
    if (same) left.delete(same);
    const advice = same && /\. (?:Did you mean|Require|Import|Move) .*/.exec(same.message);
    return advice ? { ...diagnostic, message: diagnostic.message.replace(/\.$/, '') + advice[0] } : diagnostic;
  });
  return [...theirs, ...[...left].map(listed)].sort((a, b) => a.line - b.line);
}

const listed = ({ line, message }: Finding): Listed => ({ line, severity: 'error', message });

function verdictOf(
  all: Listed[],
  unchecked: string | undefined,
  linted: Diagnostic[] | string | undefined,
): AddedDiagnostics {
  if (all.length > MAX_LISTED)
    return [...all.slice(0, MAX_LISTED), `${all.length - MAX_LISTED} more: run clojure_check`];
  if (all.length > 0) return all;
  if (unchecked !== undefined && !Array.isArray(linted)) return `not linted: ${unchecked}`;
  return typeof linted === 'string' ? `none added, but ${linted}` : 'none added';
}

/** A verdict for each file that changed. The first of them also lists the findings in all other files. */
export async function verdictsOf(
  context: EditContext,
  files: PlannedFile[],
  checked: Checked,
  dryRun: boolean,
): Promise<Map<PlannedFile, AddedDiagnostics>> {
  const changed = files.filter(isChanged);
  const deadline = Date.now() + LINT_MS;
  const fromEditors = await Promise.all(
    changed.map(async ({ document, text }) => (!dryRun && text ? editorDiagnostics(document) : null)),
  );
  const own = new Map(changed.map(({ document }): [string, Finding[]] => [document.path, []]));
  const elsewhere: Listed[] = [];
  for (const finding of typeof checked === 'string' ? [] : checked) {
    if (!own.get(finding.path)?.push(finding))
      elsewhere.push({ file: context.project.display(finding.path), ...listed(finding) });
  }
  const verdicts = new Map<PlannedFile, AddedDiagnostics>();
  for (const [i, file] of changed.entries()) {
    const { path } = file.document;
    const linted = await lint(context, file, fromEditors[i]!, deadline);
    const all = [...merged(Array.isArray(linted) ? linted : [], own.get(path)!), ...(i === 0 ? elsewhere : [])];
    const isForeign = !isDataFile(path) && platformsOf(path, file.text ?? '')[0] === 'other';
    const unchecked = typeof checked === 'string' ? checked : isForeign ? 'this dialect is not checked' : undefined;
    if (file.text !== undefined || all.length > 0) verdicts.set(file, verdictOf(all, unchecked, linted));
  }
  return verdicts;
}
