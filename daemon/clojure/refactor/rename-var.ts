/** Renames a var, with the names that are made from it. */
import { Failure } from '../../../protocol/failure';
import type { Usage, VarName } from '../analysis/facts';
import { formAt, isLocal, nameSpan, qualifierSpan, usagesIn } from '../analysis/usages';
import type { Splice } from '../syntax/splice';
import { mapInSteps, type Steps } from '../syntax/steps';
import { keepingAlignment } from './align';
import { clashIn, filesSeeingAllOf } from './clashes';
import type { Codebase, CodeFile, Defined, Occurrence, Refactoring, UnsureSpot } from './codebase';
import { definitionsIn, distinct, fullName, isQuotedWord, listed, occurrencesIn, placeName } from './codebase';
import { anyOf, asCode, asWord, reflectionsIn } from './mentions';

/** Each var that is renamed, by its full name, with its new name. */
type NewNames = Map<string, string>;

/** The var, its constructors if it is a type, and the copies that `import-vars` makes of those. */
function newNamesFor(codebase: Codebase, defined: Defined[], target: VarName, to: string): NewNames {
  const names: NewNames = new Map([[fullName(target), to]]);
  for (const { definition } of defined) {
    const isMadeFromIt = definition.kind === 'constructor' && definition.owner === target.name;
    if (!isMadeFromIt || definition.namespace !== target.namespace) continue;
    names.set(fullName(definition), definition.name.slice(0, -target.name.length) + to);
  }
  const copies = defined.filter(
    ({ definition }) => definition.kind === 'guess' && definition.name.endsWith(target.name),
  );
  for (const [original, name] of names) {
    for (const { file, definition } of copies) {
      const sameToken = occurrencesIn(codebase, file, (usage) => usage.name === definition.name).filter(
        ({ usage }) => usage.start === definition.nameSpan.start,
      );
      if (sameToken.some(({ resolved }) => fullName(resolved) === original)) names.set(fullName(definition), name);
    }
  }
  return names;
}

const isBare = (usage: Usage): boolean => !qualifierSpan(usage) && usage.role !== 'implementation';

/** A macro that the analysis does not know may bind the name, which then looks like a use of a var that is not there. */
function mayBeBound({ file, usage }: Occurrence, name: string): boolean {
  const analysis = file.analyses.find(({ platform }) => platform === usage.site.context.platform)!;
  return formAt(analysis, usage.start)!.facts.usages.some(
    ({ written, site }) => written === name && site.quoting === 'none' && (site.within !== undefined || site.opaque),
  );
}

function isCaptured(occurrence: Occurrence, name: string): boolean {
  const { usage } = occurrence;
  const canBe =
    isBare(usage) && usage.site.quoting === 'none' && usage.role !== 'var-quote' && usage.role !== 'libspec';
  return canBe && (isLocal(usage.site, name) || mayBeBound(occurrence, name));
}

/** In `(extend Order Priced {:price …})`, a keyword names the method. */
function methodKeywords(codebase: Codebase, file: CodeFile, protocol: string, method: string): Usage[] {
  const resolver = codebase.resolver(file.path);
  return file.analyses.flatMap((analysis) => {
    const extensions = analysis.extensions.filter(
      ({ definer, target }) => definer === 'clojure.core/extend' && fullName(resolver.resolve(target)) === protocol,
    );
    const keywords = extensions.length > 0 ? usagesIn(analysis, ({ written }) => written === `:${method}`) : [];
    const isKey = ({ start, site }: Usage): boolean =>
      site.runs === 'at-load' && extensions.some((form) => form.start < start && start < form.end);
    return keywords.filter(isKey);
  });
}

class VarRenaming {
  private readonly changes = new Map<CodeFile, Splice[]>();
  private readonly doubts: UnsureSpot[] = [];
  private readonly defined: Defined[];
  private readonly newNames: NewNames;

  constructor(
    private readonly codebase: Codebase,
    private readonly target: VarName,
    private readonly to: string,
  ) {
    this.defined = codebase.files.filter(({ text }) => text.includes(target.name)).flatMap(definitionsIn);
    this.newNames = newNamesFor(codebase, this.defined, target, to);
  }

  *plan(): Steps<Refactoring> {
    const { codebase, target, newNames } = this;
    const own = this.defined.filter(({ definition }) => newNames.has(fullName(definition)));
    const oldNames = new Set(own.map(({ definition }) => definition.name));
    const spelling = codebase.files.filter(({ text }) => text.includes(target.name));
    const namesakes = (yield* mapInSteps(spelling, (file) =>
      occurrencesIn(codebase, file, ({ name }) => oldNames.has(name)),
    )).flat();
    const occurrences = namesakes.filter(({ resolved }) => resolved.definition && newNames.has(fullName(resolved)));
    this.refuseClashes(own, occurrences);
    yield* mapInSteps(occurrences, (occurrence) => this.renameUsage(occurrence));
    this.doubtUnresolved(namesakes, occurrences);
    for (const defined of own) this.renameDefinition(defined);
    this.refuseSharedTokens(
      namesakes.filter(({ resolved }) => resolved.definition && !newNames.has(fullName(resolved))),
    );
    const isMethod = own.some(({ definition }) => definition.kind === 'protocol-method');
    return {
      rewrites: yield* mapInSteps(this.changes, ([file, changes]) => {
        const splices = distinct(changes);
        return { file, splices: keepingAlignment(file.text, splices), count: splices.length };
      }),
      doubts: [...this.doubts, ...own.flatMap(({ file }) => reflectionsIn(file))],
      renamed: (name) => ({ ...name, name: newNames.get(fullName(name)) ?? name.name }),
      mentions: (isNear) =>
        anyOf([
          asWord(fullName(target)),
          ...(isNear || /\P{L}/u.test(target.name) ? [asCode(target.name)] : []),
          ...(isMethod && isNear ? [`(?<!:)${asWord(`:${target.name}`)}`] : []),
          ...(isMethod ? [`(?<=\\()${asWord(`.${target.name.replaceAll('-', '_')}`)}`] : []),
        ]),
    };
  }

  private change(file: CodeFile, splice: Splice): void {
    if (!this.changes.get(file)?.push(splice)) this.changes.set(file, [splice]);
  }

  private renameUsage({ file, usage, resolved }: Occurrence): void {
    const span = nameSpan(usage);
    // It is referred under another name, which stays.
    if (file.text.slice(span.start, span.end) !== resolved.name) return;
    // A macro that implements a method must quote its name, as in `(~'price [this] …)`.
    const isImplemented = resolved.definition?.kind === 'protocol-method' && file.text.endsWith("(~'", usage.start);
    const isChanged = isImplemented || !isQuotedWord(usage);
    if (isChanged) this.change(file, { ...span, text: this.newNames.get(fullName(resolved))! });
    // No macro binds a qualified name.
    const isSure = isBare(usage) ? !this.codebase.resolver(file.path).isUnsure(usage) : usage.site.quoting !== 'quote';
    if (!isSure) this.doubts.push({ file, offset: usage.start, isChanged });
  }

  /** Names that resolve to nothing, where there is a way for them to be this var. */
  private doubtUnresolved(namesakes: Occurrence[], occurrences: Occurrence[]): void {
    // A macro at the top level may copy the var into its own namespace, as `import-vars` does.
    const mayBeCopied = occurrences.some(
      ({ usage }) => usage.role === 'value' && usage.site.within && usage.site.runs !== 'when-called' && !isBare(usage),
    );
    const renamed = new Set(occurrences);
    for (const use of namesakes.filter((one) => !renamed.has(one))) {
      // A file with no namespace is loaded into some other.
      const isNameless = !use.file.analyses[0]!.namespace && isBare(use.usage);
      if (isNameless || (mayBeCopied && !use.resolved.definition))
        this.doubts.push({ file: use.file, offset: use.usage.start, isChanged: false });
    }
  }

  private renameDefinition({ file, definition }: Defined): void {
    const { nameSpan: span, name, kind, owner } = definition;
    if (kind === 'constructor') return;
    this.change(file, { start: span.end - name.length, end: span.end, text: this.newNames.get(fullName(definition))! });
    // Its macro may make further names from this one.
    if (kind === 'guess') this.doubts.push({ file, offset: span.start, isChanged: true });
    if (kind !== 'protocol-method') return;
    const protocol = fullName({ namespace: definition.namespace, name: owner! });
    for (const other of this.codebase.files) {
      for (const keyword of methodKeywords(this.codebase, other, protocol, name))
        this.change(other, { ...nameSpan(keyword), text: this.to });
    }
  }

  private refuseClashes(own: Defined[], occurrences: Occurrence[]): void {
    const { codebase, newNames } = this;
    const bare = occurrences.filter(
      ({ usage }) => isBare(usage) && !isQuotedWord(usage) && usage.written.includes(usage.name),
    );
    const clashes = [...new Map(own.map(({ definition }) => [fullName(definition), definition]))].flatMap(
      ([old, definition]) => {
        const using = bare.filter(({ resolved }) => fullName(resolved) === old).map(({ file }) => file);
        const seeing = filesSeeingAllOf(codebase, definition.namespace, definition.isPrivate);
        return [...new Set([...seeing, ...using])].flatMap((file) => clashIn(codebase, file, newNames.get(old)!) ?? []);
      },
    );
    if (clashes.length > 0) throw new Failure(`The name would clash: ${listed(clashes)}.`, 'Choose another name.');
    const captured = bare.filter((occurrence) => isCaptured(occurrence, newNames.get(fullName(occurrence.resolved))!));
    if (captured.length === 0) return;
    const places = captured.map(({ file, usage }) => placeName(codebase, { file, offset: usage.start }));
    throw new Failure(
      `A local named ${this.to} would capture the var at ${listed(places)}.`,
      'Choose another name, or rename that local first.',
    );
  }

  /** In a .cljc file, one token may be this var on one platform and another var on the next. */
  private refuseSharedTokens(others: Occurrence[]): void {
    const shared = others.find(({ file, usage }) =>
      this.changes.get(file)?.some(({ start }) => start === nameSpan(usage).start),
    );
    if (!shared) return;
    const { file, usage, resolved } = shared;
    throw new Failure(
      `At ${placeName(this.codebase, { file, offset: usage.start })}, ${usage.written} is also ${fullName(resolved)} on another platform.`,
      'Put it in a reader conditional first.',
    );
  }
}

export const renameVar = (codebase: Codebase, target: VarName, to: string): Steps<Refactoring> =>
  new VarRenaming(codebase, target, to).plan();
