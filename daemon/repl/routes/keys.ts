// The keys of direct sessions. Once a key has stood for one project, it does not stand for another.
import { basename, relative } from 'node:path';
import type { ReplMemory } from '../memory';

export interface Nameless {
  /** `clj`, `cljs`, `bb`… */
  kind: string;
  dir: string;
}

export class Keys {
  private readonly taken = new Set<string>();

  /** For one listing, of all these sessions. */
  constructor(
    private readonly folder: string,
    private readonly memory: ReplMemory,
    private readonly all: Nameless[],
  ) {}

  /** The kind alone for the folder's own or the only one; else with the project's name, or its path. */
  ofServer({ kind, dir }: Nameless): { key: string; alias?: string } {
    const isAlone = this.all.filter((other) => other.kind === kind).length === 1;
    const mayBePlain = dir === this.folder || isAlone || this.memory.ownerOf(kind) === dir;
    const path = relative(this.folder, dir).replaceAll('\\', '/');
    const names = [...(mayBePlain ? [kind] : []), `${kind}:${basename(dir)}`];
    return this.take(names, `${kind}:${path || basename(dir)}`, dir);
  }

  ofBuild(serverKey: string, dir: string, build: string): string {
    return this.take([], `${serverKey}:${build}`, `${dir} :${build}`).key;
  }

  private take(names: string[], lastResort: string, owner: string): { key: string; alias?: string } {
    const isFree = (name: string): boolean => !this.taken.has(name) && (this.memory.ownerOf(name) ?? owner) === owner;
    const [preferred, alias] = names.filter(isFree);
    let key = preferred ?? lastResort;
    for (let n = 2; !isFree(key); n++) key = `${lastResort}-${n}`;
    this.taken.add(key);
    for (const name of [key, alias ?? key]) this.memory.giveKey(name, owner);
    return { key, alias };
  }
}
