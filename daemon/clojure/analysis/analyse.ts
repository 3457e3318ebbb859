/** Analyses a file: a pure function of its text and platform, which reuses the facts of the forms that are unchanged. */
import { read } from '../syntax/reader';
import type { Span } from '../syntax/scanner';
import { treeOf } from '../syntax/tree';
import { bindingHandlers } from './bindings';
import { controlHandlers } from './control';
import { definitionHandlers } from './definitions';
import type { AnalysedForm, Analysis, Context, Facts, FormFacts, LintAs, Platform, Site } from './facts';
import { emptyContext } from './libspecs';
import { namespaceHandlers } from './namespaces';
import { protocolHandlers } from './protocols';
import { type Expander, Walker } from './walker';

const HANDLERS = {
  ...bindingHandlers,
  ...controlHandlers,
  ...definitionHandlers,
  ...namespaceHandlers,
  ...protocolHandlers,
};
const NO_LINT_AS: LintAs = new Map();
const NONE: readonly never[] = [];

const compact = <Item>(items: Item[]): readonly Item[] => (items.length === 0 ? NONE : items.slice());

export function analyseForm(
  slice: string,
  isBroken: boolean,
  before: Context,
  lintAs: LintAs,
  expand?: Expander,
): FormFacts {
  // A slice would keep its whole version of the file in memory, for as long as the form is unchanged.
  const source = ` ${slice}`.slice(1);
  const walker = new Walker(source, before, lintAs, HANDLERS, expand);
  const site: Site = {
    context: before,
    locals: undefined,
    runs: 'at-load',
    quoting: 'none',
    inComment: false,
    opaque: isBroken,
    assertion: 'none',
    within: undefined,
  };
  walker.walk(treeOf(source, { start: 0, end: source.length }), site);
  if (isBroken) for (const definition of walker.definitions) definition.arities = undefined;
  return {
    source,
    isBroken,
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

export const shifted = <Item extends Span>(item: Item, by: number): Item => ({
  ...item,
  start: item.start + by,
  end: item.end + by,
});

/** The forms' facts, with offsets that count from the start of the text. */
function gather(forms: AnalysedForm[]): Facts {
  const all = { namespaces: [], requires: [], imports: [], loads: [], definitions: [], extensions: [] } as {
    [Kind in keyof Facts]: Facts[Kind][number][];
  };
  for (const { start, facts } of forms) {
    const move = <Item extends Span>(item: Item): Item => shifted(item, start);
    for (const item of facts.namespaces) all.namespaces.push({ ...move(item), nameSpan: move(item.nameSpan) });
    for (const item of facts.definitions) all.definitions.push({ ...move(item), nameSpan: move(item.nameSpan) });
    for (const item of facts.imports) all.imports.push({ ...move(item), packageSpan: move(item.packageSpan) });
    for (const item of facts.extensions) all.extensions.push({ ...move(item), target: move(item.target) });
    for (const item of facts.loads) all.loads.push(move(item));
    for (const item of facts.requires) {
      const { nameSpan, prefix, alias, refers } = item;
      const spans = { nameSpan: move(nameSpan), prefix: prefix && move(prefix), alias: alias && move(alias) };
      all.requires.push({ ...move(item), ...spans, refers: refers.map(move) });
    }
  }
  return all;
}

/** Finds a form's facts in the previous analysis. Most forms follow the one that they followed there. */
function cacheOf(forms: readonly AnalysedForm[]): (source: string) => FormFacts | undefined {
  let next = 0;
  let places: Map<string, number> | undefined;
  return (source) => {
    if (forms[next]?.facts.source === source) return forms[next++]!.facts;
    const place = (places ??= new Map(forms.map(({ facts }, i) => [facts.source, i]))).get(source);
    if (place === undefined) return undefined;
    next = place + 1;
    return forms[place]!.facts;
  };
}

type ReadForms = ReturnType<typeof read>['forms'];

function* analysingAs(
  platform: Platform,
  text: string,
  readForms: ReadForms,
  lintAs: LintAs,
  previous: Analysis | undefined,
): Generator<void, Analysis> {
  const known = previous?.platform === platform && previous.lintAs === lintAs ? previous.forms : [];
  const cached = cacheOf(known);
  const forms: AnalysedForm[] = [];
  let context = known[0]?.facts.before ?? emptyContext(platform);
  for (const { start, end, discarded, error } of readForms) {
    if (discarded) continue;
    const source = text.slice(start, end);
    let facts = cached(source);
    if (facts?.before !== context) {
      facts = analyseForm(source, error !== undefined, context, lintAs);
      yield;
    }
    forms.push({ start, end, facts });
    context = facts.after;
  }
  const facts = gather(forms);
  const namespace = facts.namespaces.find(({ kind }) => kind === 'ns') ?? facts.namespaces[0];
  return { platform, text, namespace, forms, context, lintAs, ...facts };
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
  const { forms } = read(text);
  const analyses: Analysis[] = [];
  for (const platform of platformsOf(path, text)) {
    const previous = options.previous?.find((analysis) => analysis.platform === platform);
    analyses.push(yield* analysingAs(platform, text, forms, options.lintAs ?? NO_LINT_AS, previous));
  }
  return analyses;
}

function finish<Result>(steps: Generator<void, Result>): Result {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

/** One analysis for each platform that reads the file. */
export const analyseFile = (path: string, text: string, options?: FileOptions): Analysis[] =>
  finish(analysing(path, text, options));

export const analyse = (
  text: string,
  platform: Platform,
  { previous, lintAs = NO_LINT_AS }: { previous?: Analysis; lintAs?: LintAs } = {},
): Analysis => finish(analysingAs(platform, text, read(text).forms, lintAs, previous));
