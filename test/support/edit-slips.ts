// Edits of real projects in which one closer has slipped.
import { analyseFile } from '../../daemon/clojure/analysis/analyse';
import { Resolver } from '../../daemon/clojure/analysis/resolver';
import { Habits, MOST_LEARNED } from '../../daemon/clojure/repair/habits';
import { repair } from '../../daemon/clojure/repair/repair';
import { lexemeAt, skipTrivia } from '../../daemon/clojure/syntax/lexer';
import { read } from '../../daemon/clojure/syntax/reader';
import { applySplices } from '../../daemon/clojure/syntax/splice';
import { treeOf, visitNodes } from '../../daemon/clojure/syntax/tree';
import { closerOffsets, seeded, SLIPS } from './slips';

export interface Source {
  path: string;
  text: string;
}

export const PLACES = ['kept line', 'inside a new line', "new line's end"] as const;

export const lineOf = (text: string, offset: number) => text.slice(0, offset).split('\n').length;

/** The form before an edit that wrote one of its lines: a part of that line was not there, or was something else. */
function earlierVersion(form: string, random) {
  const closers = [...closerOffsets(form, true), ...closerOffsets(form, false)];
  const line = lineOf(form, closers[random(closers.length)]);
  const parts: { start: number; end: number }[] = [];
  visitNodes(treeOf(form, { start: 0, end: form.length }), (node) => {
    const isPart = !/[(^]/.test(form[node.start - 1] ?? '(') && node.tag !== 'string' && node.tag !== 'regex';
    if (isPart && lineOf(form, node.start) === line && lineOf(form, node.end) === line) parts.push(node);
  });
  if (parts.length === 0) return;
  const old = applySplices(form, [{ ...parts[random(parts.length)], text: random(2) ? '' : 'earlier' }]);
  return read(old).errors.length === 0 ? { old, line } : undefined;
}

/** Takes one form in eight out of `source`, or back to an earlier version. The edits bring them to what they really are. */
function rewind({ path, text }: Source, random) {
  const edits = read(text).forms.flatMap(({ start, end, error, discarded }) => {
    const form = text.slice(start, end);
    if (random(8) > 0 || error || discarded || !form.includes('\n') || !form.startsWith('(')) return [];
    const version = random(2) ? earlierVersion(form, random) : undefined;
    return [{ start, end, path, form, old: version?.old, line: version?.line }];
  });
  const splices = edits.map(({ start, end, old = '' }) => ({ start, end, text: old }));
  return { path, text: applySplices(text, splices), edits };
}

function sample(offsets: number[], count: number, random) {
  const left = [...offsets];
  return Array.from({ length: Math.min(count, left.length) }, () => left.splice(random(left.length), 1)[0]);
}

function slipped(form: string, at: number, slip: string, random) {
  const closer = form[at];
  const text = { dropped: '', doubled: closer + closer, swapped: ')]}'.replace(closer, '')[random(2)] }[slip]!;
  return applySplices(form, [{ start: at, end: at + 1, text }]);
}

/** Copies of an edit's form with one slip: up to `rounds` for each place and slip. */
export function slipsOf(
  edit,
  isNew: (offset: number) => boolean,
  { rounds, slips = SLIPS as readonly string[] },
  random,
) {
  const [inside, atEnd] = [closerOffsets(edit.form, true), closerOffsets(edit.form, false)];
  const offsets = [[...inside, ...atEnd].filter((at) => !isNew(at)), inside.filter(isNew), atEnd.filter(isNew)];
  return PLACES.flatMap((place, i) =>
    slips.flatMap((slip) =>
      sample(offsets[i], rounds, random).map((at) => ({
        ...edit,
        place,
        slip,
        broken: slipped(edit.form, at, slip, random),
      })),
    ),
  ).filter(({ broken }) => read(broken).errors.length > 0);
}

/** The project before the edits, and the edits with their slips. */
export function slippedEdits(sources: Source[], trial) {
  const random = seeded(trial.seed);
  const files = sources.map((source) => rewind(source, random));
  const cases = files
    .flatMap(({ edits }) => edits)
    .flatMap((edit) =>
      slipsOf(edit, (at) => edit.old === undefined || lineOf(edit.form, at) === edit.line, trial, random),
    );
  return { files, cases };
}

/** For each file, the habits of its neighbours, as many as an edit learns from. */
function habitsByPath(files: Source[]) {
  const analyses = new Map(files.map(({ path, text }) => [path, analyseFile(path, text)]));
  const all = [...analyses.values()].flat();
  const resolver = new Resolver((namespace) => all.filter((analysis) => analysis.namespace?.name === namespace));
  const byPath = new Map<string, Habits>();
  let [habits, size] = [new Habits(), 0];
  for (const { path, text } of files) {
    if (size + text.length > MOST_LEARNED) [habits, size] = [new Habits(), 0];
    size += text.length;
    Array.from(habits.learning(text));
    byPath.set(path, habits.within({ resolver, context: analyses.get(path)![0].context }));
  }
  return byPath;
}

/** The lexemes, so that a closer on the other side of a blank or a comment is the same code. */
export function codeOf(text: string) {
  const lexemes: string[] = [];
  for (let at = skipTrivia(text, 0, text.length), end; at < text.length; at = skipTrivia(text, end, text.length)) {
    end = lexemeAt(text, at, text.length).end;
    lexemes.push(text.slice(at, end));
  }
  return lexemes.join(' ');
}

export function withOutcome(edit, habits: Habits | undefined) {
  const result = repair(edit.broken, { old: edit.old, habits, forWriting: true });
  const isRight = ({ text }) => codeOf(text) === codeOf(edit.form);
  const isOffered = result.outcome === 'refused' && result.candidates.some(isRight);
  const written = result.outcome === 'repaired' && (isRight(result) ? 'restored' : 'wrong');
  return { ...edit, result, outcome: written || (isOffered ? 'offered' : 'refused') };
}

/** Each slipped edit of a project, with what repair makes of it. */
export function repairedEdits(sources: Source[], trial) {
  const { files, cases } = slippedEdits(sources, trial);
  const habits = habitsByPath(files);
  return cases.map((edit) => withOutcome(edit, habits.get(edit.path)));
}

/** The share of each outcome, in percent. */
export function sharesOf(edits: { outcome: string }[]) {
  const share = (name) =>
    Math.round((10_000 * edits.filter(({ outcome }) => outcome === name).length) / edits.length) / 100;
  return {
    cases: edits.length,
    restored: share('restored'),
    wrong: share('wrong'),
    offered: share('offered'),
    refused: share('refused'),
  };
}
