// Gives an edit that an agent made with its own tools the protection of ours: a sure repair, and the findings it added.
import { messageOf } from '../../../protocol/failure';
import type { EditedFile } from '../../../protocol/messages/hook';
import { within } from '../../../protocol/platform/time';
import type { Finding } from '../../clojure/check/finding';
import { type Repair, repair, type Repaired } from '../../clojure/repair/repair';
import { read } from '../../clojure/syntax/reader';
import { invert } from '../../clojure/syntax/splice';
import { findingsAdded } from '../../project/check';
import { habitsOf } from '../../project/habits';
import type { Project } from '../../project/project';
import { planChanges } from '../computed';
import type { EditContext } from '../context';
import { withFiles } from '../locks';
import { commit } from '../transaction';
import type { Conversation } from './conversation';
import { textBefore, writtenSpans } from './old-text';
import { sayBroken, sayFindings, sayRepaired } from './words';

/** How long the agent is kept waiting for the index of a project that is new to the daemon. */
const INDEX_MS = 6000;

type Context = Pick<EditContext, 'project' | 'journal' | 'actor' | 'signal'>;

interface Reviewed {
  path: string;
  text: string;
  before: string | undefined;
  /** Whether what the edit added can be told from what was there. */
  isComparable: boolean;
  result: Repair;
}

/** Turns a repair into an offer. */
function withheld(file: Reviewed, doubt: string): void {
  if (file.result.outcome !== 'repaired') return;
  file.result = { outcome: 'refused', error: read(file.text).errors[0]!, doubt, candidates: [file.result] };
}

const finalText = ({ text, result }: Reviewed): string => (result.outcome === 'repaired' ? result.text : text);

async function examine(project: Project, edited: EditedFile, text: string, isIndexed: boolean): Promise<Reviewed> {
  const { path } = edited;
  const before = textBefore(text, edited);
  const isComparable = before !== undefined || !edited.replacements;
  const file: Reviewed = { path, text, before, isComparable, result: { outcome: 'reads' } };
  if (read(text).errors.length === 0) return file;
  const habits = isIndexed ? await habitsOf(project, path) : undefined;
  file.result = repair(text, { old: before, within: writtenSpans(text, before, edited), habits, forWriting: true });
  if (!isIndexed) withheld(file, 'The project could not be checked, so no repair is sure.');
  return file;
}

/** Whether a finding lies in a form that the repair changed, or is about what such a form defines. */
function isBlamed({ path, text }: Reviewed, repaired: Repaired, finding: Finding): boolean {
  const changes = invert(text, repaired.splices);
  const forms = read(repaired.text).forms.filter((form) =>
    changes.some(({ start, end }) => start <= form.end && end >= form.start),
  );
  const name = finding.subject.slice(finding.subject.indexOf('/') + 1);
  return forms.some(
    ({ start, end }) =>
      (finding.path === path && finding.offset >= start && finding.offset < end) ||
      repaired.text.slice(start, end).split(/\s+/, 4).includes(name),
  );
}

/** The findings that the files add as they will be. A repair that adds one is withheld. */
async function check(project: Project, files: Reviewed[]): Promise<Finding[]> {
  const readable = files.filter(
    ({ result, isComparable }) => result.outcome === 'repaired' || (result.outcome === 'reads' && isComparable),
  );
  if (readable.length === 0) return [];
  const findings = await findingsAdded(
    project,
    readable.map((file) => ({ path: file.path, before: file.before, after: finalText(file) })),
  );
  for (const file of readable) {
    const { result } = file;
    const blamed = result.outcome === 'repaired' && findings.find((finding) => isBlamed(file, result, finding));
    if (!blamed) continue;
    withheld(file, `The likeliest repair would add a finding: ${blamed.message}`);
    return check(project, files);
  }
  return findings.filter(({ path }) => files.find((file) => file.path === path)?.isComparable ?? true);
}

async function write(
  { project, journal, actor, signal }: Context,
  { path, text }: Reviewed,
  { splices }: Repaired,
): Promise<string> {
  const planned = await planChanges(project, [
    { type: 'splice', path, before: text, splices, targets: [{ start: 0, end: text.length }] },
  ]);
  // With the hook gone, nobody would tell the model.
  signal.throwIfAborted();
  return (await commit(journal, { actor, folder: project.folder }, planned)).record.id;
}

async function settle(context: Context, file: Reviewed): Promise<string | undefined> {
  const name = context.project.display(file.path);
  if (file.result.outcome === 'repaired') {
    try {
      return sayRepaired(name, file.result, await write(context, file, file.result));
    } catch (error) {
      withheld(file, `The repair could not be written: ${messageOf(error)}`);
    }
  }
  return file.result.outcome === 'refused' ? sayBroken(name, file.text, file.result) : undefined;
}

/** What to tell the model; nothing after a clean edit. The paths of `edits` are real, and the project's. */
export async function reviewEdits(context: Context, edits: EditedFile[], conversation?: Conversation): Promise<string> {
  const { project } = context;
  const isIndexed = await within(
    INDEX_MS,
    project.index().then(
      () => true,
      () => false,
    ),
    () => false,
  );
  return withFiles(
    edits.map(({ path }) => path),
    async () => {
      const files: Reviewed[] = [];
      for (const edited of edits) {
        const text = (await project.document(edited.path).catch(() => undefined))?.disk?.text;
        if (text === undefined || conversation?.hasReviewed(edited.path, text)) continue;
        files.push(await examine(project, edited, text, isIndexed));
      }
      const findings = isIndexed ? await check(project, files) : [];
      const parts: (string | undefined)[] = [];
      for (const file of files) {
        parts.push(await settle(context, file));
        conversation?.noteReviewed(file.path, finalText(file));
      }
      if (findings.length > 0) parts.push(sayFindings(project, findings));
      const said = parts.filter(Boolean).join('\n\n');
      return said && `calva-bd: ${said}`;
    },
  );
}
