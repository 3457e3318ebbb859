// A repair that the check finds fault with is not written, only offered.
import type { Finding } from '../clojure/check/finding';
import type { Placed } from '../clojure/edit/plan';
import type { Project } from '../project/project';
import { checkBatch } from './diagnostics';
import { type PlannedFile, wasRepaired } from './planned';

/** A misplaced closer shows in its own form, or in the callers of a function whose parameters it changed. */
function isBlamed({ document }: PlannedFile, { ranges }: Placed, broken: string, finding: Finding): boolean {
  const isInside = ranges.some(({ line, endLine }) => finding.line >= line && finding.line <= endLine);
  if (finding.path === document.path && isInside) return true;
  const name = finding.subject.slice(finding.subject.indexOf('/') + 1);
  return broken.trimStart().split(/\s+/, 4).includes(name);
}

/** For each broken code whose repair adds a finding, that finding's message. */
export async function vetoesOf(project: Project, files: PlannedFile[]): Promise<Map<string, string>> {
  const vetoes = new Map<string, string>();
  if (!files.some(wasRepaired)) return vetoes;
  const findings = await checkBatch(project, files);
  // The reply says when a batch could not be checked.
  if (typeof findings === 'string') return vetoes;
  for (const file of files) {
    for (const { broken, words } of file.repaired ?? []) {
      const edits = file.placed.filter(({ repairs }) => repairs.includes(words.at(-1)!));
      const finding = findings.find((one) => edits.some((placed) => isBlamed(file, placed, broken, one)));
      if (finding) vetoes.set(broken, finding.message);
    }
  }
  return vetoes;
}
