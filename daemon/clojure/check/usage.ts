/** Takes each usage of a form to the checks that apply to it. */
import { type Arity, CORE, type Definition, type Site, type Usage } from '../analysis/facts';
import type { Resolved } from '../analysis/resolver';
import { acceptsArity, SPECIAL_FORMS, standardVar } from '../analysis/standard';
import { macroAsValue, onlyDeclared, privateVar, syntaxArities, useBeforeDefinition, wrongArity } from './calls';
import { expandedFacts, NOWHERE } from './expand';
import type { Problem } from './finding';
import { unresolvedNamespace } from './namespaces';
import type { CheckedForm } from './place';
import { unresolvedAlias, unresolvedSymbol, unresolvedVar } from './unresolved';

/** Each may take a search of its form and file, so one giant form is checked only this far. */
const MAX_SUSPECTS = 2000;

const isLoaded = ({ site }: Definition): boolean => !site.inComment;

function checkDefined(place: CheckedForm, usage: Usage, definitions: readonly Definition[]): Problem | undefined {
  const { namespace, name } = definitions[0]!;
  const real = definitions.filter(({ kind }) => kind !== 'declare');
  // In ClojureScript a call goes to the macro of the function's name, if there is one.
  if (usage.role === 'call' && usage.site.context.platform === 'cljs') {
    real.push(...place.knowledge.resolver.definitionsOf(namespace, name, 'clj').filter(({ kind }) => kind === 'macro'));
  }
  if (real.length === 0) return onlyDeclared(place, usage, definitions[0]!);
  const isFixed = real.every(({ arities, isDynamic }) => arities && !isDynamic);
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

function checkResolved(place: CheckedForm, usage: Usage, resolved: Resolved): Problem | undefined {
  const { knowledge, analysis } = place;
  const { namespace, name } = resolved;
  const { context } = usage.site;
  const here = namespace === context.namespace && usage.via !== 'core' ? analysis.definitionsNamed(name) : undefined;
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

function checkUsage(place: CheckedForm, usage: Usage): Problem | undefined {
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
    const wasRemoved =
      role !== 'libspec' &&
      !resolved.definition &&
      knowledge.edit.removed.has(`${resolved.namespace}/${resolved.name}`);
    return wasRemoved ? unresolvedVar(place, usage, resolved) : undefined;
  }
  if (kind === 'var') return checkResolved(place, usage, resolved);
  const isDefined = resolved.definition ?? place.analysis.definitionsNamed(usage.name)[0];
  const isImported = knowledge.resolver.sharedContexts(site.context).some(({ imports }) => imports.has(usage.name));
  return isDefined || isImported ? undefined : unresolvedSymbol(place, usage);
}

/** Nearly every usage is plainly right, and needs neither the checks nor the expansion of its form's macros. */
function isPlainlyRight({ knowledge, analysis, form }: CheckedForm, usage: Usage): boolean {
  const { kind, via, role, arity, name, site } = usage;
  if (kind === 'keyword') return via !== 'full' || usage.written[1] !== ':';
  if (kind !== 'var') return kind === 'class' && via !== 'own';
  const fits = (arities: Arity[] | undefined, isMacro: boolean): boolean =>
    role === 'call' ? !arities || arity === undefined || acceptsArity(arities, arity) : !isMacro;
  if (via === 'core' && site.context.referredWhole.length === 0) {
    const standard = standardVar(CORE, name, site.context.platform);
    return fits(syntaxArities(usage) ?? standard?.arities, standard?.isMacro ?? false);
  }
  const { definition, analysis: home } = knowledge.resolver.resolve(usage);
  if (!definition || definition.site.inComment || definition.kind === 'declare') return false;
  const isReachable = home === analysis ? definition.start <= form.start : via !== 'own' && !definition.isPrivate;
  return isReachable && fits(definition.arities, definition.kind === 'macro');
}

export function checkForm(place: CheckedForm): Problem[] {
  const { knowledge, analysis, form } = place;
  const check = (at: CheckedForm, usages: readonly Usage[]): Problem[] =>
    usages.slice(0, MAX_SUSPECTS).flatMap((usage) => checkUsage(at, usage) ?? []);
  const suspects = form.facts.usages.filter((usage) => !isPlainlyRight(place, usage));
  if (!suspects.some(({ site }) => isInMacro(place, site))) return check(place, suspects);
  const facts = expandedFacts(form.facts, analysis, knowledge.resolver);
  const expanded = { ...place, form: { ...form, facts } };
  return check(
    expanded,
    facts.usages.filter((usage) => usage.start !== NOWHERE && !isPlainlyRight(expanded, usage)),
  );
}

function isInMacro({ knowledge: { resolver } }: CheckedForm, { within }: Site): boolean {
  for (let head = within; head; head = head.site.within) if (resolver.callee(head) === 'macro') return true;
  return false;
}
