// What the daemon sends to the functions in clojure/.
import { isAtLoad, type SourceForm } from './forms';
import { type FormNode, isKept } from './graph';
import { namespaceOfKey } from './mentions';
import { reversalsOf } from './reversals';
import type { Source } from './source';
import type { Sources } from './sources';

/** Longer forms are not worth reading in the hope of keeping them. */
const MAX_READ_LENGTH = 20_000;

const placeOf = ({ id, label, kind, file, line, end, defines, isOnce, facts }: SourceForm): object => ({
  id,
  label,
  kind,
  file,
  line,
  end,
  defines,
  'once?': isOnce || undefined,
  reversals: reversalsOf(facts),
});

const MUTATORS = /^(swap!|reset!|alter-var-root|alter-meta!|defmethod)$/;

/** A form, and the project's functions and macros that it calls as it loads. */
function withCalled(form: SourceForm, sources: Sources): SourceForm[] {
  const definitionOf = (key: string): SourceForm[] =>
    sources
      .get(namespaceOfKey(key))
      ?.forms.filter(({ defines }) => defines.includes(key.slice(key.indexOf('/') + 1))) ?? [];
  const called = form.mentions.filter(({ role, runs }) => role === 'call' && runs === 'at-load');
  return [form, ...called.flatMap(({ key }) => definitionOf(key))];
}

/** The vars that it hands on, among which are the multimethods and protocols that it may have extended. */
const namedBy = (form: SourceForm, sources: Sources): string[] =>
  withCalled(form, sources).flatMap(({ mentions }) =>
    mentions.filter(({ key, role }) => (role === 'value' || role === 'target') && key[0] !== ':').map(({ key }) => key),
  );

/** The vars that it may have changed in place. */
function mutatedBy(form: SourceForm, sources: Sources): string[] {
  return withCalled(form, sources).flatMap(({ facts: { usages } }) =>
    usages.flatMap((usage, i) => {
      const target = usages[i + 1];
      const isMutation =
        target && MUTATORS.test(usage.name) && (usage.site.runs === 'at-load' || usages !== form.facts.usages);
      return isMutation ? `${target.namespace}/${target.name}` : [];
    }),
  );
}

export function adoptionOf({ name, files, forms, layout }: Source, unchanged: boolean, sources: Sources): object {
  const isWorthReading = ({ kind, facts }: SourceForm): boolean =>
    kind === 'effect' ||
    (kind !== 'function' && facts.extensions.length > 0) ||
    (!unchanged && kind !== 'function' && facts.source.length < MAX_READ_LENGTH);
  const definitions = forms.flatMap(({ facts }) => facts.definitions);
  return {
    name,
    path: files[0]!.path,
    layout,
    unchanged,
    inComments: definitions.filter(({ site }) => site.inComment).map((definition) => definition.name),
    forms: forms.map((form) => ({
      ...placeOf(form),
      sure: form.sure,
      interns: form.facts.usages.some((usage) => usage.name === 'intern' && isAtLoad(usage)) || undefined,
      mutates: form.kind === 'effect' ? mutatedBy(form, sources) : undefined,
      named: form.kind === 'effect' ? namedBy(form, sources) : undefined,
      text: isWorthReading(form) ? form.facts.source : undefined,
    })),
  };
}

/** A `defonce` is evaluated anew only where its text or var has been changed, and its value is no program's state. */
export function isRenewed(node: FormNode): boolean {
  const { form, entry } = node;
  if (form.kind === 'multi') return true;
  const isChanged = !isKept(node) || entry!.stale === 'changed' || entry!.redefined !== undefined;
  return form.isOnce && isChanged && ['data', 'code'].includes(entry?.holds ?? '');
}

export function loadOf(
  source: Source,
  nodes: FormNode[],
  due: Set<FormNode>,
  isOwn: (name: string) => boolean,
): object {
  const isOwnKey = (key: string): boolean => isOwn(namespaceOfKey(key));
  const dueForm = (node: FormNode): object => {
    const { facts, column, mentions } = node.form;
    const touched = mentions.filter(({ role, runs }) => role === 'var-quote' && runs === 'at-load');
    const changesVars = facts.usages.some((usage) => isAtLoad(usage) && /^(alter|reset)-|^intern$/.test(usage.name));
    return {
      ...placeOf(node.form),
      column,
      text: facts.source,
      replaces: node.entry?.id,
      renews: isRenewed(node) || undefined,
      isPlainDef: (facts.definitions[0]?.definer.endsWith('/def') && facts.definitions[0].start === 0) || undefined,
      declaresNamespace: facts.namespaces.some(({ kind }) => kind === 'ns') || undefined,
      touches: changesVars ? touched.map(({ key }) => key) : undefined,
      uses: mentions.filter(({ key, isNeeded }) => isNeeded && isOwnKey(key)).map(({ key }) => key),
    };
  };
  return {
    name: source.name,
    path: source.files[0]!.path,
    layout: source.layout,
    uses: [...source.uses].filter((name) => name !== source.name && isOwn(name)),
    forms: nodes.map((node) => (due.has(node) ? dueForm(node) : { id: node.form.id, line: node.form.line })),
  };
}
