// One entry of a class path, as a source of Clojure files that are only read.
import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { isClojurePath } from '../../../protocol/limits';
import { withoutBom } from '../../../protocol/platform/files';
import { MAX_FILE_BYTES } from '../disk';
import { readIfReadable } from '../files/read';

export interface Library {
  /** The jar or directory. */
  path: string;
  /** Its Clojure files, as the class path names them: `clojure/string.clj`. */
  names: ReadonlySet<string>;
  pathOf(name: string): string;
  /** The texts of those of `names` that can be read. */
  read(names: string[]): Map<string, string>;
}

export const isJar = (path: string): boolean => /\.(?:jar|zip)$/i.test(path);

function readJar(path: string, names: Set<string>): Map<string, string> {
  try {
    const files = unzipSync(readFileSync(path), { filter: ({ name }) => names.has(name) });
    return new Map(Object.entries(files).map(([name, bytes]) => [name, withoutBom(strFromU8(bytes))]));
  } catch {
    return new Map();
  }
}

async function openJar(path: string): Promise<Library> {
  const names = new Set<string>();
  unzipSync(await readFile(path), {
    filter: ({ name, originalSize }) => {
      if (isClojurePath(name) && originalSize <= MAX_FILE_BYTES && !name.startsWith('META-INF/')) names.add(name);
      return false;
    },
  });
  return { path, names, pathOf: (name) => `${path}:${name}`, read: (wanted) => readJar(path, new Set(wanted)) };
}

async function openDirectory(path: string): Promise<Library> {
  const names = (await readdir(path, { recursive: true }))
    .filter(isClojurePath)
    .map((name) => name.replaceAll('\\', '/'));
  const textOf = (name: string): [string, string][] => {
    const text = readIfReadable(join(path, name));
    return text === undefined ? [] : [[name, withoutBom(text)]];
  };
  return {
    path,
    names: new Set(names),
    pathOf: (name) => join(path, name),
    read: (wanted) => new Map(wanted.flatMap(textOf)),
  };
}

/** Undefined for an entry that is missing or damaged, which the JVM passes over too. */
export const openLibrary = (path: string): Promise<Library | undefined> =>
  (isJar(path) ? openJar(path) : openDirectory(path)).catch(() => undefined);
