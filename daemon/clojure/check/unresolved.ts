/**
 * Names that resolve to nothing. Where the name may come from something unseen, it is reported only if the edit removed
 * it, or if it is written once and is one slip away from a name that exists.
 */
import { type Analysis, type Usage } from '../analysis/facts';
import type { Resolved } from '../analysis/resolver';
import { standardVars } from '../analysis/standard';
import { shapeOfWritten } from '../syntax/macros';
import { didYouMean, requireForAlias, sourceOfName } from './advice';
import { doubtAbout, isArgumentOfUnknown, isWrittenOnce, listAround, parentOf } from './doubt';
import type { Problem } from './finding';
import { isBuiltFrom } from './hidden-names';
import { wholeNamespaces } from './knowledge';
import { altersPrivacy, type CheckedForm, problemAt } from './place';
import { isSlipOf, nearest } from './spelling';

/** What a REPL, or Babashka, gives the `user` namespace. */
const USER_NAMES = new Set(
  `doc source dir apropos find-doc pst pp pprint javadoc add-lib add-libs sync-deps *input*
   str set io edn shell xml json yaml csv transit async curl fs tools.cli deps bencode signal wait`.split(/\s+/),
);

/** ClojureScript's `go` knows these with no require. */
const PARKING = new Set(['<!', '>!', 'alts!']);
/** ClojureScript lets code use private vars, which the table lacks. These namespaces have none that it would. */
const WHOLLY_LISTED = /^clojure\.(?:string|set|walk|edn|data|zip)$/;

type Visibility = 'defined' | 'unseen' | 'absent';

function visibilityIn({ knowledge }: CheckedForm, files: readonly Analysis[], name: string): Visibility {
  const hidden = files.map((file) => knowledge.hiddenIn(file));
  if (hidden.some(({ names }) => names.has(name))) return 'defined';
  return hidden.some((each) => each.anything || isBuiltFrom(name, each)) ? 'unseen' : 'absent';
}

/** Whether a bare name or an alias may come from elsewhere than the file's text. */
function ownVisibility(place: CheckedForm, { site }: Usage, name: string): Visibility {
  const { knowledge, analysis, path } = place;
  const { namespace, platform } = site.context;
  const isUser = namespace === 'user';
  if (isUser && (USER_NAMES.has(name) || (!analysis.namespace && knowledge.isLoaded(path)))) return 'defined';
  if (analysis.forms.some(({ facts }) => facts.isBroken && facts.namespaces.length > 0)) return 'defined';
  const files = isUser ? [] : knowledge.resolver.analysesOf(namespace, platform);
  const visibility = visibilityIn(place, [analysis, ...files], name);
  const isPart = !isUser && !files.some((file) => file.namespace?.kind === 'ns');
  return visibility === 'absent' && isPart ? 'unseen' : visibility;
}

function bareVisibility(place: CheckedForm, usage: Usage): Visibility {
  const { knowledge, analysis } = place;
  const { name, site, role } = usage;
  const { platform, aliases } = site.context;
  if (
    platform === 'cljs' &&
    (PARKING.has(name) || aliases.has(name) || analysis.requires.some(({ namespace }) => namespace === name))
  ) {
    return 'defined';
  }
  const all = [ownVisibility(place, usage, name)];
  for (const library of [site.context, ...knowledge.resolver.sharedContexts(site.context)].flatMap(wholeNamespaces)) {
    const files = knowledge.resolver.analysesOf(library, platform);
    all.push(knowledge.isKnown(library, platform) ? visibilityIn(place, files, name) : 'unseen');
  }
  // Babashka imports further classes, and ClojureScript has types that the table lacks.
  const mayBeType = platform !== 'clj' && /^(?:->)?[A-Z]/.test(name);
  if (mayBeType || role === 'hint' || (platform === 'cljs' && role === 'var-quote')) all.push('unseen');
  if (site.assertion === 'head') all.push(assertionVisibility(place, name));
  return all.includes('defined') ? 'defined' : all.includes('unseen') ? 'unseen' : 'absent';
}

function slipAmong(
  { analysis }: CheckedForm,
  usage: Usage,
  written: string,
  names: Iterable<string>,
): string | undefined {
  for (const name of names) {
    if (isSlipOf(written, name)) return isWrittenOnce(usage.written, analysis.text) ? name : undefined;
  }
  return undefined;
}

/** The names that a macro may have bound before a usage. */
function* possibleLocals(place: CheckedForm, usage: Usage): Generator<string> {
  for (const { kind, via, role, start, name, site } of place.form.facts.usages) {
    const isCandidate = kind === 'var' && via === 'own' && role === 'value' && site.within && start < usage.start;
    if (isCandidate && parentOf(place, start)?.tag === 'vector') yield name;
  }
}

/** Whether a macro may take the usage for a name to bind or define. */
function mayBeBinder(place: CheckedForm, usage: Usage): boolean {
  if (usage.role === 'call') return false;
  const list = listAround(place, usage.start);
  if (!list) return true;
  const isLoose = list !== parentOf(place, usage.start);
  const isFirst = usage.end <= (list.children[1]?.end ?? Infinity);
  if (isArgumentOfUnknown(place, usage, usage.start))
    return isLoose || (isFirst && doubtAbout(place, usage) === 'macro');
  // A method's parameters look like a function's first argument.
  return isLoose && isFirst && !shapeOfWritten(list.children[0]!.text);
}

/** Libraries add assertions to `is`, such as `match?`, and so may the project. */
function assertionVisibility({ knowledge, analysis }: CheckedForm, name: string): Visibility {
  if (knowledge.habits().assertions.has(name)) return 'defined';
  const hasLibrary = analysis.requires.some(
    ({ namespace }) => !knowledge.habits().namespaces.has(namespace) && !standardVars(namespace, analysis.platform),
  );
  return /^(?:thrown|match)/.test(name) || (hasLibrary && /[?=]/.test(name)) ? 'unseen' : 'absent';
}

export function unresolvedSymbol(place: CheckedForm, usage: Usage): Problem | undefined {
  const { knowledge, analysis, form } = place;
  const { name, site } = usage;
  const doubt = doubtAbout(place, usage);
  const owners = [site.context.namespace, ...wholeNamespaces(site.context)];
  const wasRemoved =
    owners.some((owner) => knowledge.edit.removed.has(`${owner}/${name}`)) &&
    (doubt === 'none' || usage.role === 'call' || isWrittenOnce(name, form.facts.source));
  if (!wasRemoved && doubt !== 'none' && (doubt === 'data' || !isWrittenOnce(name, form.facts.source)))
    return undefined;
  const visibility = bareVisibility(place, usage);
  if (visibility === 'defined') return undefined;
  const isSure = wasRemoved || (visibility === 'absent' && doubt === 'none');
  if (!isSure && !isWrittenOnce(usage.written, analysis.text)) return undefined;
  if (!isSure && doubt !== 'none' && mayBeBinder(place, usage)) return undefined;
  const names = (): Iterable<string> => knowledge.namesAt(site, analysis);
  const slip = slipAmong(place, usage, name, names()) ?? slipAmong(place, usage, name, possibleLocals(place, usage));
  if (!isSure && !slip) return undefined;
  const advice = slip ? didYouMean(slip) : (sourceOfName(knowledge, usage) ?? didYouMean(nearest(name, names())));
  return problemAt(place, usage, 'unresolved-symbol', `Unresolved symbol ${name}.${advice}`);
}

export function unresolvedVar(place: CheckedForm, usage: Usage, { namespace, name }: Resolved): Problem | undefined {
  const { knowledge } = place;
  const { platform } = usage.site.context;
  const wasRemoved = knowledge.edit.removed.has(`${namespace}/${name}`);
  if (!knowledge.isKnown(namespace, platform) && !wasRemoved) return undefined;
  const isStandard = standardVars(namespace, platform) !== undefined;
  // The table has only public vars.
  if (isStandard && (usage.role === 'var-quote' || altersPrivacy(place))) return undefined;
  if (usage.site.assertion === 'head' && knowledge.habits().assertions.has(usage.written)) return undefined;
  const visibility = visibilityIn(place, knowledge.resolver.analysesOf(namespace, platform), name);
  const doubt = doubtAbout(place, usage);
  if (visibility === 'defined' || (doubt === 'data' && !wasRemoved)) return undefined;
  const isListed = !isStandard || platform !== 'cljs' || WHOLLY_LISTED.test(namespace);
  const isSure = wasRemoved || (visibility === 'absent' && isListed && doubt !== 'macro');
  const slip = slipAmong(place, usage, name, knowledge.varsOf(namespace, platform));
  if (!isSure && !slip) return undefined;
  const near = slip ?? nearest(name, knowledge.varsOf(namespace, platform));
  return problemAt(place, usage, 'unresolved-var', `${namespace} has no var ${name}.${didYouMean(near)}`);
}

/** A qualifier that is neither an alias nor a namespace. One with a dot may be a library that something has loaded. */
export function unresolvedAlias(place: CheckedForm, usage: Usage): Problem | undefined {
  const { knowledge, analysis } = place;
  const { namespace: alias, name, site, kind } = usage;
  const contexts = [site.context, ...knowledge.resolver.sharedContexts(site.context)];
  const required = analysis.requires.map(({ namespace }) => namespace);
  if (contexts.some(({ aliases }) => aliases.has(alias)) || required.includes(alias)) return undefined;
  if (alias === site.context.namespace || alias === 'goog' || alias === 'user' || /^\d$/.test(name)) return undefined;
  const visibility = ownVisibility(place, usage, alias);
  const doubt = kind === 'keyword' ? 'none' : doubtAbout(place, usage);
  if (visibility === 'defined' || doubt === 'data' || knowledge.hiddenIn(analysis).mentions.has(alias))
    return undefined;
  const names = [...site.context.aliases.keys(), ...required];
  const slip = slipAmong(place, usage, alias, names);
  const advice = requireForAlias(knowledge, usage);
  const isSure =
    !alias.includes('.') &&
    ((advice !== undefined && doubt !== 'macro') || (visibility === 'absent' && doubt === 'none'));
  if (!isSure && !slip) return undefined;
  const message = `${alias} is neither an alias nor a namespace.${advice ?? didYouMean(slip ?? nearest(alias, names))}`;
  return problemAt(place, usage, 'unresolved-alias', message);
}
