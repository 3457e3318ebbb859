/** Questions about one file's analysis. */
import type { Span } from '../syntax/scanner';
import { splitName } from '../syntax/tree';

import type { AnalysedForm, Analysis, Usage } from './facts';
import { shifted } from './offsets';

export { isLocal } from './site';

/** The usages in source order, with offsets that count from the start of the text. `keep` sees form-relative ones. */
export function usagesIn(analysis: Analysis, keep: (usage: Usage) => boolean = () => true): Usage[] {
  const usages: Usage[] = [];
  for (const { start, facts } of analysis.forms) {
    for (const usage of facts.usages) if (keep(usage)) usages.push(shifted(usage, start));
  }
  return usages;
}

const colonsOf = ({ written }: Usage): number => (written[0] !== ':' ? 0 : written[1] === ':' ? 2 : 1);

/** The alias, namespace or package that is written before the name, if one is. */
export function qualifierSpan(usage: Usage): Span | undefined {
  const { kind, via, namespace, written } = usage;
  const start = usage.start + colonsOf(usage);
  const classLength = via === 'full' ? namespace.length : 0;
  const length = kind === 'class' ? classLength : splitName(written.slice(colonsOf(usage))).qualifier.length;
  return length > 0 ? { start, end: start + length } : undefined;
}

/** The name alone: `total` in `cart/total`, and `Order` in `Order.` or `shop.cart.Order/create`. */
export function nameSpan(usage: Usage): Span {
  const qualifier = qualifierSpan(usage);
  const start = qualifier ? qualifier.end + 1 : usage.start + colonsOf(usage);
  // A var that `:rename` refers is written under another name.
  const isWhole = usage.kind === 'namespace' || (usage.kind === 'var' && !qualifier && !usage.written.endsWith('.'));
  return { start, end: isWhole ? usage.end : start + usage.name.length };
}

export function formAt({ forms }: Analysis, offset: number): AnalysedForm | undefined {
  let [low, high] = [0, forms.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (forms[middle]!.end <= offset) low = middle + 1;
    else high = middle;
  }
  return forms[low] && forms[low]!.start <= offset ? forms[low] : undefined;
}

/** The namespaces that loading the file loads, in order. */
export function requiredNamespaces({ requires }: Analysis): string[] {
  const loaded = requires.filter(({ loads, site }) => loads && !site.inComment && site.runs !== 'when-called');
  return [...new Set(loaded.map(({ namespace }) => namespace).filter((name) => !name.startsWith('"')))];
}

const LISTING_VARS = ['ns-publics', 'ns-interns', 'ns-map'];

/** Whether it is a call or mention of a function that goes through a namespace's vars. */
export const listsVars = ({ name, site }: Usage): boolean => LISTING_VARS.includes(name) && !site.inComment;
