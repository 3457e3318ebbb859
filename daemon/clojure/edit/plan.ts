/** Turns one file's edits into verified splices. Every target refers to the text as it was before any of them. */
import { Failure } from '../../../protocol/failure';
import type { Splice } from '../syntax/splice';
import { arranged, endingAfter, narrowed, withCommentsEnded } from './arrange';
import type { Change, Planning } from './change';
import { countNewlines } from './code-text';
import type { Edit, Numbered } from './edit';
import { appended } from './layout';
import { changeOf, groupsOf, type Part, patchParts, requirePart, setPart } from './parts';
import type { Reread } from './reread';
import { refuseSwallowed } from './swallowed';
import { findForm } from './target';
import { Unsound, verify } from './verify';
import { type Aimed, insert, refuseOperand, replace, withDeletions } from './whole-forms';

export type FormEdit = Numbered<Exclude<Edit, { type: 'create' }>>;

export interface LineRange {
  line: number;
  endLine: number;
}

/** Where an edit's text stands in the new file. */
export interface Placed {
  index: number;
  /** None for a deletion, and one for each form that a patch changed. */
  ranges: LineRange[];
  repairs: string[];
  /** How many times a patch with `all` applied. */
  count?: number;
}

export interface RefusedEdit {
  index: number;
  failure: Failure;
}

export type Plan =
  { refused: RefusedEdit[] } | { refused?: undefined; splices: Splice[]; placed: Placed[]; result: Reread };

/** Collects the changes of a file, and the reasons why some cannot be made. */
class Planner {
  readonly refused: RefusedEdit[] = [];
  readonly counts = new Map<number, number>();
  private readonly replacements: Change[] = [];
  private readonly insertions: ReturnType<typeof insert>[] = [];
  private readonly deletions: Aimed[] = [];
  private readonly parts: Part[] = [];
  private readonly appends: Omit<Change, 'claim' | 'anchor' | 'start' | 'end'>[] = [];

  constructor(private readonly planning: Planning) {}

  readonly refuse = (index: number, failure: Failure): void => void this.refused.push({ index, failure });

  /** Undefined, with the edit refused, if `work` fails. */
  attempt<Result>(index: number, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return void this.refuse(index, error);
    }
  }

  add(edit: FormEdit): void {
    const { planning } = this;
    const { index } = edit;
    switch (edit.type) {
      case 'replace':
      case 'delete': {
        const aimed = { index, entry: findForm(planning.source, edit.target, planning.padding) };
        const newForm = edit.type === 'replace' ? edit.newForm : '';
        if (newForm.trim() !== '') return void this.replacements.push(replace(planning, aimed, newForm));
        refuseSwallowed(planning.source, aimed.entry, '');
        refuseOperand(planning.source, aimed.entry);
        return void this.deletions.push(aimed);
      }
      case 'insert':
        return void this.insertions.push(insert(planning, edit));
      case 'patch': {
        const parts = patchParts(planning, edit);
        if (edit.all) this.counts.set(index, parts.length);
        return void this.parts.push(...parts);
      }
      case 'set':
        return void this.parts.push(setPart(planning, edit));
      case 'require':
        return void this.parts.push(requirePart(planning, edit));
      case 'append':
        return void this.appends.push({ ...planning.mend({ text: edit.code, what: 'code' }), indexes: [index] });
    }
  }

  *changes(): Generator<void, Change[]> {
    const { source } = this.planning;
    const inParts: Change[] = [];
    for (const group of groupsOf(this.parts)) {
      const steps = changeOf(this.planning, group);
      let step = this.attempt(group[0]!.index, () => steps.next());
      for (; step && !step.done; step = this.attempt(step.value, () => steps.next())) yield;
      if (step) inParts.push(step.value);
      yield;
    }
    const others = this.attempt(this.deletions[0]?.index ?? 0, () =>
      withDeletions(source, this.insertions, this.deletions),
    );
    const all = [...this.replacements, ...(others ?? []), ...inParts];
    yield;
    // A repaired form is reported whole, as the repair bears on all of it.
    const partClaims = new Set(inParts.map(({ claim }) => claim));
    const changes = withCommentsEnded(source, arranged(all, this.refuse)).map((change) =>
      partClaims.has(change.claim) && change.repairs.length === 0 ? narrowed(source, change) : change,
    );
    const end = { start: source.text.length, end: source.text.length };
    for (const append of this.appends) {
      const text = appended(source, endingAfter(source, changes, 4), append.text);
      changes.push({ ...append, ...end, text, claim: end, anchor: end.end });
    }
    return changes;
  }
}

function place({ source }: Planning, changes: Change[], counts: Map<number, number>): Placed[] {
  const placed = new Map<number, Placed>();
  let addedLines = 0;
  for (const { indexes, repairs, start, end, text } of changes) {
    const first = source.lines.lineAt(start);
    const line = first + addedLines + countNewlines(text.slice(0, text.length - text.trimStart().length));
    addedLines += countNewlines(text) - (source.lines.lineAt(end) - first);
    for (const index of indexes) {
      if (!placed.has(index)) placed.set(index, { index, ranges: [], repairs: [], count: counts.get(index) });
      if (text.trim()) placed.get(index)!.ranges.push({ line, endLine: line + countNewlines(text.trim()) });
    }
    placed.get(indexes.at(-1)!)!.repairs.push(...repairs);
  }
  return [...placed.values()].sort((a, b) => a.index - b.index);
}

/** It yields wherever it may be paused. */
export function* plan(planning: Planning, edits: FormEdit[]): Generator<void, Plan> {
  const planner = new Planner(planning);
  for (const edit of edits) yield planner.attempt(edit.index, () => planner.add(edit));
  const changes = yield* planner.changes();
  if (planner.refused.length > 0) return { refused: planner.refused };
  yield;
  const splices = changes.map(({ start, end, text }) => ({ start, end, text }));
  try {
    const result = verify(
      planning.name,
      planning.source,
      splices,
      changes.map(({ claim }) => claim),
    );
    yield;
    return { splices, result, placed: place(planning, changes, planner.counts) };
  } catch (error) {
    if (!(error instanceof Unsound)) throw error;
    return { refused: [{ index: changes[error.splice]!.indexes[0]!, failure: error }] };
  }
}
