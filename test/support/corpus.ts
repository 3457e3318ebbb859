import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { has, onPath } from './needs';

/** Repair's costs are tuned on these libraries. */
export const tuningLibraries = ['clojure', 'core.async', 'instaparse'];
export const heldOutLibraries = ['ring-core', 'tools.reader', 'test.check', 'nrepl'];
export const libraries = [...tuningLibraries, ...heldOutLibraries];

const jarOf = (library: string) => `/usr/share/java/${library}.jar`;

export const hasCorpus = () =>
  has(onPath('unzip') && libraries.every((library) => existsSync(jarOf(library))), "unzip and Debian's Clojure jars");

/** The Clojure sources in Debian's jars, in a stable order. */
export function sourcesOf(names: string[]) {
  return names.flatMap((library) => {
    const folder = mkdtempSync(join(tmpdir(), 'corpus-'));
    try {
      execFileSync('unzip', ['-q', '-o', jarOf(library), '*.clj*', '-d', folder]);
      return readdirSync(folder, { recursive: true, encoding: 'utf8' })
        .filter((path) => /\.clj[sc]?$/.test(path))
        .sort()
        .map((path) => ({ library, path, text: readFileSync(join(folder, path), 'utf8') }));
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
}
