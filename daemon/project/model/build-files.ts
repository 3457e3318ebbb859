// What deps.edn, project.clj, bb.edn, nbb.edn and shadow-cljs.edn say about where the sources are.
import { stringValue } from '../../clojure/analysis/nodes';
import { read } from '../../clojure/syntax/reader';
import { formsIn, type Node, treeOf, visitNodes, withoutMeta } from '../../clojure/syntax/tree';

/** Paths as they are written. */
export interface BuildPaths {
  /** Those that are always on the class path come first. */
  roots: { path: string; isTest: boolean }[];
  localRoots: string[];
}

const PATH_KEYS = [':paths', ':extra-paths', ':replace-paths', ':source-paths', ':test-paths', ':resource-paths'];
const DEFAULTS: Record<string, Record<string, string>> = {
  'deps.edn': { ':paths': 'src' },
  'project.clj': { ':source-paths': 'src', ':test-paths': 'test' },
};

type Pair = [key: string, value: Node];

/** The keys and values of a map, or the options of a `defproject`. */
function pairsOf(node: Node | undefined): Pair[] {
  const forms = node ? formsIn(withoutMeta(node)).map(withoutMeta) : [];
  return forms.flatMap(({ tag, text }, i): Pair[] => {
    const isKey = node?.tag === 'list' ? i % 2 === 1 : i % 2 === 0;
    return isKey && tag === 'keyword' && forms[i + 1] ? [[text, forms[i + 1]!]] : [];
  });
}

function settingsOf(text: string): Node | undefined {
  return read(text)
    .forms.map((form) => withoutMeta(treeOf(text, form)))
    .find((node) => node.tag === 'map' || (node.tag === 'list' && formsIn(node)[0]?.text === 'defproject'));
}

export const namesTests = (name: string): boolean => /(?:^|[^a-z])(?:tests?|specs?)(?:$|[^a-z])/.test(name);

export function readBuild(fileName: string, text: string): BuildPaths {
  const build: BuildPaths = { roots: [], localRoots: [] };
  const settings = pairsOf(settingsOf(text));
  const aliases = new Map(pairsOf(new Map(settings).get(':aliases')));

  const addPaths = (key: string, paths: Node): void => {
    // In deps.edn, a keyword stands for the paths of that alias.
    for (const path of formsIn(paths).flatMap((item) => aliases.get(item.text)?.children ?? [item])) {
      if (path.tag !== 'string') continue;
      build.roots.push({ path: stringValue(path), isTest: key === ':test-paths' || namesTests(path.text) });
    }
  };

  for (const [key, path] of Object.entries(DEFAULTS[fileName] ?? {})) {
    if (!settings.some(([other]) => other === key)) build.roots.push({ path, isTest: key === ':test-paths' });
  }
  for (const [key, value] of settings) if (PATH_KEYS.includes(key)) addPaths(key, value);
  for (const [, setting] of settings) {
    visitNodes(setting, (node) => {
      for (const [key, value] of node.tag === 'map' ? pairsOf(node) : []) {
        if (PATH_KEYS.includes(key)) addPaths(key, value);
        else if (key === ':local/root' && value.tag === 'string') build.localRoots.push(stringValue(value));
      }
      return node.tag !== 'discard';
    });
  }
  return build;
}
