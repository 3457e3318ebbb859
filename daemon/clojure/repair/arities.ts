/** What the heads in a text can be called with: by its own definitions, its project's, and the language's. */
import { analyse } from '../analysis/analyse';
import { type Arity, type Context, CORE } from '../analysis/facts';
import type { Resolver } from '../analysis/resolver';
import { standardVar } from '../analysis/standard';

/** Empty or undefined where they are not known. */
export type AritiesOf = (head: string) => readonly Arity[] | undefined;

/** Where a text is going. A new file has no context yet. */
export interface Destination {
  resolver: Resolver;
  context: Context | undefined;
}

/** A longer text is a whole file, which its project knows nearly all of. */
const MOST_ANALYSED = 64_000;

/** ClojureScript's table also has the JVM's arities of each name. */
export const coreArities: AritiesOf = (head) =>
  (standardVar(CORE, head, 'cljs') ?? standardVar(CORE, head, 'clj'))?.arities;

export function aritiesIn(text: string, surroundings: Destination | undefined): AritiesOf {
  const own = text.length > MOST_ANALYSED ? undefined : analyse(text, surroundings?.context?.platform ?? 'clj');
  const defined = new Map(own?.definitions.map(({ name, arities }) => [name, arities]));
  const context = own?.namespace ? own.context : surroundings?.context;
  return (head) => {
    if (defined.has(head)) return defined.get(head);
    const resolved = context && surroundings?.resolver.resolveSymbol(head, context);
    if (resolved?.definition) return resolved.definition.arities;
    return (resolved && standardVar(resolved.namespace, resolved.name, context.platform)?.arities) ?? coreArities(head);
  };
}
