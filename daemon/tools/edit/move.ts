import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { type Codebase, listed } from '../../clojure/refactor/codebase';
import { cycleThrough } from '../../clojure/refactor/meanings';
import { moveForms } from '../../clojure/refactor/move';
import { Moving } from '../../clojure/refactor/moving';
import { indexOf } from '../project/indexed';
import { clojureSymbol, defineTool, namespaceName } from '../tool';
import { batchInput, batchTool } from './after-edit';
import { codebaseOf, findVar, refactor, REFACTORING_RETURNS } from './refactoring';

const MAX_SYMBOLS = 1000;

function refuseCycle(after: Codebase, moving: Moving, to: string): void {
  const cycle = moving.file.analyses.map(({ platform }) => cycleThrough(after.files, to, platform)).find(Boolean);
  if (!cycle) return;
  const needed = cycle.includes(moving.namespace) ? moving.leftBehind(() => true) : [];
  throw new Failure(
    `That would make namespaces require each other: ${cycle.join(' → ')}.`,
    needed.length > 0
      ? `The forms need ${listed(needed)} of ${moving.namespace}. Add those to symbols, or choose another namespace.`
      : 'Choose another namespace, or a new one.',
  );
}

export const move = defineTool({
  ...batchTool,
  name: 'clojure_move',
  title: 'Move forms',
  referenceName: 'clojure-move',
  description: 'Move vars (my.ns/f) to another or a new namespace, fixing requires and callers.',
  input: z.object({ symbols: z.array(clojureSymbol).min(1).max(MAX_SYMBOLS), to: namespaceName, ...batchInput }),
  whenCut: 'The summary covers all of it.',
  returns: REFACTORING_RETURNS,
  async run({ symbols, to, ...options }, call) {
    const index = await indexOf(call);
    const targets = symbols.map((symbol) => findVar(index, symbol).definition);
    const sources = new Set(targets.map(({ namespace }) => namespace));
    if (sources.size > 1)
      throw new Failure(`The symbols are of ${listed(sources)}.`, 'Move those of each namespace apart.');
    if (sources.has(to)) throw new Failure(`They are in ${to} already.`, 'Name another namespace.');
    const codebase = codebaseOf(call, index);
    const moving = new Moving(codebase, targets);
    const title = `Moved ${listed(moving.names)}`;
    const plan = moveForms(codebase, moving, to);
    return refactor(
      call,
      index,
      { title, names: [...moving.names], plan, inspect: (after) => refuseCycle(after, moving, to) },
      options,
    );
  },
});
