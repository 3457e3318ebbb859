// A REPL in a container has the project under another path.
import { readdirSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import { isInside, realPathOrSame } from '../../../protocol/platform/files';
import type { Surroundings } from '../dialects/recognise';

function namesIn(dir: string): string[] | undefined {
  try {
    return readdirSync(dir);
  } catch {
    return undefined;
  }
}

/** Hidden files come and go as a REPL starts. */
function mostlyMatch(theirs: string[], ours: string[] | undefined): boolean {
  const visible = theirs.filter((name) => !name.startsWith('.'));
  return ours !== undefined && visible.filter((name) => ours.includes(name)).length >= visible.length * 0.75;
}

/** A path that exists here too, such as /mnt, is still the container's if it holds other files there. */
export const isOnThisMachine = ({ directory, names = [] }: Surroundings): boolean =>
  directory === undefined || mostlyMatch(names, namesIn(directory));

export class ReplPaths {
  private readonly directory: string;
  private readonly isMapped: boolean;

  constructor(
    private readonly projectRoot: string,
    surroundings: Surroundings,
  ) {
    this.directory = surroundings.directory ?? projectRoot;
    this.isMapped = !isOnThisMachine(surroundings) && mostlyMatch(surroundings.names ?? [], namesIn(projectRoot));
  }

  toRepl(path: string): string {
    if (!this.isMapped || !isInside(this.projectRoot, path)) return path;
    return posix.join(this.directory, relative(this.projectRoot, path).replaceAll('\\', '/'));
  }

  /** A relative path is taken from the REPL's working directory. */
  toHost(path: string): string {
    if (!this.isMapped) return realPathOrSame(resolve(this.directory, path));
    const inside = posix.relative(this.directory, posix.resolve(this.directory, path));
    return inside.startsWith('..') ? path : join(this.projectRoot, inside);
  }
}

/** As absolute paths of this machine, in the REPL's order. */
export const classPathOf = ({ classPath = [] }: Surroundings, paths: ReplPaths): string[] => [
  ...new Set(classPath.filter(Boolean).map((entry) => paths.toHost(entry))),
];
