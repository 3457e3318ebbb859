/** The tokens that give keywords a namespace: keywords themselves, `::keys`, and the prefix of `#:shop{…}`. */
import type { Span } from '../syntax/reader';
import { splitName, treeOf, visitNodes } from '../syntax/tree';

/** The span runs from the first colon to just before the name, so it takes in any slash. */
export interface KeywordPrefix extends Span {
  /** Written with two colons, so that `qualifier` is an alias, or empty for the current namespace. */
  isResolved: boolean;
  qualifier: string;
  /** The same prefix with another qualifier. */
  spelled(qualifier: string, isResolved: boolean): string;
}

export function keywordPrefixesIn(text: string, form: Span): KeywordPrefix[] {
  const prefixes: KeywordPrefix[] = [];
  visitNodes(treeOf(text, form), ({ tag, text: token, start: tokenStart }) => {
    if (tag !== 'keyword' && tag !== 'namespaced-map') return;
    const isMap = tag === 'namespaced-map';
    const written = isMap ? token.slice(1) : token;
    const isResolved = written[1] === ':';
    const rest = written.slice(isResolved ? 2 : 1);
    const qualifier = isMap ? rest : splitName(rest).qualifier;
    if (!isResolved && !qualifier) return;
    const spelled = (other: string, resolves: boolean): string =>
      (resolves ? '::' : ':') + other + (other && !isMap ? '/' : '');
    const start = tokenStart + Number(isMap);
    prefixes.push({ start, end: start + spelled(qualifier, isResolved).length, isResolved, qualifier, spelled });
  });
  return prefixes;
}
