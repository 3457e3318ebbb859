/** Whether a name is free to mean something new. */
import type { Context, VarName } from '../analysis/facts';
import { SPECIAL_FORMS, standardVar } from '../analysis/standard';
import { type Codebase, type CodeFile, fullName } from './codebase';

/** What the bare name already means in the context, if anything. */
export function meaningOf(codebase: Codebase, file: CodeFile, context: Context, name: string): VarName | undefined {
  const found = codebase.resolver(file.path).resolveSymbol(name, context);
  if (!found) return undefined;
  const isKnown =
    found.definition ??
    standardVar(found.namespace, found.name, context.platform) ??
    (SPECIAL_FORMS.has(name) ||
      context.refers.has(name) ||
      context.imports.has(name) ||
      found.namespace === 'java.lang');
  return isKnown ? found : undefined;
}

/** Says how `name` would clash in a file that is to see it bare. A meaning that `isReplaced` goes away is no clash. */
export function clashIn(
  codebase: Codebase,
  file: CodeFile,
  name: string,
  isReplaced: (meaning: VarName) => boolean = () => false,
): string | undefined {
  const meanings = file.analyses.flatMap(({ context }) => meaningOf(codebase, file, context, name) ?? []);
  const taken = meanings.find((meaning) => !isReplaced(meaning));
  return taken && `in ${codebase.display(file.path)}, ${name} already means ${fullName(taken)}`;
}

/** The files that see a new name of a namespace bare: its own, and unless the name is private those that refer it all. */
export const filesSeeingAllOf = ({ files }: Codebase, namespace: string, isPrivate: boolean): CodeFile[] =>
  files.filter(({ analyses }) =>
    analyses.some(
      ({ context }) =>
        context.namespace === namespace ||
        (!isPrivate && context.referredWhole.some((whole) => whole.namespace === namespace)),
    ),
  );
