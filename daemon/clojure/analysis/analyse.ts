/** Analyses a file: a pure function of its text and platform, which reuses the facts of the forms that are unchanged. */
import { finish } from '../syntax/steps';
import { treeOf } from '../syntax/tree';
import { bindingHandlers } from './bindings';
import { controlHandlers } from './control';
import { definitionHandlers } from './definitions';
import type { AnalysedForm, Analysis, Context, FormFacts, LintAs, Platform } from './facts';
import { formsOf, type FoundForm } from './forms';
import { emptyContext } from './libspecs';
import { Vocabulary } from './names';
import { namespaceHandlers } from './namespaces';
import { GatheredAnalysis } from './offsets';
import { protocolHandlers } from './protocols';
import { topLevelSite } from './site';
import { Walker, type WalkOptions } from './walker';

const HANDLERS = {
  ...bindingHandlers,
  ...controlHandlers,
  ...definitionHandlers,
  ...namespaceHandlers,
  ...protocolHandlers,
};
/** A form is analysed without a pause, so of a longer one only the start is. It is nearly always data. */
const MAX_FORM_LENGTH = 1_000_000;
const PARTIAL_LENGTH = 10_000;
const NO_LINT_AS: LintAs = new Map();
const NONE: readonly never[] = [];

const compact = <Item>(items: Item[]): readonly Item[] => (items.length === 0 ? NONE : items.slice());

export function analyseForm(slice: string, isBroken: boolean, before: Context, options: WalkOptions): FormFacts {
  // A slice would keep its whole version of the file in memory, for as long as the form is unchanged.
  const source = ` ${slice}`.slice(1);
  const walker = new Walker(source, before, HANDLERS, options);
  const isPartial = source.length > MAX_FORM_LENGTH;
  const tree = treeOf(source, { start: 0, end: isPartial ? source.lastIndexOf(' ', PARTIAL_LENGTH) : source.length });
  tree.end = source.length;
  walker.walk(tree, topLevelSite(before, isBroken || isPartial));
  if (isBroken || isPartial) for (const definition of walker.definitions) definition.arities = undefined;
  return {
    source,
    isBroken,
    isPartial,
    before,
    after: walker.context,
    usages: compact(walker.usages.sort((a, b) => a.start - b.start)),
    namespaces: compact(walker.namespaces),
    requires: compact(walker.requires),
    imports: compact(walker.imports),
    loads: compact(walker.loads),
    definitions: compact(walker.definitions),
    extensions: compact(walker.extensions),
  };
}

/** The previous facts of the forms that `found` does not carry over, by their text: they may only have moved. */
function displaced(known: readonly AnalysedForm[], found: FoundForm[]): Map<string, FormFacts> {
  let [first, last] = [0, known.length];
  while (first < last && found[first]?.facts === known[first]!.facts) first++;
  while (first < last && found[found.length - 1 - known.length + last]?.facts === known[last - 1]!.facts) last--;
  return new Map(known.slice(first, last).map(({ facts }) => [facts.source, facts]));
}

function* analysingAs(
  platform: Platform,
  text: string,
  lintAs: LintAs,
  last: Analysis | undefined,
): Generator<void, Analysis> {
  const previous = last?.platform === platform && last.lintAs === lintAs ? last : undefined;
  const found = yield* formsOf(text, previous);
  const moved = displaced(previous?.forms ?? [], found);
  const options = { lintAs, vocabulary: new Vocabulary() };
  const forms: AnalysedForm[] = [];
  let context = previous?.forms[0]?.facts.before ?? emptyContext(platform);
  for (const { start, end, isBroken, facts: kept } of found) {
    let facts = kept ?? (moved.size > 0 ? moved.get(text.slice(start, end)) : undefined);
    if (facts?.before !== context || facts.isBroken !== isBroken) {
      facts = analyseForm(text.slice(start, end), isBroken, context, options);
      yield;
    }
    forms.push({ start, end, facts });
    context = facts.after;
  }
  return new GatheredAnalysis(platform, text, forms, context, lintAs);
}

/** The platforms that read a file. One that no conditional names would only repeat another's facts. */
export function platformsOf(path: string, text: string): Platform[] {
  const ending = path.slice(path.lastIndexOf('.') + 1).toLowerCase();
  if (ending === 'bb' || /^\ufeff?#!.*\bbb\b/.test(text)) return ['bb'];
  if (ending === 'clj' || ending === 'cljs') return [ending];
  if (ending !== 'cljc') return ['other'];
  const platforms: Platform[] = ['clj', 'cljs'];
  if (/:bb\s/.test(text)) platforms.push('bb');
  const hasOthers = /:(?:default|clj[dr]|lpy|jank|squint|cherry|org\.babashka\/nbb)\s/.test(text);
  return hasOthers && text.includes('#?') ? [...platforms, 'other'] : platforms;
}

export interface FileOptions {
  previous?: readonly Analysis[];
  /** Facts are reused only while this is the same object. */
  lintAs?: LintAs;
}

/** `analyseFile` in steps, so that the caller can let other work in. */
export function* analysing(path: string, text: string, options: FileOptions = {}): Generator<void, Analysis[]> {
  const analyses: Analysis[] = [];
  for (const platform of platformsOf(path, text)) {
    const previous = options.previous?.find((analysis) => analysis.platform === platform);
    analyses.push(yield* analysingAs(platform, text, options.lintAs ?? NO_LINT_AS, previous));
  }
  return analyses;
}

/** One analysis for each platform that reads the file. */
export const analyseFile = (path: string, text: string, options?: FileOptions): Analysis[] =>
  finish(analysing(path, text, options));

export const analyse = (
  text: string,
  platform: Platform,
  { previous, lintAs = NO_LINT_AS }: { previous?: Analysis; lintAs?: LintAs } = {},
): Analysis => finish(analysingAs(platform, text, lintAs, previous));
