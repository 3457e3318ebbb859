/** What a symbol or keyword means, as far as its own file can tell. */
import { shapeIn } from '../syntax/macros';
import { splitName } from '../syntax/tree';
import { type Context, CORE, type Usage } from './facts';
import { isDefaultImport, SPECIAL_FORMS, standardVar } from './standard';

export type Meaning = Pick<Usage, 'kind' | 'namespace' | 'name' | 'via'>;

export const canonical = (namespace: string): string => (namespace === 'cljs.core' ? CORE : namespace);

/** The Java package of a namespace's records and types. */
export const packageOf = (namespace: string): string => namespace.replaceAll('-', '_');

/** Where a namespace's file lies below a source root, without its ending. */
export const pathOfNamespace = (namespace: string): string => packageOf(namespace).replaceAll('.', '/');

export const endsInClassName = (name: string): boolean => /(?:^|\.)\p{Lu}[^.]*$/u.test(name);

function classMeaning(written: string, { imports, namespace, platform }: Context): Meaning {
  const dot = written.lastIndexOf('.');
  if (dot > 0) return { kind: 'class', namespace: written.slice(0, dot), name: written.slice(dot + 1), via: 'full' };
  const imported = imports.get(written);
  if (imported !== undefined) return { kind: 'class', namespace: imported, name: written, via: 'refer' };
  if (platform !== 'cljs' && isDefaultImport(written)) {
    return { kind: 'class', namespace: 'java.lang', name: written, via: 'core' };
  }
  return { kind: 'class', namespace: packageOf(namespace), name: written, via: 'own' };
}

/** The standard or well-known namespace, of those that are referred whole, that has `name`. */
function wholeReferrer(name: string, { referredWhole, platform }: Context): string | undefined {
  return referredWhole.findLast(
    ({ namespace, except }) =>
      !except.has(name) && (standardVar(namespace, name, platform) ?? shapeIn(namespace, name)),
  )?.namespace;
}

function bareMeaning(name: string, context: Context): Meaning {
  const { refers, imports, hiddenCore, platform } = context;
  if (SPECIAL_FORMS.has(name)) return { kind: 'var', namespace: CORE, name, via: 'core' };
  if (!hiddenCore.has(name)) {
    const referred = refers.get(name);
    if (referred) return { kind: 'var', namespace: referred.namespace, name: referred.name, via: 'refer' };
    const namespace = context.referredWhole.length > 0 ? wholeReferrer(name, context) : undefined;
    if (namespace) return { kind: 'var', namespace, name, via: 'refer' };
    if (standardVar(CORE, name, platform)) return { kind: 'var', namespace: CORE, name, via: 'core' };
  }
  const isClass = name.indexOf('.') > 0 || imports.has(name) || (platform !== 'cljs' && isDefaultImport(name));
  return isClass ? classMeaning(name, context) : { kind: 'var', namespace: context.namespace, name, via: 'own' };
}

/** Nothing for a method or a JavaScript global. Locals are the caller's business. */
export function symbolMeaning(written: string, context: Context): Meaning | undefined {
  if (written[0] === '.') return written === '.' || written === '..' ? bareMeaning(written, context) : undefined;
  const { qualifier, name } = splitName(
    written.endsWith('.') && !written.endsWith('..') ? written.slice(0, -1) : written,
  );
  if (!qualifier) return bareMeaning(name, context);
  const aliased = context.aliases.get(qualifier);
  if (aliased === undefined && qualifier === 'js') return undefined;
  if (aliased === undefined && endsInClassName(qualifier)) return classMeaning(qualifier, context);
  // In ClojureScript, `config/state.debug` is a property of a var.
  const dot = context.platform === 'cljs' ? name.indexOf('.') : -1;
  return {
    kind: 'var',
    namespace: canonical(aliased ?? qualifier),
    name: dot > 0 ? name.slice(0, dot) : name,
    via: aliased === undefined ? 'full' : 'alias',
  };
}

export function keywordMeaning(written: string, { aliases, namespace }: Context): Meaning {
  const isResolved = written[1] === ':';
  const { qualifier, name } = splitName(written.slice(isResolved ? 2 : 1));
  if (isResolved && !qualifier) return { kind: 'keyword', namespace, name, via: 'own' };
  const aliased = isResolved ? aliases.get(qualifier) : undefined;
  return { kind: 'keyword', namespace: aliased ?? qualifier, name, via: aliased === undefined ? 'full' : 'alias' };
}

/** Whether a definition of `name` takes the place of a var that the namespace got from elsewhere. */
export const replacesReferred = (name: string, context: Context): boolean =>
  !SPECIAL_FORMS.has(name) && bareMeaning(name, context).namespace !== context.namespace;

const hidings = new WeakMap<Context, Map<string, Context>>();

/** The context after such a definition. It is the same object each time, so that the forms after it stay cached. */
export function hiding(context: Context, name: string): Context {
  const known = hidings.get(context) ?? new Map<string, Context>();
  const after = known.get(name) ?? { ...context, hiddenCore: new Set(context.hiddenCore).add(name) };
  hidings.set(context, known.set(name, after));
  return after;
}

/** A file repeats its names. Remembering them saves the lookups, and lets its usages share their strings. */
export class Vocabulary {
  private context: Context | undefined;
  private readonly words = new Map<string, { written: string; meaning: Meaning | undefined }>();

  /** Looks up a symbol or a keyword. */
  word(written: string, context: Context): { written: string; meaning: Meaning | undefined } {
    if (context !== this.context) this.words.clear();
    this.context = context;
    let word = this.words.get(written);
    if (word) return word;
    word = { written, meaning: (written[0] === ':' ? keywordMeaning : symbolMeaning)(written, context) };
    this.words.set(written, word);
    return word;
  }
}
