// What the files say about a var, record, protocol or namespace.
import type { Analysis, Definition, Extension } from '../../clojure/analysis/facts';
import { squeeze } from '../../clojure/edit/code-text';
import { Lines } from '../../clojure/syntax/lines';
import type { Span } from '../../clojure/syntax/scanner';
import type { ProjectIndex } from '../model/project-index';
import type { SourceFile } from '../model/source-file';
import { definedSubject } from './hits';
import { spelled, type Subject } from './subjects';

export interface Description {
  path: string;
  line: number;
  source: string;
  /** In the words of a REPL's answer, where that has them. */
  facts: Record<string, unknown>;
}

const MAX_LISTED = 200;

function listed(items: string[]): string[] {
  const all = [...new Set(items)];
  return all.length > MAX_LISTED ? [...all.slice(0, MAX_LISTED), `… ${all.length - MAX_LISTED} more`] : all;
}

const describedAt = ({ path, text }: SourceFile, { start, end }: Span, facts: Description['facts']): Description => ({
  path,
  line: new Lines(text.slice(0, start)).count,
  source: text.slice(start, end).replaceAll('\r\n', '\n'),
  facts,
});

const parametersOf = ({ arities }: Definition): string | undefined =>
  arities?.map(({ parameters }) => squeeze(parameters)).join(' ');

function describeNamespace(files: SourceFile[], name: string): Description | undefined {
  const analyses = files.flatMap((file) => file.analyses);
  const isPublic = ({ namespace, kind, isPrivate, site }: Definition): boolean =>
    namespace === name && kind !== 'registration' && !isPrivate && !site.inComment;
  const vars = listed(analyses.flatMap(({ definitions }) => definitions.filter(isPublic).map((one) => one.name)));
  const forms = files.flatMap((file) =>
    file.analyses.flatMap(({ namespaces }) =>
      namespaces.filter((form) => form.name === name).map((form) => ({ file, form })),
    ),
  );
  const first = forms.find(({ form }) => form.kind === 'ns') ?? forms[0];
  return first && describedAt(first.file, first.form, { name, ns: name, kind: 'namespace', doc: first.form.doc, vars });
}

/** The `defmethod`s of a multimethod, or the types that implement a protocol. */
function extensionsOf(index: ProjectIndex, home: SourceFile, { namespace, name }: Definition): string[] {
  const isOfIt = (path: string, { target }: Extension): boolean =>
    target.name === name && index.resolver(path).resolve(target).namespace === namespace;
  const found = [...new Set([home, ...index.files])].flatMap(({ path, analyses }) =>
    analyses.flatMap(({ extensions }) => extensions.filter((extension) => isOfIt(path, extension))),
  );
  return listed(found.map(({ dispatch }) => squeeze(dispatch) || 'reify'));
}

/** What only some kinds of definition have. */
function particulars(index: ProjectIndex, file: SourceFile, analysis: Analysis, definition: Definition): object {
  const parts = analysis.definitions.filter(
    ({ owner, start }) => owner === definition.name && start === definition.start,
  );
  switch (definition.kind) {
    case 'protocol':
      return {
        methods: parts.map((method) => `${method.name} ${parametersOf(method)}`),
        implementations: extensionsOf(index, file, definition),
      };
    case 'multimethod':
      return { 'dispatch-values': extensionsOf(index, file, definition) };
    case 'record':
    case 'type': {
      const own = analysis.extensions.filter(({ start }) => start === definition.start);
      return { fields: parts[0] && parametersOf(parts[0]), implements: own.map(({ target }) => target.written) };
    }
    case 'protocol-method':
      return { protocol: definition.owner };
    default:
      return {};
  }
}

const rankOf = ({ kind, site }: Definition): number => (site.inComment ? 0 : kind === 'declare' ? 1 : 2);

/** Undefined if no file at hand defines it. Of several files, `preferred` is described if it is among them. */
export function describeSubject(index: ProjectIndex, subject: Subject, preferred?: string): Description | undefined {
  const all =
    subject.kind === 'keyword'
      ? index.files.filter(({ text }) => text.includes(subject.name))
      : index.filesAnywhere(subject.namespace);
  const files = [...all.filter(({ path }) => path === preferred), ...all.filter(({ path }) => path !== preferred)];
  if (subject.kind === 'namespace') return describeNamespace(files, subject.name);
  const found = files.flatMap((file) =>
    file.analyses.flatMap((analysis) =>
      // Of a file's definitions, the last one stands.
      analysis.definitions
        .filter((one) => one.name === subject.name && spelled(definedSubject(one)) === spelled(subject))
        .toReversed()
        .map((definition) => ({ file, analysis, definition })),
    ),
  );
  const [best] = found.sort((a, b) => rankOf(b.definition) - rankOf(a.definition));
  if (!best) return undefined;
  const { file, analysis, definition } = best;
  const { name, namespace, kind, doc, isPrivate, definer } = definition;
  const parameters = parametersOf(definition);
  const described = describedAt(file, definition, {
    name,
    ns: namespace,
    kind:
      kind === 'guess' || kind === 'registration'
        ? definer
        : ['function', 'macro', 'var'].includes(kind)
          ? undefined
          : kind,
    doc,
    'arglists-str': parameters && `(${parameters})`,
    macro: kind === 'macro' ? 'true' : undefined,
    private: isPrivate || undefined,
    ...particulars(index, file, analysis, definition),
  });
  const nameLine = new Lines(file.text.slice(0, definition.nameSpan.start)).count;
  return kind === 'protocol-method' ? { ...described, line: nameLine } : described;
}
