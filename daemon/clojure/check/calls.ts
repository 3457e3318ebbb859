/** Names that resolve, and are used in a way that fails. */
import { type Arity, CORE, type Definition, type Usage, type VarName } from '../analysis/facts';
import { acceptsArity } from '../analysis/standard';

import { withoutMeta } from '../syntax/tree';
import { doubtAbout, isArgumentOfUnknown, isWrittenOnce, parentOf } from './doubt';
import type { Problem } from './finding';
import { altersPrivacy, linesOf, type CheckedForm, problemAt } from './place';

const exactly = (...counts: number[]): Arity[] => counts.map((fixed) => ({ fixed, variadic: false, parameters: '' }));

/** These are not functions, or take any number and then refuse. */
const SYNTAX_ARITIES = new Map([
  ['if', exactly(2, 3)],
  ['if-let', exactly(2, 3)],
  ['if-some', exactly(2, 3)],
  ['throw', exactly(1)],
  ['def', exactly(1, 2, 3)],
]);

export const syntaxArities = ({ namespace, name }: VarName): Arity[] | undefined =>
  namespace === CORE ? SYNTAX_ARITIES.get(name) : undefined;

/** Parameter vectors where they are known and short, and else counts: `1, 2 or more`. */
function describe(arities: Arity[]): string {
  const vectors = [...new Set(arities.map(({ parameters }) => parameters.replace(/\s+/g, ' ')))].join(' or ');
  if (vectors && vectors.length <= 80) return vectors;
  const counts = [...Array(22).keys()].filter((count) => acceptsArity(arities, count));
  let last = counts.length - 1;
  const isOpen = arities.some(({ variadic }) => variadic);
  while (isOpen && last > 0 && counts[last - 1] === counts[last]! - 1) last--;
  const listed = counts.slice(0, last + 1).join(', ');
  return isOpen ? `${listed} or more` : listed.replace(/, (\d+)$/, ' or $1');
}

/** Whether a macro around the usage may have made a local of its name. */
const mayBeBound = (place: CheckedForm, usage: Usage): boolean =>
  !usage.written.includes('/') &&
  place.form.facts.usages.some(
    ({ written, role, start }) =>
      written === usage.written && role !== 'call' && start < usage.start && parentOf(place, start)?.tag !== 'list',
  );

/** Whether a threading macro that the table lacks is somewhere around. It shifts the arguments of a `cond->` too. */
function isInThreading({ site }: Usage): boolean {
  for (let head = site.within; head; head = head.site.within) if (/[-<]>+$/.test(head.name)) return true;
  return false;
}

/** Whether a list that a macro may get is surely a call with the arguments that it shows. */
function isPlainCall(place: CheckedForm, usage: Usage, arities: Arity[]): boolean {
  const doubt = doubtAbout(place, usage);
  if (doubt === 'none') return true;
  const list = parentOf(place, usage.start);
  if (doubt === 'data' || !list || mayBeBound(place, usage)) return false;
  if (isInThreading(usage) && acceptsArity(arities, usage.arity! + 1)) return false;
  const first = list.children[1] && withoutMeta(list.children[1]);
  const mayBeMethod = first?.tag === 'vector' || (first?.tag === 'list' && first.children[0]?.tag === 'vector');
  if (mayBeMethod) return false;
  if (place.knowledge.edit.reshaped.has(usage.name)) return true;
  // A macro may give its own arguments any meaning, but hardly what lies deeper.
  const isInFunction = doubt === 'library' && /[!?]$/.test(usage.site.within!.name);
  return isInFunction || !isArgumentOfUnknown(place, usage, list.start);
}

export function wrongArity(place: CheckedForm, usage: Usage, arities: Arity[]): Problem | undefined {
  const { arity, written, site } = usage;
  if (arity === undefined || acceptsArity(arities, arity) || site.assertion === 'throws') return undefined;
  // `(Widget.)` makes an object, whatever `Widget` is.
  if (written.endsWith('.')) return undefined;
  if (!isPlainCall(place, usage, arities)) return undefined;
  const count = `${arity} argument${arity === 1 ? '' : 's'}`;
  return problemAt(place, usage, 'wrong-arity', `${written} is called with ${count}, and takes ${describe(arities)}.`);
}

export function privateVar(place: CheckedForm, usage: Usage, definitions: readonly Definition[]): Problem | undefined {
  const { namespace, name } = definitions[0]!;
  if (namespace === usage.site.context.namespace || usage.role === 'var-quote') return undefined;
  // ClojureScript's compiler lets a private var be referred.
  if (usage.site.context.platform === 'cljs' && !usage.written.includes('/')) return undefined;
  const isPrivate = definitions.every((each) => each.isPrivate || each.kind === 'declare');
  if (!isPrivate || !definitions.at(-1)!.isPrivate || !['none', 'library'].includes(doubtAbout(place, usage)))
    return undefined;
  if (altersPrivacy(place)) return undefined;
  return problemAt(place, usage, 'private-var', `${namespace}/${name} is private.`);
}

/** A var that is declared may get its value at run time, so this is said only when the edit took its definition. */
export function onlyDeclared(place: CheckedForm, usage: Usage, { namespace, name }: VarName): Problem | undefined {
  if (!place.knowledge.edit.removed.has(`${namespace}/${name}`) || doubtAbout(place, usage) === 'data')
    return undefined;
  return problemAt(place, usage, 'unresolved-var', `${usage.written} is declared, but no longer defined.`);
}

export function macroAsValue(place: CheckedForm, usage: Usage): Problem | undefined {
  const { role, written, site } = usage;
  // A ClojureScript macro may have a function of its name.
  if (role !== 'value' || site.context.platform === 'cljs' || doubtAbout(place, usage) !== 'none') return undefined;
  return problemAt(place, usage, 'macro-as-value', `${written} is a macro, so it cannot be passed as a value.`);
}

export function useBeforeDefinition(place: CheckedForm, usage: Usage, first: Definition): Problem | undefined {
  const { knowledge, analysis, form } = place;
  if (first.start < form.end || usage.role === 'hint' || usage.role === 'libspec') return undefined;
  const doubt = doubtAbout(place, usage);
  const isCode = doubt === 'none' || (doubt === 'library' && isWrittenOnce(usage.written, form.facts.source));
  const hidden = knowledge.hiddenIn(analysis);
  if (!isCode || hidden.anything) return undefined;
  const line = linesOf(analysis).lineAt(first.start);
  const message = `${usage.name} is used before its definition at line ${line}. Move it up, or declare it.`;
  return problemAt(place, usage, 'use-before-definition', message);
}
