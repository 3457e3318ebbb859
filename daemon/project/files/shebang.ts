import { closeSync, openSync, readSync, statSync } from 'node:fs';

const SHEBANG = /^\uFEFF?#!.*[\s/](bb|nbb|clojure|clj|joker|planck|basilisp)(?=\s|$)/;

/** The Clojure program that a script's first line names. */
export const interpreterOf = (text: string): string | undefined => SHEBANG.exec(text.slice(0, 200))?.[1];

export function hasClojureShebang(path: string): boolean {
  try {
    if (!statSync(path).isFile()) return false;
    const file = openSync(path, 'r');
    const start = Buffer.alloc(200);
    const length = readSync(file, start);
    closeSync(file);
    return interpreterOf(start.toString('utf8', 0, length)) !== undefined;
  } catch {
    return false;
  }
}
