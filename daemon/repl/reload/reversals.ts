// What a form hangs on an atom or multimethod that the REPL cannot list, and the code that takes it off again.
import { CORE, type FormFacts } from '../../clojure/analysis/facts';
import { formsIn, type Node, pathTo, treeOf } from '../../clojure/syntax/tree';
import { isAtLoad } from './forms';

/** The call that reverses each, and how many of the first arguments it takes. */
const REVERSALS = new Map([
  ['add-watch', { call: 'clojure.core/remove-watch', takes: 2 }],
  ['set-validator!', { call: '#(clojure.core/set-validator! % nil)', takes: 1 }],
  ['prefer-method', { call: 'calva-bd.host/unprefer!', takes: 3 }],
]);

/** Evaluating it again runs nothing. */
const isInert = ({ tag, children }: Node): boolean => tag !== 'list' && children.every(isInert);

/** Each piece of code gives a function, which holds what the arguments meant as the form was loaded. */
export function reversalsOf({ usages, source }: FormFacts): string[] | undefined {
  const reversals = usages.flatMap((usage) => {
    const reversal = usage.namespace === CORE && usage.role === 'call' && REVERSALS.get(usage.name);
    if (!reversal || !isAtLoad(usage)) return [];
    const list = pathTo(treeOf(source, { start: 0, end: source.length }), usage.start).at(-2)!;
    const taken = formsIn(list).slice(1, 1 + reversal.takes);
    if (taken.length < reversal.takes || !taken.every(isInert)) return [];
    return `(clojure.core/partial ${reversal.call} ${taken.map(({ start, end }) => source.slice(start, end)).join(' ')})`;
  });
  return reversals.length > 0 ? reversals : undefined;
}
