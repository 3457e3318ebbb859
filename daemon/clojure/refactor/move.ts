/** Moves top-level forms to another namespace, and puts the requires and the callers right on both sides. */
import { Failure } from '../../../protocol/failure';
import { analyseFile } from '../analysis/analyse';
import { CORE } from '../analysis/facts';
import { standardVar } from '../analysis/standard';
import { formAt, qualifierSpan } from '../analysis/usages';
import { inEndingsOf } from '../edit/code-text';
import { withoutItem } from '../edit/items';
import { nsFormOf } from '../edit/libspecs';
import type { Span } from '../syntax/reader';
import { applySplices, type Splice } from '../syntax/splice';
import { mapInSteps, type Steps } from '../syntax/steps';
import { formsIn, pathTo, treeOf } from '../syntax/tree';
import { keepingAlignment } from './align';
import { addingAfter, blocksOf, removing } from './blocks';
import { clashIn, filesSeeingAllOf } from './clashes';
import type { Codebase, CodeFile, Occurrence, Refactoring, Rewrite, UnsureSpot } from './codebase';
import {
  definitionsIn,
  fullName,
  isQuotedWord,
  listed,
  mainPlatforms,
  occurrencesIn,
  placeName,
  siblingPath,
} from './codebase';
import { pruned, withNeeds } from './header';
import { keywordPrefixesIn } from './keywords';
import { anyOf, asWord, reflectionsIn } from './mentions';
import type { Moving } from './moving';
import { References } from './references';
import { agreed, respelled, Respelling } from './respell';

const endingOf = (path: string): string => path.slice(path.lastIndexOf('.'));
const byStart = (a: Span, b: Span): number => a.start - b.start || a.end - b.end;
const isRespelled = ({ usage }: Occurrence): boolean => usage.role !== 'libspec' && usage.role !== 'implementation';

/** One that stands at the top level, where it can be edited. */
function hasNsForm({ analyses: [analysis] }: CodeFile): boolean {
  const form = analysis?.namespace;
  return form?.kind === 'ns' && formAt(analysis!, form.start)!.start === form.start;
}

/** The file of namespace `to`. One that is yet to be made has only its ns form. */
function destinationOf(codebase: Codebase, moving: Moving, to: string): CodeFile {
  const { file, namespace, names } = moving;
  const having = codebase.files.filter(({ analyses }) => analyses[0]?.namespace?.name === to);
  const fitting = having.filter((other) => hasNsForm(other) && endingOf(other.path) === endingOf(file.path));
  if (fitting.length === 1) return fitting[0]!;
  const path = siblingPath(file.path, namespace, to);
  if (having.length > 0 || !path) {
    const why =
      having.length > 0
        ? `${to} is in ${listed(having.map((other) => codebase.display(other.path)))}`
        : `its path does not show where ${to} belongs`;
    throw new Failure(
      `Forms of ${codebase.display(file.path)} need one ${endingOf(file.path)} file with an ns form to go to, but ${why}.`,
      having.length > 0 ? 'Choose another namespace.' : 'Create that file first.',
    );
  }
  const likeCore = [...names].filter((name) => file.analyses.some(({ platform }) => standardVar(CORE, name, platform)));
  const exclusion = likeCore.length > 0 ? `\n  (:refer-clojure :exclude [${likeCore.join(' ')}])` : '';
  const text = inEndingsOf(file.text, 0, `(ns ${to}${exclusion})\n`);
  return { path, text, analyses: analyseFile(path, text, { lintAs: file.analyses[0]!.lintAs }) };
}

class Move {
  private readonly destination: CodeFile;
  private readonly respelling: Respelling;
  private readonly doubts: UnsureSpot[] = [];
  /** The uses of what moves, in code that stays. */
  private readonly callers: Occurrence[];

  constructor(
    private readonly codebase: Codebase,
    private readonly moving: Moving,
    private readonly to: string,
  ) {
    this.destination = destinationOf(codebase, moving, to);
    this.respelling = new Respelling(codebase, moving, to);
    this.callers = codebase.files
      .filter(({ text }) => [...moving.names].some((name) => text.includes(name)))
      .flatMap((file) => occurrencesIn(codebase, file, (usage) => moving.names.has(usage.name) && !isQuotedWord(usage)))
      .filter(
        ({ file, usage, resolved }) => moving.includes(resolved) && !(file === moving.file && moving.holds(usage)),
      );
  }

  *plan(): Steps<Refactoring> {
    const { moving, destination, to } = this;
    this.refuseClashes();
    this.refuseSplitPrivates();
    const files = new Set([destination, moving.file, ...this.callers.map(({ file }) => file)]);
    return {
      rewrites: yield* mapInSteps(files, (file) => this.rewrite(file)),
      doubts: [...this.doubts, ...reflectionsIn(moving.file)],
      renamed: (name) => (moving.includes(name) ? { ...name, namespace: to } : name),
      mentions: () => anyOf([...moving.names].map((name) => asWord(fullName({ namespace: moving.namespace, name })))),
    };
  }

  private rewrite(file: CodeFile): Rewrite {
    const { codebase, moving } = this;
    const references = new References(codebase, file, moving.includes);
    const uses = this.callers.filter((use) => use.file === file && isRespelled(use));
    const names = this.respell(file, uses, (use) => this.respelling.ofCaller(use, references));
    const forms = file === this.destination ? [this.arrival(references)] : file === moving.file ? this.departure() : [];
    const body = [...keepingAlignment(file.text, names), ...forms].sort(byStart);
    const header = this.headerSplices(file, body, references);
    const count = names.length + header.length + (forms.length > 0 ? moving.forms.length : 0);
    return { file, splices: [...header, ...body], count };
  }

  private respell(file: CodeFile, uses: Occurrence[], prefixFor: (use: Occurrence) => string): Splice[] {
    const splices = agreed(
      this.codebase,
      file,
      uses.map((use) => respelled(use.usage, prefixFor(use))),
    );
    const resolver = this.codebase.resolver(file.path);
    for (const { usage } of uses) {
      const isSure = qualifierSpan(usage) ? usage.site.quoting !== 'quote' : !resolver.isUnsure(usage);
      if (!isSure && splices.some(({ start }) => start === usage.start))
        this.doubts.push({ file, offset: usage.start, isChanged: true });
    }
    return splices;
  }

  /** The change to the ns form that follows from those below it. */
  private headerSplices(file: CodeFile, body: Splice[], { needs }: References): Splice[] {
    const { codebase, moving } = this;
    if (!hasNsForm(file)) {
      if (needs.length === 0) return [];
      throw new Failure(
        `${codebase.display(file.path)} has no ns form in which to put ${needs[0]!.spec}.`,
        'Make this move with clojure_edit_files.',
      );
    }
    const { start, end } = nsFormOf(file.text);
    const edited = applySplices(file.text, body);
    const lighter = pruned(edited, { codebase, file, gone: moving });
    const text = withNeeds(lighter, needs, mainPlatforms(file)).slice(start, end - edited.length || undefined);
    return text === file.text.slice(start, end) ? [] : [{ start, end, text }];
  }

  /** Takes the forms out of their file, and their names out of each `declare`. */
  private departure(): Splice[] {
    const { file, forms, includes } = this.moving;
    const { text } = file;
    const declared = definitionsIn(file)
      .map(({ definition }) => definition)
      .filter((definition) => definition.kind === 'declare' && includes(definition) && !this.moving.holds(definition));
    const emptied: Span[] = [];
    const shortened = [...new Map(declared.map((one) => [one.start, one])).values()].flatMap((declare) => {
      const form = formAt(file.analyses[0]!, declare.start)!;
      let rest = text.slice(declare.start, declare.end);
      const names = new Set(
        declared.filter(({ start }) => start === declare.start).map(({ nameSpan }) => nameSpan.start),
      );
      for (const offset of [...names].sort((a, b) => b - a)) {
        const [list, name] = pathTo(treeOf(rest, { start: 0, end: rest.length }), offset - declare.start);
        rest = withoutItem(rest, list!, name!);
      }
      const isEmpty =
        form.start === declare.start && formsIn(treeOf(rest, { start: 0, end: rest.length })).length === 1;
      if (isEmpty) emptied.push(form);
      return isEmpty ? [] : { start: declare.start, end: declare.end, text: rest };
    });
    const spans = [...blocksOf(text, forms), ...emptied].sort(byStart);
    return [...removing(text, spans), ...shortened];
  }

  /** Puts the forms, with their names respelled, above the first that uses them, or else after the last definition. */
  private arrival(references: References): Splice {
    const { moving, destination, codebase } = this;
    const inside = moving.occurrences.filter((use) => moving.holds(use.usage) && isRespelled(use));
    const names = this.respell(moving.file, inside, (use) => this.respelling.inMovedForm(use, references));
    const keywords = moving.forms.flatMap((form) =>
      keywordPrefixesIn(moving.file.text, form).flatMap((prefix) =>
        moving.file.analyses.flatMap(
          (analysis) => this.respelling.ofKeyword(prefix, formAt(analysis, form.start)!.facts.before, references) ?? [],
        ),
      ),
    );
    const changes = keepingAlignment(moving.file.text, agreed(codebase, moving.file, [...names, ...keywords]));
    const blocks = blocksOf(moving.file.text, moving.forms).map(({ start, end }) =>
      applySplices(
        moving.file.text.slice(0, end),
        changes.filter((change) => start <= change.start && change.start < end),
      ).slice(start),
    );
    const early = inside.filter(
      ({ usage, resolved }) =>
        moving.includes(resolved) && usage.site.quoting === 'none' && usage.start < resolved.definition!.start,
    );
    const declare =
      early.length > 0 ? [`(declare ${[...new Set(early.map(({ resolved }) => resolved.name))].join(' ')})`] : [];
    return addingAfter(destination.text, this.arrivalOffset(inside), [...declare, ...blocks]);
  }

  private arrivalOffset(inside: Occurrence[]): number {
    const { destination, codebase, to } = this;
    const users = this.callers.filter(({ file, usage }) => file === destination && usage.role !== 'libspec');
    const firstUse = Math.min(...users.map(({ usage }) => usage.start));
    const { forms } = destination.analyses[0]!;
    const above = forms.findLast(({ end, facts }) => end <= firstUse && facts.usages[0]?.written !== 'comment')!;
    const late = inside.find(
      ({ resolved }) => resolved.namespace === to && (resolved.definition?.start ?? 0) > above.end,
    );
    if (late) {
      throw new Failure(
        `The forms use ${fullName(late.resolved)}, which comes after their first use at ${placeName(codebase, { file: destination, offset: firstUse })}.`,
        `Reorder ${to} first.`,
      );
    }
    return blocksOf(destination.text, [above])[0]!.end;
  }

  private refuseClashes(): void {
    const { codebase, moving, destination, to } = this;
    const clashes = moving.definitions.flatMap(({ name, isPrivate }) =>
      [destination, ...filesSeeingAllOf(codebase, to, isPrivate)].flatMap(
        (file) => clashIn(codebase, file, name, moving.includes) ?? [],
      ),
    );
    if (clashes.length > 0)
      throw new Failure(
        `The move would clash: ${listed(clashes)}.`,
        'Rename one of them first, or exclude a core name there.',
      );
  }

  private refuseSplitPrivates(): void {
    const { moving, to } = this;
    const isCall = ({ usage }: Occurrence): boolean => usage.role !== 'var-quote' && !usage.site.inComment;
    const helpers = moving.leftBehind((definition, use) => definition.isPrivate && isCall(use));
    if (helpers.length > 0) {
      throw new Failure(
        `That would leave private helpers behind in ${moving.namespace}: ${listed(helpers)}.`,
        'Add them to symbols, or make them public.',
      );
    }
    const stranded = this.callers.filter(
      (use) => use.resolved.definition?.isPrivate && isCall(use) && use.usage.site.context.namespace !== to,
    );
    if (stranded.length === 0) return;
    const users = stranded.map(({ file, usage }) => {
      const definition = formAt(file.analyses[0]!, usage.start)?.facts.definitions[0];
      return definition?.name ?? placeName(this.codebase, { file, offset: usage.start });
    });
    throw new Failure(
      `${listed(stranded.map(({ resolved }) => resolved.name))} would be private to ${to}, but used outside it by ${listed(users)}.`,
      'Add those to symbols, or make it public.',
    );
  }
}

export const moveForms = (codebase: Codebase, moving: Moving, to: string): Steps<Refactoring> =>
  new Move(codebase, moving, to).plan();
