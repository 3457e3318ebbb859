import { read } from '../syntax/reader';
import { formsIn, treeOf, withoutMeta } from '../syntax/tree';
import type { LintAs } from './facts';
import { valueAfter } from './nodes';

/** The `:lint-as` of a clj-kondo configuration. */
export function readLintAs(config: string): LintAs {
  const form = read(config).forms.find(({ discarded }) => !discarded);
  const table = form && valueAfter(formsIn(withoutMeta(treeOf(config, form))), ':lint-as');
  const names = table ? formsIn(withoutMeta(table)).map(({ text }) => text.replace('cljs.core/', 'clojure.core/')) : [];
  return new Map(names.flatMap((name, i) => (i % 2 === 1 ? [[names[i - 1]!, name]] : [])));
}
