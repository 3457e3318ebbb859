/**
 * Prints the figures for edits in docs/repair.md. Run it with `npx tsx test/bench/repair-edits.ts [--daemon] [PROJECT…]`.
 * With no project it takes the held-out jars. `--daemon` sends a sample through a built daemon, on copies of the files.
 */
import { readdirSync } from 'node:fs';
import { read } from '../../daemon/clojure/syntax/reader';
import { applySplices } from '../../daemon/clojure/syntax/splice';
import { heldOutLibraries, sourcesOf } from '../support/corpus';
import { PLACES, repairedEdits, sharesOf, slippedEdits, type Source } from '../support/edit-slips';
import { contents, Home, project, removeScratches, write } from '../support/product';
import { SLIPS, withoutBlanks } from '../support/slips';

const SENT_FOR_EACH_PLACE = 25;

const sourcesIn = (folder: string): Source[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.clj[sc]?$/.test(path))
    .sort()
    .map((path) => ({ path, text: contents(folder, path) }));

/** The edit that puts `broken` where the form belongs in `before`. */
function editFor({ path: filePath, start, old, broken }, before: string) {
  const target = read(before).forms.find((form) => form.start >= start && !form.discarded);
  if (!target) return { type: 'append', filePath, code: broken };
  const line = before.slice(0, target.start).split('\n').length;
  const targetLineText = before.split('\n')[line - 1].trim();
  return { type: old === undefined ? 'insert' : 'replace', filePath, line, targetLineText, newForm: broken };
}

async function throughDaemon(sources: Source[]) {
  const files = Object.fromEntries(sources.map(({ path, text }) => [path, text]));
  const [home, folder] = [new Home(), project(files)];
  const agent = await home.connect(folder);
  const { cases } = slippedEdits(sources, { seed: 5, rounds: 1, slips: ['dropped'] });
  const sample = PLACES.flatMap((place) => {
    const all = cases.filter((edit) => edit.place === place);
    return all.filter((_, i) => i % Math.ceil(all.length / SENT_FOR_EACH_PLACE) === 0);
  });
  const sent: any[] = [];
  for (const edit of sample) {
    const { path, start, end, old = '', form } = edit;
    const before = applySplices(files[path], [{ start, end, text: old }]);
    write(folder, { [path]: before });
    const reply = await agent.edit([editFor(edit, before)]);
    const candidates = reply.edits?.[0].candidates ?? [];
    const isRestored = () => withoutBlanks(contents(folder, path)).includes(withoutBlanks(form));
    let outcome = reply.isError ? 'refused' : isRestored() ? 'restored' : 'wrong';
    for (const { pick } of candidates.slice(0, 1)) {
      await agent.call('clojure_edit_files', { pick: [pick] });
      if (isRestored()) outcome = 'offered';
    }
    if (process.env.WHY && outcome !== 'restored') console.log(edit.place, outcome, path, reply.text.slice(60, 420));
    sent.push({ ...edit, outcome });
    write(folder, { [path]: files[path] });
  }
  await home.dispose();
  return sent;
}

async function main(args: string[]) {
  const folders = args.filter((arg) => arg !== '--daemon');
  const projects = folders.length > 0 ? folders.map(sourcesIn) : heldOutLibraries.map((name) => sourcesOf([name]));
  const edits: any[] = [];
  for (const sources of projects) {
    edits.push(
      ...(args.includes('--daemon') ? await throughDaemon(sources) : repairedEdits(sources, { seed: 5, rounds: 3 })),
    );
  }
  const rows = SLIPS.flatMap((slip) =>
    PLACES.map(
      (place) =>
        [`${slip}, ${place}`, sharesOf(edits.filter((edit) => edit.slip === slip && edit.place === place))] as const,
    ),
  );
  console.table(Object.fromEntries(rows.filter(([, { cases }]) => cases > 0)));
}

void main(process.argv.slice(2)).finally(removeScratches);
