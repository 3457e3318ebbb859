/**
 * Prints the figures for edits in docs/repair.md. Run it with `npx tsx test/bench/repair-edits.ts [MODE] [PROJECT…]`.
 * With no project it takes the held-out jars. `--daemon` sends a sample through a built daemon, on copies of the files.
 * `--history` takes the edits from the projects' git commits.
 */
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { Habits } from '../../daemon/clojure/repair/habits';
import { read } from '../../daemon/clojure/syntax/reader';
import { applySplices } from '../../daemon/clojure/syntax/splice';
import { heldOutLibraries, sourcesOf } from '../support/corpus';
import {
  codeOf,
  lineOf,
  PLACES,
  repairedEdits,
  sharesOf,
  slippedEdits,
  slipsOf,
  type Source,
  withOutcome,
} from '../support/edit-slips';
import { contents, Home, project, removeScratches, write } from '../support/product';
import { seeded, SLIPS } from '../support/slips';

const SENT_FOR_EACH_PLACE = 25;
const FILE_CHANGES = 130;

const sourcesIn = (folder: string): Source[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.clj[sc]?$/.test(path))
    .sort()
    .map((path) => ({ path, text: contents(folder, path) }));

/** The edit that puts `broken` where the form belongs in `before`. */
function editFor({ path: filePath, start, old, broken }, before: string) {
  const target = read(before).forms.find((form) => form.start >= start && !form.discarded);
  if (!target) return { type: 'append', filePath, code: broken };
  const line = lineOf(before, target.start);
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
    const isRestored = () => codeOf(contents(folder, path)).includes(codeOf(form));
    let outcome = reply.isError ? 'refused' : isRestored() ? 'restored' : 'wrong';
    for (const { pick } of candidates.slice(0, 1)) {
      await agent.call('clojure_edit_files', { pick: [pick] });
      if (isRestored()) outcome = 'offered';
    }
    sent.push({ ...edit, outcome });
    write(folder, { [path]: files[path] });
  }
  await home.dispose();
  return sent;
}

const formsOf = (text: string) =>
  read(text).forms.flatMap(({ start, end, error }) => (error ? [] : text.slice(start, end)));

/** The forms that the latest commits changed. Repair knows only the old file, and not its project. */
function fromHistory(repository: string) {
  const git = (...args) => execFileSync('git', ['-C', repository, ...args], { encoding: 'utf8', maxBuffer: 1e9 });
  const log = git('log', '--raw', '--no-abbrev', '--no-merges', '--no-renames', '-n', '600', '--format=');
  const changes = [...log.matchAll(/(\w{40}) (\w{40}) M\t(?!project\.clj).*\.clj[sc]?$/gm)].slice(0, FILE_CHANGES);
  const nameOf = (form: string) => form.split(/\s+/, 2).join(' ');
  const random = seeded(5);
  return changes.flatMap(([, from, to]) => {
    const [before, after] = [git('cat-file', 'blob', from), git('cat-file', 'blob', to)];
    const [olds, habits] = [formsOf(before), new Habits()];
    Array.from(habits.learning(before));
    const changed = formsOf(after).filter((form) => !olds.includes(form));
    return changed.slice(0, 3).flatMap((form) => {
      const old = olds.find((other) => nameOf(other) === nameOf(form));
      const [oldLines, lines] = [old ?? '', form].map((text) => text.split('\n').map((line) => line.trim()));
      const isNew = (at) => !oldLines.includes(lines[lineOf(form, at) - 1]);
      return slipsOf({ form, old }, isNew, { rounds: 3, slips: ['dropped'] }, random).map((edit) =>
        withOutcome(edit, habits),
      );
    });
  });
}

async function main(args: string[]) {
  const folders = args.filter((arg) => !arg.startsWith('--'));
  const edits: any[] = [];
  if (args.includes('--history')) edits.push(...folders.flatMap(fromHistory));
  else {
    const projects = folders.length > 0 ? folders.map(sourcesIn) : heldOutLibraries.map((name) => sourcesOf([name]));
    const measure = args.includes('--daemon')
      ? throughDaemon
      : (sources) => repairedEdits(sources, { seed: 5, rounds: 3 });
    for (const sources of projects) edits.push(...(await measure(sources)));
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
