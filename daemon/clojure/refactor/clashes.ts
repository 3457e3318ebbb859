/** Whether a name is free to mean something new. */
import { Failure } from '../../../protocol/failure';
import { type Context, CORE, type VarName } from '../analysis/facts';
import { SPECIAL_FORMS, standardVar } from '../analysis/standard';
import { formAt } from '../analysis/usages';
import { type Codebase, type CodeFile, type Defined, fullName } from './codebase';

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

/** A library may define a newer core var only where the core lacks it. Its uses then mean either one. */
export function refuseStandIn({ file, definition }: Defined): void {
  const { name, start, site } = definition;
  const form = formAt(file.analyses[0]!, start)!;
  const isNested = form.start < start && file.text[form.start] === '(';
  if (!isNested || !standardVar(CORE, name, site.context.platform)) return;
  throw new Failure(
    `${fullName(definition)} is defined inside another form, and its uses may mean ${CORE}/${name} instead.`,
    'Make this change with clojure_edit_files.',
  );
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
