/** Finds what would not compile, or would throw when it is called. It stays silent where it is unsure. */
import type { AnalysedForm, Analysis } from '../analysis/facts';
import type { Resolver } from '../analysis/resolver';
import { formAt } from '../analysis/usages';
import { foreignTokens } from '../syntax/foreign-tokens';
import { read } from '../syntax/reader';
import type { Steps } from '../syntax/steps';
import type { CheckedFile, Finding, Problem, Snapshot } from './finding';
import { habitsOf, type NameHabits } from './habits';
import { type Edited, Knowledge } from './knowledge';
import { Circles, misnamedFile } from './namespaces';
import { type CheckedForm, linesOf } from './place';
import { checkForm } from './usage';

/** These hold data, or code that a build tool reads in a way of its own. */
const NOT_CODE = /(?:^|[/\\.])(?:project|profiles|data_readers)\.clj[sc]?$/;

/** A project template has these, as in `(ns {{name}}.core)`, and is not code yet. */
const PLACEHOLDER = /^\{\{[#^]?[\w./?-]+\}\}/;

/** A file with this many is not checked further. */
const MAX_FINDINGS = 1000;

/** Which of a file's forms to check. */
export type FormFilter = (form: AnalysedForm, analysis: Analysis) => boolean;

/** Whether a platform reads the name at `offset`. */
function reads(analysis: Analysis, offset: number): boolean {
  const form = formAt(analysis, offset);
  return form?.facts.usages.some(({ start }) => form.start + start === offset) ?? false;
}

function isCode(path: string, analysis: Analysis): boolean {
  if (analysis.platform === 'other') return false;
  if (analysis.namespace) return true;
  const isScript = analysis.forms.some(
    ({ facts }) => facts.requires[0] ?? facts.definitions.some(({ kind }) => kind !== 'guess'),
  );
  return isScript && !NOT_CODE.test(path);
}

export class Checker {
  private readonly knowledge = new Map<Resolver, Knowledge>();
  private readonly circles = new Map<Knowledge, Circles>();
  private habits: NameHabits | undefined;

  constructor(
    private readonly codebase: Snapshot,
    private readonly edit: Edited = { removed: new Set(), reshaped: new Set() },
  ) {}

  /** Yields after each form, so that the caller can let other work in. */
  *checking(file: CheckedFile, isSelected: FormFilter = () => true): Steps<Finding[]> {
    const { path, analyses } = file;
    const [first] = analyses;
    if (!first) return [];
    const isBroken = first.forms.some((form) => form.facts.isBroken && isSelected(form, first));
    const errors = isBroken ? read(first.text).errors : [];
    if (errors.some(({ offset }) => PLACEHOLDER.test(first.text.slice(Math.max(offset - 1, 0), offset + 80))))
      return [];
    const sound = first.forms.filter((form) => !form.facts.isBroken && isSelected(form, first));
    const foreign = sound.flatMap((form) => foreignTokens(first.text, form, path)).slice(0, MAX_FINDINGS);
    const problems = [...errors, ...foreign].map(({ offset, message }): Problem => {
      // A message that starts with a token keeps the token's case.
      const sentence = message.replace(/^(?:t(?=his )|f(?=orms ))/, (letter) => letter.toUpperCase());
      return { offset, kind: 'syntax', subject: '', message: `${sentence}.` };
    });

    const checked = analyses.filter((analysis) => isCode(path, analysis));
    let knowledge: Knowledge | undefined;
    const found = new Map<number, { problem: Problem; on: Analysis[] }>();
    for (const analysis of checked) {
      for (const form of analysis.forms) {
        if (form.facts.isBroken || found.size >= MAX_FINDINGS || !isSelected(form, analysis)) continue;
        knowledge ??= this.knowledgeFor(path);
        for (const problem of this.problemsIn({ knowledge, path, analysis, form })) {
          if (!found.get(problem.offset)?.on.push(analysis)) found.set(problem.offset, { problem, on: [analysis] });
        }
        yield;
      }
    }
    // Shared code may be meant for one platform, as a macro's helpers are, so it must fail on all that read it.
    for (const { problem, on } of found.values()) {
      const works = (other: Analysis): boolean => !on.includes(other) && reads(other, problem.offset);
      if (problem.kind === 'circular-require' || !checked.some(works)) problems.push(problem);
    }
    if (problems.length === 0) return [];
    const lines = linesOf(first);
    return problems
      .sort((a, b) => a.offset - b.offset)
      .map((each) => ({ path, ...lines.position(each.offset), ...each }));
  }

  private knowledgeFor(path: string): Knowledge {
    const { codebase, edit } = this;
    const resolver = codebase.resolver(path);
    const habits = (): NameHabits => (this.habits ??= habitsOf(codebase));
    const knowledge = this.knowledge.get(resolver) ?? new Knowledge(codebase, resolver, edit, habits);
    this.knowledge.set(resolver, knowledge);
    return knowledge;
  }

  private problemsIn(place: CheckedForm): Problem[] {
    const { knowledge, path, analysis, form } = place;
    const problems = checkForm(place);
    if (analysis.namespace && formAt(analysis, analysis.namespace.start) === form) {
      const circles = this.circles.get(knowledge) ?? new Circles(knowledge);
      this.circles.set(knowledge, circles);
      problems.push(...circles.problemsIn(analysis), ...misnamedFile(knowledge, path, analysis));
    }
    return problems;
  }
}
