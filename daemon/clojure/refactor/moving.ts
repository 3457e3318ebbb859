/** Which forms a move takes, and what else it would have to take. */
import { Failure } from '../../../protocol/failure';
import type { Definition, Extension, VarName } from '../analysis/facts';
import { formAt } from '../analysis/usages';
import type { Span } from '../syntax/reader';
import type { Codebase, CodeFile, Defined, Occurrence } from './codebase';
import { definitionsIn, fullName, isQuotedWord, listed, occurrencesIn } from './codebase';

const isReal = ({ definition }: Defined): boolean => definition.kind !== 'declare' && !definition.site.inComment;

export class Moving {
  readonly file: CodeFile;
  readonly namespace: string;
  /** The top-level forms, in order. */
  readonly forms: Span[];
  /** All that they define: constructors and protocol methods too. */
  readonly definitions: Definition[];
  readonly names: Set<string>;
  /** The file's usages, in those forms and outside them. */
  readonly occurrences: Occurrence[];

  /** `targets` are of one namespace, which defines each of them. */
  constructor(codebase: Codebase, targets: VarName[]) {
    const { namespace } = targets[0]!;
    const asked = new Set(targets.map(({ name }) => name));
    const own = codebase.files
      .filter(({ analyses }) => analyses.some(({ namespaces }) => namespaces.some(({ name }) => name === namespace)))
      .flatMap(definitionsIn)
      .filter((defined) => isReal(defined) && defined.definition.namespace === namespace);
    const chosen = own.filter(({ definition }) => asked.has(definition.name));
    const files = new Set(chosen.map(({ file }) => file));
    if (files.size !== 1 || [...asked].some((name) => !chosen.some(({ definition }) => definition.name === name))) {
      const where =
        files.size > 1
          ? `in several files: ${listed([...files].map(({ path }) => codebase.display(path)))}`
          : 'only in a comment or a declare';
      throw new Failure(`What is to move is defined ${where}.`, 'Move it with clojure_edit_files.');
    }
    this.file = chosen[0]!.file;
    this.namespace = namespace;
    // The methods of a private multimethod could not stay.
    const isOfPrivate = ({ kind, target }: Extension): boolean =>
      kind === 'method' &&
      chosen.some(({ definition }) => definition.isPrivate && fullName(definition) === fullName(target));
    const methods = this.file.analyses.flatMap(({ extensions }) => extensions.filter(isOfPrivate));
    const spans = [...chosen.map(({ definition }) => definition), ...methods].map((span) => this.formOf(span));
    this.forms = [...new Map(spans.map((form) => [form.start, form])).values()].sort((a, b) => a.start - b.start);
    this.definitions = own
      .filter(({ file, definition }) => file === this.file && this.holds(definition))
      .map(({ definition }) => definition);
    this.names = new Set(this.definitions.map(({ name }) => name));
    this.occurrences = occurrencesIn(codebase, this.file, (usage) => !isQuotedWord(usage));
    const owners = new Set([...asked, ...chosen.flatMap(({ definition }) => definition.owner ?? [])]);
    const others = this.definitions.filter(({ name, owner }) => !owners.has(name) && !owners.has(owner ?? ''));
    if (others.length > 0) {
      throw new Failure(
        `The same form also defines ${listed(others.map(({ name }) => name))}.`,
        'Add those to symbols.',
      );
    }
    const again = own.find(
      ({ definition }) => this.names.has(definition.name) && !this.definitions.includes(definition),
    );
    if (again) throw new Failure(`Another form also defines ${again.definition.name}.`, 'Add it to symbols.');
  }

  /** Whether a span of the file lies in a form that moves. */
  holds({ start }: Span): boolean {
    return this.forms.some((form) => form.start <= start && start < form.end);
  }

  includes = ({ namespace, name }: VarName): boolean => namespace === this.namespace && this.names.has(name);

  /** What the forms use of their namespace and would leave behind: those that `follow` picks, and what those use. */
  leftBehind(follow: (definition: Definition, use: Occurrence) => boolean): string[] {
    const needed = new Set<string>();
    const forms = [...this.forms];
    for (const { start, end } of forms) {
      for (const use of this.occurrences.filter(({ usage }) => start <= usage.start && usage.start < end)) {
        const { definition, analysis } = use.resolved;
        if (definition?.namespace !== this.namespace || this.names.has(definition.name) || use.usage.site.inComment)
          continue;
        const name = definition.owner ?? definition.name;
        if (needed.has(name) || !follow(definition, use)) continue;
        needed.add(name);
        if (this.file.analyses.includes(analysis!)) forms.push(this.formOf(definition));
      }
    }
    return [...needed];
  }

  private formOf(inner: Span): Span {
    const { start, end } = formAt(this.file.analyses[0]!, inner.start)!;
    return { start, end };
  }
}
