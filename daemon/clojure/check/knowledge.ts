/** What the checks ask about the project. Answers are kept, so a changed project needs a new one. */
import { type Analysis, type Context, CORE, type Platform, type Site } from '../analysis/facts';
import type { Resolver } from '../analysis/resolver';
import { standardNamespaces, standardVars } from '../analysis/standard';
import type { Snapshot } from './finding';
import { type NameHabits, stemOf } from './habits';
import { type Hidden, hiddenIn } from './hidden-names';
import { isSlipOf } from './spelling';

/** What an edit did. A use that fitted before it and does not now is surely broken, whatever is around it. */
export interface Edited {
  /** As `namespace/name`, or a namespace alone. */
  removed: ReadonlySet<string>;
  /** The bare names whose arities or kind changed. */
  reshaped: ReadonlySet<string>;
}

/** Libraries for the two platforms go by such names, as `clj-http` and `cljs-http` do. */
const areTwins = (a: string, b: string): boolean => a.replace(/clj[sc]/, 'clj') === b.replace(/clj[sc]/, 'clj');

export class Knowledge {
  private readonly hidden = new Map<Analysis, Hidden>();
  private readonly near = new Map<string, string | undefined>();

  constructor(
    readonly codebase: Snapshot,
    readonly resolver: Resolver,
    readonly edit: Edited,
    readonly habits: () => NameHabits,
  ) {}

  isKnown(namespace: string, platform: Platform): boolean {
    if (standardVars(namespace, platform)) return true;
    // A ClojureScript library may have its macros here, and its functions elsewhere.
    return this.resolver
      .analysesOf(namespace, platform)
      .some((file) => platform !== 'cljs' || file.platform === 'cljs');
  }

  hiddenIn(analysis: Analysis): Hidden {
    const hidden = this.hidden.get(analysis) ?? hiddenIn(analysis, this.resolver);
    this.hidden.set(analysis, hidden);
    return hidden;
  }

  /** Whether some file loads this one by its path, and so lends it a namespace. */
  isLoaded(path: string): boolean {
    return this.habits().loaded.has(stemOf(path));
  }

  /** The project's or standard namespace that `name` is one slip away from. */
  namespaceNear(name: string): string | undefined {
    if (!this.near.has(name)) {
      const known = [...this.habits().namespaces, ...standardNamespaces()];
      this.near.set(
        name,
        known.find((other) => other.includes('.') && isSlipOf(name, other) && !areTwins(name, other)),
      );
    }
    return this.near.get(name);
  }

  *varsOf(namespace: string, platform: Platform): Generator<string> {
    for (const file of this.resolver.analysesOf(namespace, platform)) yield* file.definedNames();
    yield* standardVars(namespace, platform)?.keys() ?? [];
  }

  /** All that a bare name may be at a site, nearest first. */
  *namesAt({ locals, context }: Site, analysis: Analysis): Generator<string> {
    for (let local = locals; local; local = local.outer) yield local.name;
    yield* analysis.definedNames();
    yield* context.refers.keys();
    yield* context.imports.keys();
    for (const namespace of [...wholeNamespaces(context), CORE]) yield* this.varsOf(namespace, context.platform);
    yield* ['recur', 'throw', 'catch', 'finally', 'quote', 'true', 'false', 'nil', 'if', 'do', 'def', 'try'];
    yield* ['thrown?', 'thrown-with-msg?'];
    if (context.platform !== 'cljs') yield* this.varsOf('java.lang', context.platform);
  }
}

export const wholeNamespaces = ({ referredWhole }: Context): string[] =>
  referredWhole.map(({ namespace }) => namespace);
