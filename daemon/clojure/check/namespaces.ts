/** Checks of a file as a whole: what it requires, and where it lies. */
import type { Analysis, Platform, Require, Usage } from '../analysis/facts';
import { packageOf } from '../analysis/names';
import { standardNamespaces } from '../analysis/standard';
import { didYouMean } from './advice';
import type { CheckedFile, Problem, Snapshot } from './finding';
import type { Knowledge } from './knowledge';
import { type CheckedForm, problemAt } from './place';

/** Any other name may be a library's, so only one that the edit removed, or one slip from a known one, is reported. */
export function unresolvedNamespace(place: CheckedForm, usage: Usage): Problem | undefined {
  const { knowledge, form } = place;
  const { name } = usage;
  if (knowledge.resolver.has(name) || standardNamespaces().includes(name)) return undefined;
  if (!form.facts.requires.some(({ namespace, loads }) => namespace === name && loads)) return undefined;
  const wasRemoved = knowledge.edit.removed.has(name);
  const near = knowledge.namespaceNear(name);
  if (!wasRemoved && !near) return undefined;
  return problemAt(place, usage, 'unresolved-namespace', `No file has the namespace ${name}.${didYouMean(near)}`);
}

/** A require outside the `ns` form comes when the namespace already counts as loaded, so it may close a circle. */
const isEdge = ({ loads, inNsForm, forMacros, site }: Require): boolean =>
  loads && inNsForm && !forMacros && !site.inComment;

/** Finds the ways from a namespace back to itself. It remembers what leads to no circle, so that a sound project is walked once. */
export class Circles {
  private readonly sound = new Set<string>();

  constructor(private readonly knowledge: Knowledge) {}

  problemsIn({ requires, namespace: own, platform }: Analysis): Problem[] {
    return requires.filter(isEdge).flatMap(({ namespace, nameSpan, site }) => {
      const isOwn = site.context.namespace === own?.name && namespace !== own.name;
      const way = isOwn ? this.wayFrom(namespace, own.name, platform) : undefined;
      if (!way) return [];
      const message = `Circular require: ${[own!.name, ...way].join(' → ')}.`;
      return [{ offset: nameSpan.start, kind: 'circular-require' as const, subject: namespace, message }];
    });
  }

  /** Where several files have the namespace, which one loads is not known, so only what all require counts. */
  private requiredBy(namespace: string, platform: Platform): string[] {
    if (!this.knowledge.habits().namespaces.has(namespace)) return [];
    const files = this.knowledge.resolver
      .analysesOf(namespace, platform)
      .filter(
        (file) => file.platform === platform && file.namespace?.kind === 'ns' && file.namespace.name === namespace,
      );
    const [first = [], ...others] = files.map(({ requires }) =>
      requires
        .filter((each) => isEdge(each) && each.site.context.namespace === namespace)
        .map((each) => each.namespace),
    );
    return first.filter((name) => name !== namespace && others.every((names) => names.includes(name)));
  }

  private wayFrom(start: string, goal: string, platform: Platform): string[] | undefined {
    const way = [{ name: start, next: this.requiredBy(start, platform), isSound: true }];
    const seen = new Set([start]);
    for (let last; (last = way.at(-1));) {
      const name = last.next.pop();
      if (name === goal) return [...way.map((step) => step.name), goal];
      if (name === undefined) {
        way.pop();
        if (last.isSound) this.sound.add(`${platform} ${last.name}`);
        else if (way.length > 0) way.at(-1)!.isSound = false;
      } else if (this.sound.has(`${platform} ${name}`)) continue;
      else if (seen.has(name)) last.isSound = false;
      else {
        seen.add(name);
        way.push({ name, next: this.requiredBy(name, platform), isSound: true });
      }
    }
    return undefined;
  }
}

const fileOf = (namespace: string, path: string): string =>
  packageOf(namespace).replaceAll('.', '/') + path.slice(path.lastIndexOf('.'));

/** The file's path below each source root. A project's own directory is no root here, as scripts lie in it. */
const belowRoots = ({ roots }: Snapshot, path: string): string[] =>
  roots
    .filter(
      (root) =>
        root.path !== root.subproject && path.startsWith(root.path) && /[/\\]/.test(path[root.path.length] ?? ''),
    )
    .map((root) => path.slice(root.path.length + 1).replaceAll('\\', '/'));

const fitsItsName = (codebase: Snapshot, path: string, { namespaces }: Analysis): boolean =>
  namespaces.some(({ name }) => belowRoots(codebase, path).includes(fileOf(name, path)));

/** `require` looks for a namespace below the source roots, by its name. A file outside them is a script. */
export function misnamedFile(knowledge: Knowledge, path: string, analysis: Analysis): Problem[] {
  const { codebase } = knowledge;
  const { namespace } = analysis;
  const [actual] = belowRoots(codebase, path);
  if (namespace?.kind !== 'ns' || !actual || fitsItsName(codebase, path, analysis) || knowledge.isLoaded(path))
    return [];
  const expected = fileOf(namespace.name, path);
  if (actual.endsWith(`/${expected}`)) {
    // It may lie in a root that no build file names, unless its neighbours show where the root is.
    const folder = path.replace(/[^/\\]*$/, '');
    const isWitness = (file: CheckedFile): boolean =>
      file.path.startsWith(folder) && fitsItsName(codebase, file.path, file.analyses[0]!);
    if (!codebase.files.some(isWitness)) return [];
  }
  const message = `The namespace ${namespace.name} belongs in ${expected}, not ${actual}.`;
  return [{ offset: namespace.nameSpan.start, kind: 'file-name', subject: namespace.name, message }];
}
