/** How each name is written after a move: in the forms that move, and in the code that uses them. */
import { Failure } from '../../../protocol/failure';
import { type Context, CORE, type Usage, type VarName } from '../analysis/facts';
import { packageOf } from '../analysis/names';
import { standardVar } from '../analysis/standard';
import { isLocal, nameSpan, qualifierSpan } from '../analysis/usages';
import type { Splice } from '../syntax/splice';
import { type Codebase, type CodeFile, isType, type Occurrence, placeName } from './codebase';
import type { Need } from './header';
import type { KeywordPrefix } from './keywords';
import type { Moving } from './moving';
import { type References, usualAlias } from './references';

/** What stands before the name: `cart/`, `shop.cart.` or nothing. */
type Prefix = string;

const prefixOf = (usage: Usage): Prefix => usage.written.slice(0, nameSpan(usage).start - usage.start);

const isShadowed = ({ site, name }: Usage): boolean => site.quoting === 'none' && isLocal(site, name);

/** On the JVM a record's name is a class, and so is a protocol's when it is written as one. */
const namesClass = ({ usage, resolved }: Occurrence): boolean =>
  usage.kind === 'class' || (isType(resolved.definition) && usage.site.context.platform !== 'cljs');

export class Respelling {
  private readonly aliases = new Map<string, string>();

  constructor(
    private readonly codebase: Codebase,
    private readonly moving: Moving,
    private readonly to: string,
  ) {}

  /** A use of something that moves, in code that stays. */
  ofCaller(use: Occurrence, references: References): Prefix {
    const { usage, resolved } = use;
    const { platform, namespace: home } = usage.site.context;
    const target = { namespace: this.to, name: resolved.name };
    if (home === this.to) return isShadowed(usage) ? `${this.to}/` : '';
    if (!qualifierSpan(usage) && !usage.written.startsWith(resolved.name))
      throw this.refusal(use, 'is referred under another name');
    // Code that is never loaded is no reason to load a namespace.
    if (usage.site.inComment || usage.site.quoting === 'quote') {
      return namesClass(use) ? `${packageOf(this.to)}.` : `${references.aliasOf(this.to, platform) ?? this.to}/`;
    }
    if (namesClass(use) || (isType(resolved.definition) && !qualifierSpan(usage)))
      return this.ofType(use, target, references);
    if (usage.via === 'full') {
      references.require(this.to, platform);
      return `${this.to}/`;
    }
    if (usage.via !== 'alias' && home !== this.moving.namespace && references.refer(target, platform)) return '';
    return `${references.qualifier(this.to, platform, this.aliasFor(this.to))}/`;
  }

  /** A name in a form that moves. */
  inMovedForm(use: Occurrence, references: References): Prefix {
    const { usage, resolved } = use;
    const { platform } = usage.site.context;
    const { namespace, name, definition } = resolved;
    if (this.moving.includes(resolved) || namespace === this.to) return isShadowed(usage) ? `${this.to}/` : '';
    if (usage.kind === 'class' || isType(definition)) return this.ofType(use, resolved, references);
    if (usage.via === 'own' && !definition && namespace === this.moving.namespace) return this.ofUnknown(use);
    if (namespace === CORE && !qualifierSpan(usage)) return references.means(resolved, platform) ? '' : `${CORE}/`;
    const source = this.requireIn(
      usage.site.context,
      usage.via === 'alias' ? prefixOf(usage).slice(0, -1) : undefined,
      namespace,
    );
    if (usage.via === 'full' && namespace !== this.moving.namespace) {
      if (source) references.require(source.namespace, platform, source.clause);
      return prefixOf(usage);
    }
    const [library, clause] = [source?.namespace ?? namespace, source?.clause];
    if (!qualifierSpan(usage) && namespace !== this.moving.namespace) {
      if (!usage.written.startsWith(name)) throw this.refusal(use, 'is referred under another name');
      if (references.refer({ namespace: library, name }, platform, clause)) return '';
    }
    return `${references.qualifier(library, platform, source?.alias ?? this.aliasFor(library), clause)}/`;
  }

  /** `::id` would change its meaning with its namespace, so it is spelled out. */
  ofKeyword(prefix: KeywordPrefix, context: Context, references: References): Splice | undefined {
    const namespace = prefix.qualifier ? context.aliases.get(prefix.qualifier) : context.namespace;
    if (!prefix.isResolved || !namespace) return undefined;
    const { start, end } = prefix;
    if (namespace === this.to) return { start, end, text: prefix.spelled('', true) };
    const source = this.requireIn(context, prefix.qualifier, namespace);
    const alias = source
      ? references.qualifier(namespace, context.platform, prefix.qualifier, source.loads ? source.clause : 'aliasOnly')
      : namespace;
    return { start, end, text: prefix.spelled(alias, alias !== namespace) };
  }

  private ofType(use: Occurrence, type: VarName, references: References): Prefix {
    const { usage, resolved } = use;
    const { platform } = usage.site.context;
    // Its class exists only once its namespace is loaded.
    if (resolved.definition) references.require(type.namespace, platform);
    const isBare = !qualifierSpan(usage);
    if (usage.kind === 'var' && platform === 'cljs') {
      if (isBare && references.refer(type, platform)) return '';
      return `${references.qualifier(type.namespace, platform, this.aliasFor(type.namespace))}/`;
    }
    if (!resolved.definition && usage.via !== 'refer') return prefixOf(usage);
    if (isBare && references.import(type, platform)) return '';
    return `${platform === 'cljs' ? type.namespace : packageOf(type.namespace)}.`;
  }

  /** Inside a macro it is most likely a local, which needs nothing. Elsewhere a macro or a library must define it. */
  private ofUnknown(use: Occurrence): Prefix {
    const { file, usage } = use;
    const { site, name } = usage;
    const isCode = site.quoting === 'none' && !site.inComment && site.assertion === 'none';
    if (!isCode || this.codebase.resolver(file.path).isUnsure(usage) || standardVar(CORE, name, 'clj')) return '';
    throw this.refusal(use, 'has no definition that can be seen');
  }

  /** How the file that the forms leave requires a library. */
  private requireIn(
    { platform }: Context,
    alias: string | undefined,
    namespace: string,
  ): { namespace: string; alias?: string; loads: boolean; clause: Need['clause'] } | undefined {
    const { requires } = this.moving.file.analyses.find((analysis) => analysis.platform === platform)!;
    const found = requires.find((one) => (alias ? one.alias?.name === alias : one.namespace === namespace));
    return found && { ...found, alias: found.alias?.name, clause: found.forMacros ? ':require-macros' : ':require' };
  }

  private aliasFor(namespace: string): string {
    if (!this.aliases.has(namespace)) this.aliases.set(namespace, usualAlias(this.codebase, namespace));
    return this.aliases.get(namespace)!;
  }

  private refusal({ file, usage }: Occurrence, why: string): Failure {
    const place = placeName(this.codebase, { file, offset: usage.start });
    return new Failure(`At ${place}, ${usage.written} ${why}.`, 'Make this move with clojure_edit_files.');
  }
}

export const respelled = (usage: Usage, prefix: Prefix): Splice => ({
  start: usage.start,
  end: nameSpan(usage).start,
  text: prefix,
});

/** The splices that change something, once it is certain that all platforms want the same of each token. */
export function agreed(codebase: Codebase, file: CodeFile, splices: Splice[]): Splice[] {
  const byStart = new Map<number, Splice>();
  for (const splice of splices) {
    if ((byStart.get(splice.start) ?? splice).text !== splice.text) {
      throw new Failure(
        `The name at ${placeName(codebase, { file, offset: splice.start })} would have to be written differently on each platform.`,
        'Put it in a reader conditional first.',
      );
    }
    byStart.set(splice.start, splice);
  }
  const changes = [...byStart.values()].filter(({ start, end, text }) => file.text.slice(start, end) !== text);
  return changes.sort((a, b) => a.start - b.start);
}
