import { sourceOf } from '../../daemon/clojure/edit/address';
import { editOf } from '../../daemon/clojure/edit/edit';
import { planFile } from '../../daemon/clojure/edit/file-plan';
import { Habits } from '../../daemon/clojure/repair/habits';
import { applySplices } from '../../daemon/clojure/syntax/splice';
import { finish } from '../../daemon/clojure/syntax/steps';

/** Plans edits as an agent writes them. Gives the new `text`, or the `bad` edits. */
export function planned(before: string, edits, name = 'src/a.clj'): any {
  const numbered = [edits].flat().map((fields, index) => ({ ...editOf(fields), index }));
  const rulings = { picked: new Map(), vetoed: new Map() };
  const task = { name, edits: numbered, padding: { target: 2, context: 2 }, rulings };
  const plan = finish(planFile(sourceOf(before), task, new Habits()));
  return plan.bad ? plan : { ...plan, text: applySplices(before, plan.splices) };
}
