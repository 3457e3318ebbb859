/** How a file can name things of other namespaces, and what its ns form needs for that. */
import type { Analysis, Context, Platform, VarName } from '../analysis/facts';
import { packageOf } from '../analysis/names';
import { meaningOf } from './clashes';
import type { Codebase, CodeFile } from './codebase';
import type { Need } from './header';

/** The alias that the project uses most for a namespace, or else the telling part of its name. */
export function usualAlias({ files }: Codebase, namespace: string): string {
  const counts = new Map<string, number>();
  for (const { namespace: required, alias } of files.flatMap(({ analyses }) => analyses[0]?.requires ?? [])) {
    if (required === namespace && alias) counts.set(alias.name, (counts.get(alias.name) ?? 0) + 1);
  }
  const [mostUsed] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  return mostUsed ?? namespace.split('.').findLast((part) => part !== 'core') ?? namespace;
}

export class References {
  readonly needs: Need[] = [];
  /** The aliases and bare names that the needs will take, each with what it is to mean on a platform. */
  private readonly taken = new Map<string, string>();

  constructor(
    private readonly codebase: Codebase,
    readonly file: CodeFile,
    /** Whether the file is about to lose this meaning of a bare name. */
    private readonly isLeaving: (meaning: VarName) => boolean,
  ) {}

  contextOn(platform: Platform): Context {
    return this.analysisOn(platform).context;
  }

  /** An alias that the file has for the namespace already. */
  aliasOf(namespace: string, platform: Platform, preferred?: string): string | undefined {
    const aliases = [...this.contextOn(platform).aliases].filter(([, aliased]) => aliased === namespace);
    return (aliases.find(([alias]) => alias === preferred) ?? aliases[0])?.[0];
  }

  /** What to write before the slash. Unless it is `aliasOnly`, the namespace gets required. */
  qualifier(
    namespace: string,
    platform: Platform,
    alias: string,
    how: Need['clause'] | 'aliasOnly' = ':require',
  ): string {
    const known = this.aliasOf(namespace, platform, alias);
    const isLoaded = this.loads(namespace, platform);
    if (known && (isLoaded || how === 'aliasOnly')) return known;
    const isFree =
      alias !== namespace &&
      !this.contextOn(platform).aliases.has(alias) &&
      this.take(`${alias}/`, namespace, platform);
    const chosen = known ?? (isFree ? alias : undefined);
    if (how === 'aliasOnly') {
      if (chosen) this.needs.push({ platform, clause: ':require', spec: `[${namespace} :as-alias ${chosen}]` });
    } else if (chosen) this.needs.push({ platform, clause: how, spec: `[${namespace} :as ${chosen}]` });
    else this.require(namespace, platform, how);
    return chosen ?? namespace;
  }

  require(namespace: string, platform: Platform, clause: Need['clause'] = ':require'): void {
    if (!this.loads(namespace, platform)) this.needs.push({ platform, clause, spec: `[${namespace}]` });
  }

  /** Makes the bare name mean the var, unless it is taken. */
  refer({ namespace, name }: VarName, platform: Platform, clause: Need['clause'] = ':require'): boolean {
    return this.bind({ namespace, name }, platform, { clause, spec: `[${namespace} :refer [${name}]]` });
  }

  /** Makes the bare name mean the class, unless it is taken. */
  import(type: VarName, platform: Platform): boolean {
    return this.bind(type, platform, { clause: ':import', spec: `${packageOf(type.namespace)}.${type.name}` });
  }

  means(wanted: VarName, platform: Platform): boolean {
    const present = this.presentMeaning(wanted.name, platform);
    return present?.name === wanted.name && packageOf(present.namespace) === packageOf(wanted.namespace);
  }

  private bind(wanted: VarName, platform: Platform, need: Omit<Need, 'platform'>): boolean {
    if (this.means(wanted, platform)) return true;
    if (this.presentMeaning(wanted.name, platform) || !this.take(wanted.name, wanted.namespace, platform)) return false;
    this.needs.push({ ...need, platform });
    return true;
  }

  private presentMeaning(name: string, platform: Platform): VarName | undefined {
    const meaning = meaningOf(this.codebase, this.file, this.contextOn(platform), name);
    return meaning && !this.isLeaving(meaning) ? meaning : undefined;
  }

  private take(name: string, meaning: string, platform: Platform): boolean {
    const key = `${platform} ${name}`;
    if (!this.taken.has(key)) this.taken.set(key, meaning);
    return this.taken.get(key) === meaning;
  }

  private loads(namespace: string, platform: Platform): boolean {
    return this.analysisOn(platform).requires.some(
      (one) => one.namespace === namespace && one.loads && !one.site.inComment,
    );
  }

  /** A platform that no conditional of the file names reads it as the nearest one does. */
  private analysisOn(platform: Platform): Analysis {
    const { analyses } = this.file;
    return analyses.find((analysis) => analysis.platform === platform) ?? analyses[0]!;
  }
}
