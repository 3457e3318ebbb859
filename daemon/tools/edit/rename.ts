import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { type Codebase, fullName, type Refactoring } from '../../clojure/refactor/codebase';
import { renameNamespace } from '../../clojure/refactor/rename-namespace';
import { renameVar } from '../../clojure/refactor/rename-var';
import { isNamespaceName } from '../../clojure/syntax/literal';
import type { Steps } from '../../clojure/syntax/steps';
import { splitName, treeOf } from '../../clojure/syntax/tree';
import type { ProjectIndex } from '../../project/model/project-index';
import { indexOf } from '../project/indexed';
import { clojureSymbol, defineTool } from '../tool';
import { batchInput, batchTool } from './after-edit';
import { codebaseOf, findVar, refactor, REFACTORING_RETURNS, requireOneSubproject } from './refactoring';

const isName = (name: string): boolean =>
  isNamespaceName(name) &&
  treeOf(name, { start: 0, end: name.length }).tag === 'symbol' &&
  !/^[%&]|[.#]$|\.\./.test(name);

function planFor(codebase: Codebase, index: ProjectIndex, symbol: string, to: string): Steps<Refactoring> {
  const files = index.filesOf(symbol);
  if (files.length > 0) {
    requireOneSubproject(
      index,
      symbol,
      files.map(({ path }) => path),
    );
    if (!isName(to)) throw new Failure(`${to} cannot name a namespace.`, 'Give a name such as shop.basket.');
    return renameNamespace(codebase, symbol, to);
  }
  const { definition } = findVar(index, symbol);
  const { qualifier, name } = splitName(to);
  if (qualifier && qualifier !== definition.namespace) {
    throw new Failure(`${to} is in another namespace than ${fullName(definition)}.`, 'Use clojure_move for that.');
  }
  if (!isName(name) || name.includes('.')) throw new Failure(`${name} cannot name a var.`, 'Give a plain symbol.');
  if (definition.kind === 'constructor') {
    throw new Failure(
      `${definition.name} is made from the name of ${definition.owner}.`,
      `Rename ${definition.owner}.`,
    );
  }
  return renameVar(codebase, definition, name);
}

export const rename = defineTool({
  ...batchTool,
  name: 'clojure_rename',
  title: 'Rename',
  referenceName: 'clojure-rename',
  description: 'Rename a var (my.ns/f) or a namespace, with all uses, as one edit.',
  input: z.object({ symbol: clojureSymbol, to: clojureSymbol, ...batchInput }),
  whenCut: 'The summary covers all of it.',
  returns: REFACTORING_RETURNS,
  async run({ symbol, to, ...options }, call) {
    const index = await indexOf(call);
    const plan = planFor(codebaseOf(call, index), index, symbol, to);
    return refactor(call, index, { title: 'Renamed', names: [splitName(symbol).name], plan }, options);
  },
});
