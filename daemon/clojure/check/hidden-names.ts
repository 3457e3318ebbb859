/** Which names a namespace may have that its text does not show: those that macros, `intern` or `eval` make. */
import { type Analysis, CORE, type FormFacts, type Platform, type Usage } from '../analysis/facts';
import type { Resolver } from '../analysis/resolver';
import { standardVar, standardVars } from '../analysis/standard';
import { looksDefining, shapeIn } from '../syntax/macros';
import { splitName, treeOf, visitNodes } from '../syntax/tree';
import { expandedFacts, NOWHERE } from './expand';

/** What these do to a namespace is known only when they run. */
const MAKERS = new Set(['intern', 'eval', 'load-string', 'load-reader', 'ns-unalias', 'ns-unmap', 'alias', 'refer']);

/** A library's functions that configure something. */
const SETTER = /^(?:set|reg|register|add|install|enable|merge)[-!]/;

export interface Hidden {
  anything: boolean;
  /** What an expansion defines. */
  names: Set<string>;
  /** What a defining macro was given, in lower case. It may build names from these. */
  stems: Set<string>;
  /** The quoted names and keywords in calls that may make anything, an alias too. */
  mentions: Set<string>;
}

const makesNames = ({ namespace, name, site }: Usage): boolean =>
  !site.inComment && site.quoting !== 'quote' && ((namespace === CORE && MAKERS.has(name)) || name === 'intern');

/** The calls that loading makes for their effect, of what is neither standard nor in the table. */
function statementsOf(facts: FormFacts, platform: Platform): Usage[] {
  const values = facts.definitions.filter(({ kind }) => kind !== 'guess');
  if (values[0]?.start === 0) return [];
  return facts.usages.filter(
    ({ kind, role, namespace, name, start, site }) =>
      kind === 'var' &&
      role === 'call' &&
      site.runs === 'at-load' &&
      site.quoting === 'none' &&
      !site.inComment &&
      !(site.within && looksDefining(site.within.name)) &&
      !/^"|^goog\b/.test(namespace) &&
      !shapeIn(namespace, name) &&
      !standardVar(namespace, name, platform) &&
      !values.some((value) => value.start <= start && start < value.end),
  );
}

/** The words before the first parameter vector, or else all of them: a function's body names nothing. */
function addStems({ source }: FormFacts, stems: Set<string>): void {
  const tree = treeOf(source, { start: 0, end: source.length });
  const parameters = tree.children.findIndex(({ tag }) => tag === 'vector');
  for (const part of tree.children.slice(1, parameters < 0 ? undefined : parameters + 1)) {
    visitNodes(part, ({ tag, text }) => {
      if (tag === 'symbol' || tag === 'keyword') stems.add(splitName(text.replace(/^:+/, '')).name.toLowerCase());
    });
  }
}

/** What a `def…` macro in a function or a test names. The var is made when that is compiled. */
const innerDefinitions = ({ usages }: FormFacts): string[] =>
  usages
    .filter(
      ({ site }, i) =>
        site.within &&
        site.within === usages[i - 1] &&
        looksDefining(site.within.name) &&
        site.runs !== 'at-load' &&
        !site.inComment,
    )
    .map(({ written }) => written);

export function hiddenIn(analysis: Analysis, resolver: Resolver): Hidden {
  const { platform, forms, loads } = analysis;
  const hidden: Hidden = {
    anything: loads.some(({ site }) => !site.inComment),
    names: new Set(),
    stems: new Set(),
    mentions: new Set(),
  };
  for (const { facts } of forms) {
    if (facts.isPartial && facts.definitions[0]?.start !== 0) hidden.anything = true;
    // A broken form may have swallowed its neighbours, or lost its head.
    if (facts.isBroken) for (const { name, written } of facts.usages) hidden.names.add(name).add(written);
    if (
      facts.usages.some(
        (usage) => makesNames(usage) && usage.site.quoting === 'none' && usage.site.runs !== 'when-called',
      )
    )
      hidden.anything = true;
    for (const name of innerDefinitions(facts)) hidden.names.add(name);
    if (statementsOf(facts, platform).length === 0) continue;
    for (const { kind, name, site } of facts.usages)
      if (site.quoting === 'quote' || kind === 'keyword') hidden.mentions.add(name);
    const expanded = expandedFacts(facts, analysis, resolver);
    for (const { name } of expanded.definitions) hidden.names.add(name);
    for (const { alias, refers } of expanded.requires) {
      for (const name of [alias?.name, ...refers.map(({ as }) => as)]) if (name) hidden.names.add(name);
    }
    const isPartial = expanded.source !== '' && expanded.usages.some((usage) => usage.start === NOWHERE);
    const heads = [...statementsOf(expanded, platform), ...(isPartial ? statementsOf(facts, platform) : [])];
    for (const head of heads) {
      // `(def-db-fns "queries.sql")` takes its names from elsewhere.
      const isNamed = facts.definitions.length > 0 || expanded.definitions.length > 0;
      const { analysis: home, namespace } = resolver.resolve(head);
      // A head that comes from nowhere is a finding, and no macro.
      const { context } = head.site;
      const isWhollyKnown = context.referredWhole.every(
        (each) => standardVars(each.namespace, platform) ?? resolver.has(each.namespace),
      );
      if (
        !home &&
        head.via === 'own' &&
        namespace === context.namespace &&
        analysis.namespace?.kind === 'ns' &&
        isWhollyKnown
      )
        continue;
      const mayMake = home?.forms.some((form) => form.facts.usages.some(makesNames)) ?? false;
      if (resolver.callee(head) === 'function') hidden.anything ||= mayMake;
      else if (looksDefining(head.name) && isNamed && !mayMake) addStems(facts, hidden.stems);
      else if (mayMake || !SETTER.test(head.name)) hidden.anything = true;
    }
  }
  return hidden;
}

/** Whether a name is one that a macro may have built, such as `find-user` from `user`. */
export function isBuiltFrom(name: string, { stems }: Hidden): boolean {
  const lower = name.toLowerCase();
  const [joined, words] = [lower.replaceAll('-', ''), lower.split(/[^a-z\d]+/)];
  for (const stem of stems) {
    if (stem.length > 2 ? joined.includes(stem.replaceAll('-', '')) : stem === lower || words.includes(stem))
      return true;
  }
  return false;
}
