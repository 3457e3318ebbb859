/** The findings that a change adds, in any file. It checks the changed forms, and the users of what changed in them. */
import type { AnalysedForm, Analysis, Definition } from '../analysis/facts';
import { formAt } from '../analysis/usages';
import type { Steps } from '../syntax/steps';
import { Checker, type FormFilter } from './check';
import type { Finding, Snapshot } from './finding';

/** The forms between those that both versions start with and those that both end with. */
function differing(before: readonly AnalysedForm[], after: readonly AnalysedForm[]): [AnalysedForm[], AnalysedForm[]] {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head]!.facts === after[head]!.facts) head++;
  while (head + tail < most && before.at(-1 - tail)!.facts === after.at(-1 - tail)!.facts) tail++;
  return [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
}

/** All that a user of the definition depends on. A macro's callers also depend on its template. */
function signatureOf({ namespace, name, kind, isPrivate, arities, site }: Definition, source: string): string {
  const counts = arities?.map(({ fixed, variadic }) => `${fixed}${variadic ? '+' : ''}`);
  return [namespace, name, kind, isPrivate, counts, site.inComment, kind === 'macro' && source].join(' ');
}

interface Impact {
  forms: Set<AnalysedForm>;
  /** The vars and namespaces whose users must be checked, by their bare names. */
  names: Set<string>;
  removed: Set<string>;
}

function addImpact(impact: Impact, before: Analysis | undefined, after: Analysis | undefined): void {
  const sides = differing(before?.forms ?? [], after?.forms ?? []);
  for (const form of sides.flat()) impact.forms.add(form);
  const [old, now] = sides.map((forms) =>
    forms.flatMap(({ facts }) => [
      ...facts.namespaces.map(({ name }) => ({ name, full: name, signature: name })),
      ...facts.definitions
        .filter(({ kind, site }) => kind !== 'registration' && !site.inComment)
        .map((each) => ({
          name: each.name,
          full: `${each.namespace}/${each.name}`,
          signature: signatureOf(each, facts.source),
        })),
    ]),
  );
  for (const [these, those] of [
    [old!, now!],
    [now!, old!],
  ] as const) {
    const kept = new Set(those.map(({ signature }) => signature));
    for (const { name, signature } of these) if (!kept.has(signature)) impact.names.add(name);
  }
  // A broken form hides what it defines.
  if (sides[1].some(({ facts }) => facts.isBroken)) return;
  const remaining = new Set(now!.map(({ full }) => full));
  // A macro that is newly given the name may define it, as `(import-fn other/total)` does.
  const known = new Set(sides[0].map(({ facts }) => facts.source));
  const added = sides[1].filter(({ facts }) => facts.definitions.length === 0 && !known.has(facts.source));
  const handed = new Set(
    added.flatMap(({ facts }) => facts.usages.flatMap(({ name, site }) => (site.within ? name : []))),
  );
  for (const { full, name } of old!) if (!remaining.has(full) && !handed.has(name)) impact.removed.add(full);
}

/** The items that `before` lacks, in their order. Of items with one key, the edited ones are taken to be the new ones. */
export function newAmong<Item>(
  before: Item[],
  after: Item[],
  keyOf: (item: Item) => string,
  isEdited: (item: Item) => boolean,
): Item[] {
  const known = new Map<string, number>();
  for (const key of before.map(keyOf)) known.set(key, (known.get(key) ?? 0) + 1);
  const isOld = (item: Item): boolean => {
    const left = known.get(keyOf(item)) ?? 0;
    known.set(keyOf(item), left - 1);
    return left > 0;
  };
  const old = new Set(after.toSorted((a, b) => Number(isEdited(a)) - Number(isEdited(b))).filter(isOld));
  return after.filter((item) => !old.has(item));
}

/** A finding stays the same one when its line or its advice changes. */
const identityOf = ({ kind, subject, message }: Finding): string =>
  `${kind} ${kind === 'wrong-arity' ? message.split(',')[0] : subject}`;

/** `paths` are those that differ between the two. It yields between forms. */
export function* findingAdded(old: Snapshot, now: Snapshot, paths: readonly string[]): Steps<Finding[]> {
  const impact: Impact = { forms: new Set(), names: new Set(), removed: new Set() };
  for (const path of paths) {
    const [before, after] = [old.file(path)?.analyses ?? [], now.file(path)?.analyses ?? []];
    for (const platform of new Set([...before, ...after].map((analysis) => analysis.platform))) {
      const on = (analyses: readonly Analysis[]): Analysis | undefined =>
        analyses.find((each) => each.platform === platform);
      addImpact(impact, on(before), on(after));
    }
  }
  const { forms, names, removed } = impact;
  const isSelected: FormFilter = (form) =>
    forms.has(form) || (names.size > 0 && form.facts.usages.some(({ name }) => names.has(name)));
  const oldChecker = new Checker(old, { removed: new Set(), reshaped: names });
  const checker = new Checker(now, { removed, reshaped: names });
  const files = names.size > 0 ? now.files : paths.flatMap((path) => now.file(path) ?? []);

  const added: Finding[] = [];
  for (const file of files) {
    const findings = yield* checker.checking(file, isSelected);
    if (findings.length === 0) continue;
    const previous = old.file(file.path);
    const known = previous ? yield* oldChecker.checking(previous, isSelected) : [];
    const isEdited = ({ offset }: Finding): boolean => forms.has(formAt(file.analyses[0]!, offset)!);
    for (const finding of newAmong(known, findings, identityOf, isEdited)) added.push(finding);
  }
  return added;
}
