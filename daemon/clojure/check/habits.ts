import type { Snapshot } from './finding';

/** What the project's files do with names. */
export interface NameHabits {
  /** The namespaces that go by an alias, or whose name ends in it. */
  aliases: Map<string, Set<string>>;
  refers: Map<string, string>;
  imports: Map<string, string>;
  namespaces: Set<string>;
  /** The names of the files that `load` and `load-file` are given, without folder or ending. */
  loaded: Set<string>;
  /** The heads that the project has taught to `is`. */
  assertions: Set<string>;
}

export const stemOf = (path: string): string => path.replace(/^.*[/\\]|\.\w+$/g, '');

export function habitsOf({ files }: Snapshot): NameHabits {
  const habits: NameHabits = {
    aliases: new Map(),
    refers: new Map(),
    imports: new Map(),
    namespaces: new Set(),
    loaded: new Set(),
    assertions: new Set(),
  };
  const addAlias = (alias: string, namespace: string): unknown =>
    habits.aliases.set(alias, (habits.aliases.get(alias) ?? new Set<string>()).add(namespace));
  for (const { context, loads, namespaces, extensions } of files.flatMap(({ analyses }) => analyses)) {
    for (const [alias, namespace] of context.aliases) addAlias(alias, namespace);
    for (const [name, { namespace }] of context.refers) habits.refers.set(name, namespace);
    for (const [name, from] of context.imports) habits.imports.set(name, from);
    for (const { name } of namespaces) habits.namespaces.add(name);
    for (const { target, dispatch } of extensions)
      if (target.name === 'assert-expr') habits.assertions.add(dispatch.replace(/^'/, ''));
    for (const { path } of loads) habits.loaded.add(stemOf(path));
  }
  for (const name of habits.namespaces) addAlias(name.slice(name.lastIndexOf('.') + 1), name);
  return habits;
}
