/** Turns the offsets of a form's facts into those of its file. */
import type { Span } from '../syntax/scanner';
import type { AnalysedForm, Analysis, Context, Definition, Extension, Facts, Import } from './facts';
import type { LintAs, Load, NamespaceForm, Platform, Require } from './facts';

export const shifted = <Item extends Span>(item: Item, by: number): Item => ({
  ...item,
  start: item.start + by,
  end: item.end + by,
});

function shiftedRequire(require: Require, by: number): Require {
  const { nameSpan, prefix, alias, refers } = require;
  const copy = { ...require };
  copy.start += by;
  copy.end += by;
  copy.nameSpan = shiftedSpan(nameSpan, by);
  copy.prefix = prefix && { start: prefix.start + by, end: prefix.end + by, name: prefix.name };
  copy.alias = alias && { start: alias.start + by, end: alias.end + by, name: alias.name };
  copy.refers = refers.map(({ start, end, name, as }) => ({ start: start + by, end: end + by, name, as }));
  return copy;
}

const shiftedSpan = ({ start, end }: Span, by: number): Span => ({ start: start + by, end: end + by });

/** Assigning is several times faster than spreading over fields, and a project has many definitions. */
function shiftedDefinition(definition: Definition, by: number): Definition {
  const copy = { ...definition };
  copy.start += by;
  copy.end += by;
  copy.nameSpan = shiftedSpan(copy.nameSpan, by);
  return copy;
}

/** It gathers each kind of fact when that is first asked for, as an edit needs few of them. */
export class GatheredAnalysis implements Analysis {
  readonly namespaces: readonly NamespaceForm[];
  readonly namespace: NamespaceForm | undefined;
  private readonly gathered: Partial<Facts> = {};
  /** By a form's place, so that a definition is one object however it is reached. */
  private readonly definitionsAt = new Map<number, Definition[]>();
  private placesOfNames: Map<string, number[]> | undefined;

  constructor(
    readonly platform: Platform,
    readonly text: string,
    readonly forms: readonly AnalysedForm[],
    readonly context: Context,
    readonly lintAs: LintAs,
  ) {
    this.namespaces = this.gather('namespaces', (item, by) => ({
      ...shifted(item, by),
      nameSpan: shiftedSpan(item.nameSpan, by),
    }));
    this.namespace = this.namespaces.find(({ kind }) => kind === 'ns') ?? this.namespaces[0];
  }

  get requires(): readonly Require[] {
    return (this.gathered.requires ??= this.gather('requires', shiftedRequire));
  }

  get imports(): readonly Import[] {
    return (this.gathered.imports ??= this.gather('imports', (item, by) => ({
      ...shifted(item, by),
      packageSpan: shiftedSpan(item.packageSpan, by),
    })));
  }

  get loads(): readonly Load[] {
    return (this.gathered.loads ??= this.gather('loads', shifted));
  }

  get extensions(): readonly Extension[] {
    return (this.gathered.extensions ??= this.gather('extensions', (item, by) => ({
      ...shifted(item, by),
      target: shifted(item.target, by),
    })));
  }

  get definitions(): readonly Definition[] {
    return (this.gathered.definitions ??= this.forms.flatMap((_, place) => this.definitionsIn(place)));
  }

  definedNames(): Iterable<string> {
    return this.places().keys();
  }

  definitionsNamed(name: string): Definition[] {
    const inForms = this.places()
      .get(name)
      ?.flatMap((place) => this.definitionsIn(place));
    return inForms?.filter((each) => each.name === name && each.kind !== 'registration') ?? [];
  }

  private gather<Kind extends keyof Facts>(
    kind: Kind,
    shift: (item: Facts[Kind][number], by: number) => Facts[Kind][number],
  ): Facts[Kind][number][] {
    const all: Facts[Kind][number][] = [];
    for (const { start, facts } of this.forms) for (const item of facts[kind]) all.push(shift(item, start));
    return all;
  }

  private definitionsIn(place: number): Definition[] {
    const { start, facts } = this.forms[place]!;
    const definitions =
      this.definitionsAt.get(place) ?? facts.definitions.map((each) => shiftedDefinition(each, start));
    this.definitionsAt.set(place, definitions);
    return definitions;
  }

  private places(): Map<string, number[]> {
    if (this.placesOfNames) return this.placesOfNames;
    const places = new Map<string, number[]>();
    this.forms.forEach(({ facts }, place) => {
      for (const { kind, name } of facts.definitions) {
        const known = places.get(name);
        if (kind === 'registration' || known?.at(-1) === place) continue;
        if (!known?.push(place)) places.set(name, [place]);
      }
    });
    return (this.placesOfNames = places);
  }
}
