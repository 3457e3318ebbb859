import { sourceOf } from '../../daemon/clojure/edit/address';
import { editOf } from '../../daemon/clojure/edit/edit';
import { planFile } from '../../daemon/clojure/edit/file-plan';
import { applySplices } from '../../daemon/clojure/syntax/splice';

/** Plans edits as an agent writes them. Gives the new `text`, or the `bad` edits. */
export function planned(before: string, edits): any {
  const numbered = [edits].flat().map((fields, index) => ({ ...editOf(fields), index }));
  const task = { name: 'src/a.clj', edits: numbered, padding: { target: 2, context: 2 } };
  const steps = planFile(sourceOf(before), task);
  let step = steps.next();
  while (!step.done) step = steps.next();
  const plan = step.value;
  return plan.bad ? plan : { ...plan, text: applySplices(before, plan.splices) };
}
