/** Takes each usage of a form to the checks that apply to it. */
import type { Definition, Usage } from '../analysis/facts';
import { definitionsByName, type Resolved } from '../analysis/resolver';
import { SPECIAL_FORMS, standardVar } from '../analysis/standard';
import { macroAsValue, privateVar, syntaxArities, useBeforeDefinition, wrongArity } from './calls';
import { expandedFacts, NOWHERE } from './expand';
import type { Problem } from './finding';
import { unresolvedNamespace } from './namespaces';
import type { Place } from './place';
import { unresolvedAlias, unresolvedSymbol, unresolvedVar } from './unresolved';

const isLoaded = ({ site }: Definition): boolean => !site.inComment;

function checkDefined(place: Place, usage: Usage, definitions: readonly Definition[]): Problem | undefined {
  const { namespace, name } = definitions[0]!;
  const real = definitions.filter(({ kind }) => kind !== 'declare');
  // In ClojureScript a call goes to the macro of the function's name, if there is one.
  if (usage.role === 'call' && usage.site.context.platform === 'cljs') {
    real.push(...place.knowledge.resolver.definitionsOf(namespace, name, 'clj').filter(({ kind }) => kind === 'macro'));
  }
  const isFixed = real.length > 0 && real.every(({ arities, isDynamic }) => arities && !isDynamic);
  return (
    privateVar(place, usage, definitions) ??
    (isFixed
      ? wrongArity(
          place,
          usage,
          real.flatMap(({ arities }) => arities!),
        )
      : undefined) ??
    (definitions.every(({ kind }) => kind === 'macro') ? macroAsValue(place, usage) : undefined)
  );
}

function checkResolved(place: Place, usage: Usage, resolved: Resolved): Problem | undefined {
  const { knowledge, analysis } = place;
  const { namespace, name } = resolved;
  const { context } = usage.site;
  const here =
    namespace === context.namespace && usage.via !== 'core' ? definitionsByName(analysis).get(name) : undefined;
  const own = here?.filter((each) => isLoaded(each) && each.namespace === namespace) ?? [];
  if (own.length > 0) {
    const isShared = knowledge.resolver.sharedContexts(context).length > 0 || context.referredWhole.length > 0;
    const early = isShared && resolved.analysis !== analysis ? undefined : useBeforeDefinition(place, usage, own[0]!);
    return early ?? checkDefined(place, usage, own);
  }
  const definitions = resolved.definition ? knowledge.resolver.definitionsOf(namespace, name, context.platform) : [];
  if (definitions.some(isLoaded)) return checkDefined(place, usage, definitions.filter(isLoaded));

  const standard = standardVar(namespace, name, context.platform);
  if (standard || (usage.via === 'core' && SPECIAL_FORMS.has(name))) {
    // A library that is referred whole may have replaced the core's var.
    const mayDiffer = (): boolean =>
      usage.via === 'core' &&
      context.referredWhole.some((each) => !knowledge.isKnown(each.namespace, context.platform));
    const arities = syntaxArities(resolved) ?? standard?.arities;
    const problem =
      (arities && wrongArity(place, usage, arities)) ?? (standard?.isMacro ? macroAsValue(place, usage) : undefined);
    return problem && !mayDiffer() ? problem : undefined;
  }
  if (usage.via === 'own' && namespace === context.namespace) return unresolvedSymbol(place, usage);
  // A referred name is reported once, at its require.
  if (usage.via === 'refer' && usage.role !== 'libspec' && !knowledge.edit.removed.has(`${namespace}/${name}`))
    return undefined;
  const isNamespace =
    usage.via !== 'full' || namespace !== usage.namespace || knowledge.isKnown(namespace, context.platform);
  return unresolvedVar(place, usage, resolved) ?? (isNamespace ? undefined : unresolvedAlias(place, usage));
}

function checkUsage(place: Place, usage: Usage): Problem | undefined {
  const { knowledge } = place;
  const { kind, via, role, written, site } = usage;
  // The reader resolves a keyword's alias, whatever is around it.
  if (kind === 'keyword') {
    const isUnread = via === 'full' && written.startsWith('::') && !site.inComment;
    return isUnread ? unresolvedAlias(place, usage) : undefined;
  }
  if (site.inComment || site.opaque || site.quoting === 'quote' || role === 'implementation') return undefined;
  if (kind === 'namespace') return role === 'libspec' ? unresolvedNamespace(place, usage) : undefined;
  if (site.context.platform === 'cljs' && (kind === 'class' || role === 'hint')) return undefined;
  if (kind === 'class' && via !== 'own') return undefined;
  if (role === 'hint' && !/^[A-Z]/.test(written)) return undefined;
  const resolved = knowledge.resolver.resolve(usage);
  if (site.quoting === 'syntax-quote') {
    const wasRemoved = role !== 'libspec' && knowledge.edit.removed.has(`${resolved.namespace}/${resolved.name}`);
    return wasRemoved ? unresolvedVar(place, usage, resolved) : undefined;
  }
  if (kind === 'var') return checkResolved(place, usage, resolved);
  const isDefined = resolved.definition ?? definitionsByName(place.analysis).has(usage.name);
  const isImported = knowledge.resolver.sharedContexts(site.context).some(({ imports }) => imports.has(usage.name));
  return isDefined || isImported ? undefined : unresolvedSymbol(place, usage);
}

export function checkForm(place: Place): Problem[] {
  const { knowledge, analysis, form } = place;
  const { resolver } = knowledge;
  const isMacroCall = ({ kind, role, via, site }: Usage): boolean =>
    kind === 'var' && role === 'call' && via !== 'core' && site.quoting === 'none' && !site.inComment;
  const callsMacro = form.facts.usages.some(
    (usage) => isMacroCall(usage) && resolver.resolve(usage).definition?.kind === 'macro',
  );
  const facts = callsMacro ? expandedFacts(form.facts, analysis, resolver) : form.facts;
  const inner = { ...place, form: { ...form, facts } };
  const problems: Problem[] = [];
  for (const usage of facts.usages) {
    const problem = usage.start === NOWHERE ? undefined : checkUsage(inner, usage);
    if (problem) problems.push(problem);
  }
  return problems;
}
