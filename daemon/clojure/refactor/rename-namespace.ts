/** Renames a namespace: its files move, and all that spells its name follows. */
import { Failure } from '../../../protocol/failure';
import type { Analysis, Require, Usage } from '../analysis/facts';
import { packageOf, pathOfNamespace } from '../analysis/names';
import { formAt, qualifierSpan, usagesIn } from '../analysis/usages';
import { hasComment, inEndingsOf, marginAt } from '../edit/code-text';
import type { Span } from '../syntax/reader';
import type { Splice } from '../syntax/splice';
import { mapInSteps, type Steps } from '../syntax/steps';
import { formsIn, pathTo, treeOf } from '../syntax/tree';
import { keepingAlignment } from './align';
import type { Codebase, CodeFile, Refactoring, Rewrite, UnsureSpot } from './codebase';
import { distinct, siblingPath } from './codebase';
import { keywordPrefixesIn } from './keywords';
import { anyOf, asCode, asWord } from './mentions';

const folderOf = (namespace: string): string => pathOfNamespace(namespace).replace(/[^/]+$/, '');

const hasNamespace = ({ analyses }: CodeFile, name: string): boolean =>
  analyses.some(({ namespaces }) => namespaces.some((form) => form.name === name));

class NamespaceRenaming {
  private readonly doubts: UnsureSpot[] = [];
  /** `::id` follows the namespace by itself, and then `:shop.cart/id` must follow too, to stay the same keyword. */
  private readonly keywordsFollow: boolean;

  constructor(
    private readonly codebase: Codebase,
    private readonly from: string,
    private readonly to: string,
  ) {
    const isResolvedToIt = ({ kind, via, namespace }: Usage): boolean =>
      kind === 'keyword' && via !== 'full' && namespace === from;
    this.keywordsFollow = codebase.files.some(
      ({ text, analyses }) => text.includes('::') && analyses.some((one) => usagesIn(one, isResolvedToIt).length > 0),
    );
  }

  *plan(): Steps<Refactoring> {
    const { codebase, from, to } = this;
    const taken = codebase.files.find((file) => hasNamespace(file, to));
    if (taken) {
      throw new Failure(
        `The namespace ${to} exists already, in ${codebase.display(taken.path)}.`,
        'Choose another name, or use clojure_move.',
      );
    }
    const lastPart = from.slice(from.lastIndexOf('.') + 1);
    const spelling = codebase.files.filter(({ text }) => text.includes(lastPart) || text.includes(packageOf(lastPart)));
    return {
      rewrites: (yield* mapInSteps(spelling, (file) => this.rewrite(file))).filter(({ count }) => count > 0),
      doubts: this.doubts,
      renamed: (name) => (name.namespace === from ? { ...name, namespace: to } : name),
      mentions: () =>
        anyOf(from.includes('.') ? [from, packageOf(from), pathOfNamespace(from)].map(asWord) : [asCode(from)]),
      note: this.keywordsFollow ? `Its keywords are now :${to}/…; stored data may still have the old ones.` : undefined,
    };
  }

  private rewrite(file: CodeFile): Rewrite {
    const { from, to } = this;
    const inLines = distinct(file.analyses.flatMap((analysis) => this.renamesIn(file, analysis)));
    const requires = file.analyses.flatMap((analysis) =>
      analysis.requires.flatMap((one) =>
        one.namespace === from && one.prefix ? this.renameInPrefixList(analysis, one) : [],
      ),
    );
    const isOwn = file.analyses.some(({ namespace }) => namespace?.kind === 'ns' && namespace.name === from);
    // Where a libspec leaves its list, its old lines are gone.
    const aligned = keepingAlignment(file.text, inLines).filter(({ start }) =>
      requires.every((other) => start < other.start || start >= other.end),
    );
    return {
      file,
      splices: [...aligned, ...distinct(requires)].sort((a, b) => a.start - b.start),
      count: inLines.length + distinct(requires).filter(({ text }) => text).length,
      moveTo: isOwn ? siblingPath(file.path, from, to) : undefined,
    };
  }

  private renamesIn(file: CodeFile, analysis: Analysis): Splice[] {
    const { from, to } = this;
    const resolver = this.codebase.resolver(file.path);
    const spelledAs = (span: Span): Splice => ({ ...span, text: to });
    // The JVM's package has underscores, and ClojureScript's is the namespace itself.
    const asPackage = (span: Span): Splice => ({ ...span, text: analysis.platform === 'cljs' ? to : packageOf(to) });
    const isItsType = (usage: Usage): boolean => resolver.resolve(usage).definition?.namespace === from;
    const usages = usagesIn(
      analysis,
      ({ kind, namespace }) => kind !== 'keyword' && packageOf(namespace) === packageOf(from),
    );
    const types = usages.filter((usage) => usage.kind === 'class' && isItsType(usage));
    const spelledOut = usages.filter(({ kind, via, namespace, written }) =>
      kind === 'namespace' ? written === from : kind === 'var' && via === 'full' && namespace === from,
    );
    for (const usage of spelledOut) {
      if (usage.site.quoting === 'quote') this.doubts.push({ file, offset: usage.start, isChanged: true });
    }
    return [
      ...analysis.namespaces.filter(({ name }) => name === from).map(({ nameSpan }) => spelledAs(nameSpan)),
      ...spelledOut.map((usage) => spelledAs(usage.kind === 'namespace' ? usage : qualifierSpan(usage)!)),
      ...types.flatMap((usage) => qualifierSpan(usage) ?? []).map(asPackage),
      ...analysis.imports
        .filter(({ end }) => types.some((usage) => usage.end === end))
        .map(({ packageSpan }) => asPackage(packageSpan)),
      ...(this.keywordsFollow ? this.keywordsIn(analysis) : []),
      ...this.anchoredLoads(analysis),
    ].map(({ start, end, text }) => ({ start, end, text }));
  }

  private keywordsIn(analysis: Analysis): Splice[] {
    const { from, to } = this;
    const prefixes = analysis.forms
      .filter(({ facts }) => facts.source.includes(`:${from}`))
      .flatMap((form) => keywordPrefixesIn(analysis.text, form))
      .filter(({ isResolved, qualifier }) => !isResolved && qualifier === from);
    // In `{:keys [shop.cart/id]}`, a symbol stands for the keyword.
    const symbols = usagesIn(analysis, ({ kind, written }) => kind === 'keyword' && written.startsWith(`${from}/`));
    return [
      ...prefixes.map((prefix) => ({ ...prefix, text: prefix.spelled(to, false) })),
      ...symbols.map(({ start }) => ({ start, end: start + from.length, text: to })),
    ];
  }

  /** `(load "cart/impl")` starts from the namespace's folder, and the file that it loads stays where it is. */
  private anchoredLoads({ loads }: Analysis): Splice[] {
    if (folderOf(this.from) === folderOf(this.to)) return [];
    return loads
      .filter(
        ({ kind, path, site }) => kind === 'load' && !path.startsWith('/') && site.context.namespace === this.from,
      )
      .map(({ start }) => ({ start: start + 1, end: start + 1, text: `/${folderOf(this.from)}` }));
  }

  /** A name that no longer fits its list, as in `[shop cart stock]`, gets a libspec of its own after the list. */
  private renameInPrefixList(analysis: Analysis, member: Require): Splice[] {
    const { text } = analysis;
    const { nameSpan, prefix } = member;
    const rest = this.to.startsWith(`${prefix!.name}.`) ? this.to.slice(prefix!.name.length + 1) : '.';
    if (!rest.includes('.')) return [{ ...nameSpan, text: rest }];
    const path = pathTo(treeOf(text, formAt(analysis, member.start)!), prefix!.start);
    const [list, quote] = [path.at(-2)!, path.at(-3)?.tag === 'quote' ? "'" : ''];
    const options = member.start === nameSpan.start ? '' : text.slice(nameSpan.end, member.end - 1);
    const libspec = `[${this.to}${options}]`;
    const forms = formsIn(list);
    if (forms.length === 2) return [{ start: list.start, end: list.end, text: libspec }];
    const previous = forms.findLast(({ end }) => end <= member.start)!;
    const start = hasComment(text.slice(previous.end, member.start)) ? member.start : previous.end;
    const ownLine = inEndingsOf(text, list.end, `\n${marginAt(text, list.start - quote.length)}`);
    return [
      { start, end: member.end, text: '' },
      { start: list.end, end: list.end, text: ownLine + quote + libspec },
    ];
  }
}

export const renameNamespace = (codebase: Codebase, from: string, to: string): Steps<Refactoring> =>
  new NamespaceRenaming(codebase, from, to).plan();
