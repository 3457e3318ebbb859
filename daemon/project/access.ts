// The one place that decides which files the tools may read and write.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { Failure, messageOf } from '../../protocol/failure';
import { CLOJURE_EXTENSIONS, isClojurePath } from '../../protocol/limits';
import { isInside, realPath } from '../../protocol/platform/files';
import { nativePath } from '../../protocol/platform/os';
import { hasClojureShebang } from './files/shebang';

export interface Scope {
  /** Relative paths start here. */
  folder: string;
  /** The other folders of its windows. */
  siblings: string[];
  additionalRoots: string[];
}

function rootsOf({ folder, siblings, additionalRoots }: Scope): string[] {
  const additional = additionalRoots.map((root) => root.replace(/^~(?=$|[/\\])/, homedir()));
  return [folder, ...siblings, ...additional.filter((root) => isAbsolute(root) && existsSync(root)).map(realPath)];
}

/** The real path of a Clojure file inside the workspace. It need not exist. */
export function resolveFile(scope: Scope, filePath: string): string {
  let path: string;
  try {
    path = realPath(resolve(scope.folder, nativePath(filePath)));
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(`${filePath} is not a usable path: ${messageOf(error)}.`, 'Check the path.');
  }
  if (!rootsOf(scope).some((root) => isInside(root, path))) {
    throw new Failure(
      `${filePath} is outside the workspace (${scope.folder}), once links are resolved.`,
      'The user can allow its folder with the user setting calva-backseat-driver.editor.additionalRoots.',
    );
  }
  // Calva also takes `.ly`, which is LilyPond's ending too. So such a file is served only when a call names it.
  if (!isClojurePath(path) && !path.endsWith('.ly') && !hasClojureShebang(path)) {
    throw new Failure(
      `${filePath} is not a Clojure file (${CLOJURE_EXTENSIONS.slice(0, 5).join(', ')} and the like).`,
      'Use a text tool for other files.',
    );
  }
  return path;
}

/** Relative to the folder where it can be. A jar goes by its file's name, as the class path says where it is. */
export function displayPath(folder: string, path: string): string {
  const inJar = /[^/\\]+\.(?:jar|zip):.+$/i.exec(path)?.[0];
  return inJar ?? (isInside(folder, path) ? relative(folder, path).replaceAll('\\', '/') : path);
}

export function missingFile(folder: string, path: string): Failure {
  // Namespaces have dashes where their files have underscores, and agents mix up the dialects' endings.
  const dir = [dirname(path), resolve(folder, relative(folder, dirname(path)).replaceAll('-', '_'))].find(existsSync);
  const stem = (name: string): string =>
    name
      .replace(/\.\w+$/, '')
      .replaceAll('-', '_')
      .toLowerCase();
  const similar = (dir ? readdirSync(dir) : []).filter(
    (name) => isClojurePath(name) && stem(name) === stem(basename(path)),
  );
  return new Failure(
    `${displayPath(folder, path)} does not exist.`,
    similar.length > 0
      ? `Did you mean ${similar.map((name) => displayPath(folder, join(dir!, name))).join(' or ')}?`
      : `Paths are absolute or relative to ${folder}. A create edit makes a new file.`,
  );
}
