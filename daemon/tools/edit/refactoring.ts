// What clojure_rename and clojure_move share: finding what is meant, checking the result, writing it and reporting.
import { closest } from 'fastest-levenshtein';
import { Failure } from '../../../protocol/failure';
import { countNewlines, lineEndAt, lineStartAt } from '../../clojure/edit/code-text';
import { refuseStandIn } from '../../clojure/refactor/clashes';
import type { Codebase, Defined, Refactoring, Rewrite, UnsureSpot } from '../../clojure/refactor/codebase';
import { definitionsIn, fullName, listed } from '../../clojure/refactor/codebase';
import { refuseGiantForms, requireSameMeanings } from '../../clojure/refactor/meanings';
import { mentionsIn } from '../../clojure/refactor/mentions';
import { applySplices } from '../../clojure/syntax/splice';
import { mapInSteps, type Steps } from '../../clojure/syntax/steps';
import { splitName } from '../../clojure/syntax/tree';
import type { FileChange } from '../../edit/computed';
import { plainText } from '../../project/files/plain-text';
import { unignoredPaths } from '../../project/files/survey';
import type { ProjectIndex } from '../../project/model/project-index';
import { Slices } from '../../support/slices';
import { type Call, plural } from '../tool';
import { afterEdit, type BatchOptions } from './after-edit';

const MAX_DOUBTS = 20;
const EXCERPT_REACH = 50;

export const codebaseOf = ({ project }: Call, index: ProjectIndex): Codebase => ({
  files: index.files.filter(({ path }) => !path.endsWith('project.clj')),
  resolver: (from) => index.resolver(from),
  display: (path) => project.display(path),
});

/** The project's var of this full name, or the only one of this bare name. */
export function findVar(index: ProjectIndex, symbol: string): Defined {
  const { qualifier, name } = splitName(symbol);
  const files = qualifier
    ? index.filesOf(qualifier)
    : index.files.filter(({ text }) => text.includes(name.replace(/^(map)?->/, '')));
  const defined = files
    .flatMap(definitionsIn)
    .filter(({ definition }) => !qualifier || definition.namespace === qualifier);
  const found = defined.filter(({ definition }) => definition.name === name);
  if (found.length === 0) {
    const near =
      defined.length > 0 &&
      closest(
        name,
        defined.map(({ definition }) => definition.name),
      );
    throw new Failure(
      `The project does not define ${symbol}.`,
      near && qualifier
        ? `Did you mean ${qualifier}/${near}?`
        : "Give its full name, such as shop.cart/total. A dependency's cannot be changed.",
    );
  }
  const names = new Set(found.map(({ definition }) => fullName(definition)));
  if (names.size > 1) throw new Failure(`${symbol} fits several vars: ${listed(names)}.`, 'Give the full name.');
  requireOneSubproject(
    index,
    symbol,
    found.map(({ file }) => file.path),
  );
  found.forEach(refuseStandIn);
  return found.find(({ definition }) => definition.kind !== 'declare') ?? found[0]!;
}

export function requireOneSubproject(index: ProjectIndex, name: string, paths: string[]): void {
  const subprojects = new Set(paths.map((path) => index.subprojectOf(path)));
  if (subprojects.size === 1) return;
  throw new Failure(
    `Several subprojects each have their own ${name}: ${listed(subprojects)}.`,
    'Start the client in the one that you mean.',
  );
}

function changeOf(index: ProjectIndex, { file: { path, text }, splices, moveTo }: Rewrite): FileChange {
  if (!index.file(path)) return { type: 'create', path, text: applySplices(text, splices) };
  return { type: 'splice', path, before: text, splices, moveTo };
}

function textsAfter({ rewrites }: Refactoring): Map<string, string | undefined> {
  const texts = new Map<string, string | undefined>();
  for (const { file, splices, moveTo } of rewrites)
    texts.set(file.path, undefined).set(moveTo ?? file.path, applySplices(file.text, splices));
  return texts;
}

/** `file:line`, as they are afterwards, and the text around the place as it was. */
function describe({ project }: Call, { rewrites }: Refactoring, { file: { path, text }, offset }: UnsureSpot): string {
  const { splices = [], moveTo = path } = rewrites.find(({ file }) => file.path === path) ?? {};
  const above = applySplices(
    text.slice(0, offset),
    splices.filter(({ end }) => end <= offset),
  );
  const [from, to] = [
    Math.max(lineStartAt(text, offset), offset - EXCERPT_REACH),
    Math.min(lineEndAt(text, offset), offset + EXCERPT_REACH),
  ];
  return `${project.display(moveTo)}:${1 + countNewlines(above)} ${text.slice(from, to).trim()}`;
}

async function doubtsOf(call: Call, codebase: Codebase, refactoring: Refactoring): Promise<object> {
  const codePaths = new Set(codebase.files.map(({ path }) => path));
  const others = (await unignoredPaths(call.project.folder)).filter((path) => !codePaths.has(path));
  const slices = new Slices();
  const doubts = [
    refactoring.doubts,
    ...(await slices.run(mapInSteps(codebase.files, (file) => mentionsIn(file, refactoring)))),
    ...(await slices.run(
      mapInSteps(others, (path) => mentionsIn({ path, text: plainText(path) ?? '', analyses: [] }, refactoring)),
    )),
  ].flat();
  const listOf = (isChanged: boolean): string[] => {
    const some = doubts.filter((doubt) => doubt.isChanged === isChanged);
    const lines = new Map(
      some.map((doubt) => [`${doubt.file.path} ${lineStartAt(doubt.file.text, doubt.offset)}`, doubt]),
    );
    const shown = [...lines.values()].slice(0, MAX_DOUBTS).map((doubt) => describe(call, refactoring, doubt));
    return lines.size > MAX_DOUBTS ? [...shown, `and ${lines.size - MAX_DOUBTS} more lines`] : shown;
  };
  return { 'changed-but-unsure': listOf(true), 'not-changed': listOf(false) };
}

export interface Request {
  /** How the summary starts. */
  title: string;
  /** What changes, without any namespace. */
  names: string[];
  plan: Steps<Refactoring>;
  /** Throws if the project as it would be is not acceptable. */
  inspect?(after: Codebase): void;
}

export async function refactor(
  call: Call,
  index: ProjectIndex,
  request: Request,
  options: BatchOptions,
): Promise<object> {
  const { dryRun, diff } = options;
  const before = codebaseOf(call, index);
  refuseGiantForms(before, request.names);
  const refactoring = await new Slices().run(request.plan);
  const rewrites = refactoring.rewrites.filter(({ splices }) => splices.length > 0);
  const after = codebaseOf(call, await index.withTexts(textsAfter(refactoring)));
  request.inspect?.(after);
  await new Slices().run(requireSameMeanings(before, after, refactoring));
  const doubts = await doubtsOf(call, before, refactoring);
  const applied = await call.edits.applyChanges(
    rewrites.map((rewrite) => changeOf(index, rewrite)),
    { dryRun, diff },
  );
  const count = rewrites.reduce((sum, rewrite) => sum + rewrite.count, 0);
  return {
    summary: `${dryRun ? 'Dry run. ' : ''}${request.title}: ${plural(count, 'change')} in ${plural(rewrites.length, 'file')}`,
    'edit-id': applied.editId,
    changes: Object.fromEntries(
      rewrites.map(({ file, moveTo, count }) => [call.project.display(moveTo ?? file.path), count]),
    ),
    ...doubts,
    files: applied.reports
      .filter((report) => report.diff ?? (report.note || Array.isArray(report.diagnostics)))
      .map((report) => ({ ...report, edits: undefined })),
    notes: refactoring.note && [refactoring.note],
    ...(await afterEdit(call, applied, options)),
  };
}

export const REFACTORING_RETURNS =
  '`summary`, `edit-id`, `changes` (a count for each file), `changed-but-unsure` and `not-changed` (lines to look at), ' +
  'and `files` for those with `diagnostics`, a `note` or, if asked for, a `diff`.';
