/** Turns the offsets of a form's facts into those of its file. */
import type { Span } from '../syntax/scanner';
import type { AnalysedForm, Definition, Facts, Require } from './facts';

export const shifted = <Item extends Span>(item: Item, by: number): Item => ({
  ...item,
  start: item.start + by,
  end: item.end + by,
});

const shiftedSpan = ({ start, end }: Span, by: number): Span => ({ start: start + by, end: end + by });

/** Every edit does this for all of its file's definitions, and a spread of many kinds of object is several times slower. */
function shiftedDefinition(definition: Definition, by: number): Definition {
  const copy = { ...definition };
  copy.start += by;
  copy.end += by;
  copy.nameSpan = shiftedSpan(copy.nameSpan, by);
  return copy;
}

function shiftedRequire(require: Require, by: number): Require {
  const copy = { ...require };
  copy.start += by;
  copy.end += by;
  copy.nameSpan = shiftedSpan(copy.nameSpan, by);
  copy.prefix &&= { start: copy.prefix.start + by, end: copy.prefix.end + by, name: copy.prefix.name };
  copy.alias &&= { start: copy.alias.start + by, end: copy.alias.end + by, name: copy.alias.name };
  copy.refers = copy.refers.map(({ start, end, name, as }) => ({ start: start + by, end: end + by, name, as }));
  return copy;
}

/** The forms' facts, with offsets that count from the start of the text. */
export function gather(forms: AnalysedForm[]): Facts {
  const all = { namespaces: [], requires: [], imports: [], loads: [], definitions: [], extensions: [] } as {
    [Kind in keyof Facts]: Facts[Kind][number][];
  };
  for (const { start: by, facts } of forms) {
    for (const item of facts.definitions) all.definitions.push(shiftedDefinition(item, by));
    for (const item of facts.requires) all.requires.push(shiftedRequire(item, by));
    for (const item of facts.loads) all.loads.push(shifted(item, by));
    for (const item of facts.namespaces)
      all.namespaces.push({ ...shifted(item, by), nameSpan: shiftedSpan(item.nameSpan, by) });
    for (const { start, end, name, package: from, packageSpan } of facts.imports) {
      all.imports.push({
        start: start + by,
        end: end + by,
        package: from,
        name,
        packageSpan: shiftedSpan(packageSpan, by),
      });
    }
    for (const { start, end, kind, definer, target, dispatch } of facts.extensions) {
      all.extensions.push({ start: start + by, end: end + by, kind, definer, target: shifted(target, by), dispatch });
    }
  }
  return all;
}
