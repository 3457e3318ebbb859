/** Answers what one file cannot: which var a name is, and whether a call around it is a macro's. */
import { type Analysis, type Context, type Definition, type Platform, type Usage, type VarName } from './facts';
import { canonical, type Meaning, symbolMeaning } from './names';
import { standardVar } from './standard';

export interface Resolved extends VarName {
  /** The last one that loading makes, or else a `declare` or one in a comment. */
  definition?: Definition;
  /** The file that has the definition. */
  analysis?: Analysis;
}

/** Whose definitions a platform sees, best first. ClojureScript gets its macros from the JVM. */
const VISIBLE: Record<Platform, Platform[]> = {
  clj: ['clj'],
  bb: ['bb', 'clj'],
  cljs: ['cljs', 'clj'],
  other: ['other', 'clj', 'cljs'],
};

const rank = ({ kind, site }: Definition): number => (site.inComment ? 0 : kind === 'declare' ? 1 : 2);

interface Found {
  best: Resolved;
  all: Definition[];
}

/** A namespace as one platform sees it. */
interface View {
  files: Analysis[];
  found: Map<string, Found>;
}

/** It remembers its answers, so a change to any file needs a new one. */
export class Resolver {
  private readonly files = new Map<string, readonly Analysis[]>();
  private readonly views: Record<Platform, Map<string, View>> = {
    clj: new Map(),
    cljs: new Map(),
    bb: new Map(),
    other: new Map(),
  };

  /** `source` gives every analysis, on any platform, that has an `ns` or `in-ns` of a namespace. */
  constructor(private readonly source: (namespace: string) => readonly Analysis[]) {}

  /** Whether any file, for any platform, has the namespace. */
  has(namespace: string): boolean {
    return this.filesOf(namespace).length > 0;
  }

  /** The files of a namespace that a platform sees. */
  analysesOf(namespace: string, platform: Platform): readonly Analysis[] {
    return this.viewOf(namespace, platform).files;
  }

  /** From every file of the namespace, for the nearest platform that has any. */
  definitionsOf(namespace: string, name: string, platform: Platform): readonly Definition[] {
    return this.lookUp(namespace, name, platform).all;
  }

  /** A class of the project resolves to its record, type or protocol. A keyword or namespace is itself. */
  resolve(usage: Usage): Resolved {
    return this.resolveMeaning(usage, usage.site.context);
  }

  resolveSymbol(written: string, context: Context): Resolved | undefined {
    const meaning = symbolMeaning(written, context);
    return meaning && this.resolveMeaning(meaning, context);
  }

  /** Whether the usage may mean something else than it says: it is quoted, or inside a macro that the table lacks. */
  isUnsure({ site, kind }: Usage): boolean {
    if (kind === 'keyword') return false;
    if (site.opaque || site.quoting === 'quote') return true;
    for (let head = site.within; head; head = head.site.within) if (this.callee(head) !== 'function') return true;
    return false;
  }

  /** What the head of a call is. It is `unknown` when its source is not at hand. */
  callee(head: Usage): 'function' | 'macro' | 'unknown' {
    const { namespace, name, definition } = this.resolve(head);
    if (definition) return definition.kind === 'macro' ? 'macro' : definition.kind === 'guess' ? 'unknown' : 'function';
    const standard = standardVar(namespace, name, head.site.context.platform);
    return !standard ? 'unknown' : standard.isMacro ? 'macro' : 'function';
  }

  /** The contexts of the namespace's other files, which a file that continues it with `in-ns` also has. */
  sharedContexts(context: Context): Context[] {
    const files = this.analysesOf(context.namespace, context.platform);
    if (!files.some(({ namespace }) => namespace?.kind === 'in-ns')) return [];
    return files.map((file) => file.context).filter(({ namespace }) => namespace === context.namespace);
  }

  private filesOf(namespace: string): readonly Analysis[] {
    return this.files.get(namespace) ?? this.files.set(namespace, this.source(namespace)).get(namespace)!;
  }

  private resolveMeaning(meaning: Meaning, context: Context): Resolved {
    const { kind, namespace, name, via } = meaning;
    const { platform } = context;
    if (kind === 'keyword' || kind === 'namespace') return { namespace, name };
    if (kind === 'class') {
      const type = this.lookUp(via === 'own' ? context.namespace : namespace.replaceAll('_', '-'), name, platform).best;
      return type.definition ? type : { namespace, name };
    }
    if (via === 'core') return this.referredWhole(name, context) ?? { namespace, name };
    const direct = this.lookUp(namespace, name, platform).best;
    if (direct.definition || via === 'alias' || via === 'refer') return direct;
    for (const shared of [context, ...this.sharedContexts(context)]) {
      const aliased = via === 'full' ? shared.aliases.get(namespace) : undefined;
      const referred = via === 'own' ? (shared.refers.get(name) ?? this.referredWhole(name, shared)) : undefined;
      if (aliased) return this.lookUp(canonical(aliased), name, platform).best;
      if (referred) return this.lookUp(referred.namespace, referred.name, platform).best;
    }
    return direct;
  }

  private referredWhole(name: string, { referredWhole, platform }: Context): Resolved | undefined {
    for (let i = referredWhole.length - 1; i >= 0; i--) {
      const { namespace, except } = referredWhole[i]!;
      if (except.has(name)) continue;
      const found = this.lookUp(namespace, name, platform).best;
      if (found.definition ? !found.definition.isPrivate : standardVar(namespace, name, platform)) return found;
    }
    return undefined;
  }

  private definedIn(file: Analysis, namespace: string, name: string, platform: Platform): Definition[] {
    const needsMacro = platform === 'cljs' && file.platform === 'clj';
    return file
      .definitionsNamed(name)
      .filter(
        (found) => found.namespace === namespace && (!needsMacro || found.kind === 'macro' || found.kind === 'guess'),
      );
  }

  private viewOf(namespace: string, platform: Platform): View {
    let view = this.views[platform].get(namespace);
    if (view) return view;
    const files = VISIBLE[platform].flatMap((seen) => this.filesOf(namespace).filter((file) => file.platform === seen));
    this.views[platform].set(namespace, (view = { files, found: new Map() }));
    return view;
  }

  private lookUp(namespace: string, name: string, platform: Platform): Found {
    const { files, found } = this.viewOf(namespace, platform);
    const known = found.get(name);
    if (known) return known;
    const best: Resolved = { namespace, name, definition: undefined, analysis: undefined };
    const all: Definition[] = [];
    for (const analysis of files) {
      for (const definition of this.definedIn(analysis, namespace, name, platform)) {
        if (all.length === 0 || all[0]!.site.context.platform === analysis.platform) all.push(definition);
        const lead = best.definition ? rank(definition) - rank(best.definition) : 1;
        if (lead > 0 || (lead === 0 && analysis === best.analysis))
          [best.definition, best.analysis] = [definition, analysis];
      }
    }
    return found.set(name, { best, all }).get(name)!;
  }
}
